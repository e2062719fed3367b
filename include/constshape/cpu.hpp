#pragma once

// The CPU back end: cpu::Engine, and kernels with no network.

#include <constshape/config/prologue.hpp>

#include <constshape/constshape.hpp>

#include <constshape/backends/cpu/apply.hpp>
#include <constshape/backends/cpu/engine.hpp>

#include <constshape/config/epilogue.hpp>
