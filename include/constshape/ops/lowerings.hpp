#pragma once

// The primitive that runs each built-in operator.

// clang-format off
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is part of a path
#define CONSTSHAPE_DETAIL_PART(folder) <constshape/ops/folder/lowering.hpp>
// clang-format on
#include <constshape/ops/list.hpp>
