#pragma once

// Where a cpu::Engine spends its time.

#include <constshape/cpu.hpp>

#include <constshape/profile/profile.hpp>
