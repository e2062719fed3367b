#pragma once

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/checked.hpp>

#include <boost/hana/bool.hpp>
#include <concepts>
#include <cstdint>

namespace constshape {
namespace detail {

/// Makes `N` a Hana IntegralConstant. Hana's unchecked operators are not brought along.
template <std::int64_t N>
struct DimBase {
  using hana_tag = boost::hana::integral_constant_tag<std::int64_t>;
  using value_type = std::int64_t;
  static constexpr std::int64_t value = N;
  constexpr operator std::int64_t() const { return N; }
};

template <std::int64_t N>
struct DimCheck {
  static constexpr bool failed = N < 1;
  static constexpr Fault fault() {
    return make_fault(FaultKind::extent_below_one,
                      {"a dimension is ", say(N, Label::value), ", and must be at least 1. Check its arithmetic."});
  }
};

template <std::int64_t A, char Operator, std::int64_t B>
struct DimArithmetic {
  static constexpr std::int64_t result = Operator == '+'   ? checked_add(A, B)
                                         : Operator == '-' ? A - B
                                         : Operator == '*' ? checked_mul(A, B)
                                                           : (A % B == 0 ? A / B : 0);
  static constexpr bool failed = result < 1 || result == overflowed;
  static constexpr std::int64_t value = failed ? 1 : result;

  static constexpr Fault fault() {
    const char symbol[] = {' ', Operator, ' ', '\0'};
    const auto refuse = [&](FaultKind kind, Phrase why) {
      return make_fault(kind, {"the dimension ", say(A, Label::first), symbol, say(B, Label::second), why});
    };
    if (Operator == '-') return refuse(FaultKind::extent_below_one, " is below 1. Subtract from the larger one.");
    if (Operator == '/') return refuse(FaultKind::indivisible, " is not whole. Round with floor_div or ceil_div.");
    return refuse(FaultKind::overflow, " overflows 64 bits. Use smaller dimensions.");
  }
};

}  // namespace detail

/// An extent as a type. It is at least 1, and so is the result of any arithmetic on it.
template <std::int64_t N, class = typename detail::Report<detail::DimCheck<N>>::Done>
struct Dim : detail::DimBase<(N < 1 ? 1 : N)> {};

/// A `Dim` or a `Windowed`.
template <class T>
concept Dimension = std::derived_from<T, detail::DimBase<T::value>>;

template <Dimension A, Dimension B>
constexpr auto operator+(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimArithmetic<A::value, '+', B::value>>::value>{};
}

template <Dimension A, Dimension B>
constexpr auto operator-(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimArithmetic<A::value, '-', B::value>>::value>{};
}

template <Dimension A, Dimension B>
constexpr auto operator*(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimArithmetic<A::value, '*', B::value>>::value>{};
}

/// Division must be exact: frameworks round in different directions, so rounding is asked for by name.
template <Dimension A, Dimension B>
constexpr auto operator/(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimArithmetic<A::value, '/', B::value>>::value>{};
}

/// `floor_div` divides dimensions and rounds down, and `ceil_div` rounds up.
template <Dimension A, Dimension B>
constexpr auto floor_div(A /*a*/, B /*b*/) {
  return Dim<detail::divide_down(A::value, B::value)>{};
}

template <Dimension A, Dimension B>
constexpr auto ceil_div(A /*a*/, B /*b*/) {
  return Dim<detail::divide_up(A::value, B::value)>{};
}

}  // namespace constshape
