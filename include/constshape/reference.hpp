#pragma once

// The reference back end: plain loops that define each layer's values.

#include <constshape/config/prologue.hpp>

#include <constshape/constshape.hpp>

#include <constshape/backends/reference/engine.hpp>

#include <constshape/config/epilogue.hpp>
