#pragma once

// The CUDA back end: cuda::Engine, and memory on the device.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <constshape/backends/cuda/engine.hpp>
#include <constshape/backends/cuda/memory.hpp>
#include <constshape/backends/cuda/options.hpp>

#include <constshape/config/restore_macros.hpp>
