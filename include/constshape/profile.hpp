#pragma once

// Where a cpu::Engine spends its time.

#include <constshape/config/prologue.hpp>

#include <constshape/cpu.hpp>

#include <constshape/profile/profile.hpp>

#include <constshape/config/epilogue.hpp>
