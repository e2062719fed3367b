#pragma once

// The plain loops that define the values of each built-in operator.

// clang-format off
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is part of a path
#define CONSTSHAPE_DETAIL_PART(folder) <constshape/ops/folder/reference.hpp>
// clang-format on
#include <constshape/ops/list.hpp>
