#pragma once

// The CPU back end: cpu::Engine, and kernels with no network.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <constshape/backends/cpu/apply.hpp>
#include <constshape/backends/cpu/engine.hpp>

#include <constshape/config/restore_macros.hpp>
