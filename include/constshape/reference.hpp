#pragma once

// The reference back end: plain loops that define each layer's values.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <constshape/backends/reference/engine.hpp>

#include <constshape/config/restore_macros.hpp>
