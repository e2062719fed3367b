#pragma once

// The functions and shape rules of all built-in operators: all that checking a network needs.

// clang-format off
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is part of a path
#define CONSTSHAPE_DETAIL_PART(folder) <constshape/ops/folder/layer.hpp>
// clang-format on
#include <constshape/ops/list.hpp>
