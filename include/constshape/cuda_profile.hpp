#pragma once

// Where a cuda::Engine spends its time, and which tiles are fastest on this GPU.

#include <constshape/config/hide_macros.hpp>

#include <constshape/cuda.hpp>

#include <constshape/profile/cuda/profile.hpp>
#include <constshape/profile/cuda/tune.hpp>

#include <constshape/config/restore_macros.hpp>
