#pragma once

// The reference back end: plain loops that define each layer's values.

#include <constshape/constshape.hpp>

#include <constshape/backends/reference/engine.hpp>
