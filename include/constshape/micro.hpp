#pragma once

// The back end for small processors: micro::Engine. It needs no heap, streams, exceptions or static constructors.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <constshape/backends/micro/engine.hpp>

#include <constshape/config/restore_macros.hpp>
