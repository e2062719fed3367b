#pragma once

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/shape.hpp>

#include <type_traits>

namespace constshape {
namespace detail {

/// Compares two tensor types, each a bare shape or an `Of`.
template <class Got, class Expected>
struct Difference {
  using GotShape = ShapeOf<Got>;
  using ExpectedShape = ShapeOf<Expected>;
  static constexpr Element got = element_value<ElementOf<Got>>;
  static constexpr Element expected = element_value<ElementOf<Expected>>;

  static constexpr bool failed =
      !had_error<GotShape> && !had_error<ExpectedShape> && (got != expected || GotShape::value != ExpectedShape::value);

  static constexpr Fault describe(FaultKind kind, Phrases subject, const Phrase& hint) {
    Fault fault = make_fault(kind, subject);
    if (got != expected)
      append(fault, {say(got, Label::got), " where ", say(expected, Label::expected), " is expected."});
    else
      append_difference(fault, GotShape::value, ExpectedShape::value);
    append(fault, {hint});
    return fault;
  }

  static constexpr Fault fault() {
    return describe(FaultKind::unexpected_shape, {"the tensor is "},
                    " Correct the expectation or the layers before it.");
  }
};

}  // namespace detail

/// `static_assert(expect_shape<Got, Expected>)` fails with both shapes and the axis that differs.
template <class Got, class Expected>
inline constexpr bool expect_shape = std::is_void_v<typename detail::Report<detail::Difference<Got, Expected>>::Done>;

}  // namespace constshape
