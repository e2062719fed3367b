// Compiles with the macros of Arduino.h and windows.h before the library's headers, or with MACROS_LAST after them.

#ifndef MACROS_LAST
#include "foreign_macros.hpp"
#endif

#include <constshape/compare.hpp>
#include <constshape/io.hpp>
#include <constshape/micro.hpp>
#include <constshape/profile.hpp>
#include <constshape/reference.hpp>
#include <constshape/report.hpp>
#include <constshape/runner.hpp>

#include "foreign_macros.hpp"  // NOLINT(readability-duplicate-include)

// Embedded weights include standard headers of their own.
#include "../micro/version_1_weights.hpp"

namespace cs = constshape;

namespace {

// NOLINTBEGIN(readability-redundant-parentheses): they keep the macros off
constexpr cs::Tensor in_parentheses(cs::Tensor x) {
  x = cs::clip((cs::round)((cs::abs)(x)), 0, 6);
  return (cs::min)((cs::max)(x, 1), 2);
}
// NOLINTEND(readability-redundant-parentheses)

#include <constshape/config/hide_macros.hpp>
constexpr cs::Tensor with_macros_hidden(cs::Tensor x) {
  x = cs::clip(cs::round(cs::abs(x)), 0, 6);
  return cs::min(cs::max(x, 1), 2);
}
#include <constshape/config/restore_macros.hpp>

using Net = cs::Network<in_parentheses, cs::Nc<1, 8>>;
static_assert(cs::expect_shape<Net::Output, cs::Network<with_macros_hidden, cs::Nc<1, 8>>::Output>);

#if !defined(abs) || !defined(round) || !defined(word) || !defined(near) || !defined(far) || !defined(small)
#error "A macro was lost"
#endif
static_assert(abs(-2) == 2 && round(1.75) == 2 && min(1, 2L) == 1 && max(1, 2L) == 2);

}  // namespace

template class cs::cpu::Engine<Net>;
template class cs::micro::Engine<Net>;
