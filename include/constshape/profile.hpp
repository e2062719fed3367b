#pragma once

// Where a cpu::Engine spends its time.

#include <constshape/config/hide_macros.hpp>

#include <constshape/cpu.hpp>

#include <constshape/profile/profile.hpp>

#include <constshape/config/restore_macros.hpp>
