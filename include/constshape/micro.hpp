#pragma once

// The back end for small processors: micro::Engine. It needs no heap, streams, exceptions or static constructors.

#include <constshape/config/prologue.hpp>

#include <constshape/constshape.hpp>

#include <constshape/backends/micro/engine.hpp>

#include <constshape/config/epilogue.hpp>
