#pragma once

// The CUDA back end: cuda::Engine, and memory on the device.

#include <constshape/config/prologue.hpp>

#include <constshape/constshape.hpp>

#include <constshape/backends/cuda/engine.hpp>
#include <constshape/backends/cuda/memory.hpp>
#include <constshape/backends/cuda/options.hpp>

#include <constshape/config/epilogue.hpp>
