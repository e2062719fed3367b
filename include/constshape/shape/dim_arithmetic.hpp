#pragma once

// Arithmetic on dimensions. Beside another number that is known from its type, the result is a dimension or an error.
// A plain number cannot be checked, so it is taken only where an index needs it: in sums, products and remainders.

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/checked.hpp>
#include <constshape/shape/dim.hpp>
#include <constshape/shape/host_device.hpp>
#include <constshape/shape/unknown_count.hpp>

// Hana's constants bring operators of their own, which call these functions.
#include <boost/hana/and.hpp>
#include <boost/hana/div.hpp>
#include <boost/hana/equal.hpp>
#include <boost/hana/greater.hpp>
#include <boost/hana/greater_equal.hpp>
#include <boost/hana/less.hpp>
#include <boost/hana/less_equal.hpp>
#include <boost/hana/minus.hpp>
#include <boost/hana/mod.hpp>
#include <boost/hana/mult.hpp>
#include <boost/hana/not.hpp>
#include <boost/hana/not_equal.hpp>
#include <boost/hana/or.hpp>
#include <boost/hana/plus.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace constshape {
namespace detail {

enum class DimOp : char { plus = '+', minus = '-', times = '*', exactly = '/', down = 'v', up = '^', remainder = '%' };

template <StaticNumber N>
inline constexpr std::int64_t number_of_type = N::value > 0 && static_cast<std::int64_t>(N::value) < 0
                                                   ? overflowed
                                                   : static_cast<std::int64_t>(N::value);

/// One of the two is at least 1. Any result below 1 stands for all of those.
constexpr std::int64_t dim_result(std::int64_t a, DimOp op, std::int64_t b) {
  if (op == DimOp::plus) return a < 0 || b < 0 ? a + b : checked_add(a, b);
  if (a < 1) return 0;
  if (op == DimOp::minus) return b < 0 ? checked_add(a, -larger(b, -overflowed)) : a - b;
  if (b < 1) return 0;
  if (op == DimOp::times) return checked_mul(a, b);
  if (op == DimOp::exactly) return a % b == 0 ? a / b : 0;
  return op == DimOp::up ? divide_up(a, b) : a / b;
}

template <std::int64_t A, DimOp Op, std::int64_t B>
struct DimArithmetic {
  static constexpr std::int64_t result = dim_result(A, Op, B);
  static constexpr bool failed = Op == DimOp::remainder ? A < 0 || B < 1 : result < 1 || result == overflowed;
  static constexpr std::int64_t value = failed ? 1 : (Op == DimOp::remainder ? A % larger(B, 1) : result);

  static constexpr Fault fault() {
    const char symbol[] = {' ', Op == DimOp::down || Op == DimOp::up ? '/' : static_cast<char>(Op), ' ', '\0'};
    const auto refuse = [&](FaultKind kind, Phrase why) {
      return make_fault(kind, {"the dimension ", say(A, Label::first), symbol, say(B, Label::second), why});
    };
    if (result == overflowed) return refuse(FaultKind::overflow, " overflows 64 bits. Use smaller dimensions.");
    if (A < 1 || B < 1) return refuse(FaultKind::extent_below_one, " is no extent. Use a number of at least 1.");
    if (Op == DimOp::exactly) return refuse(FaultKind::indivisible, " is not whole. Round with floor_div or ceil_div.");
    return refuse(FaultKind::extent_below_one,
                  Op == DimOp::minus ? " is below 1. Subtract from the larger one." : " is below 1. Use ceil_div.");
  }
};

template <std::int64_t N, DimOp Op>
struct BesidePlainNumber {
  static constexpr bool failed = true;
  static constexpr auto value = stand_in::unknown_count;

  static constexpr Fault fault() {
    return make_fault(FaultKind::unchecked_number,
                      {"the dimension ", say(N, Label::value), " meets a plain number in a ",
                       Op == DimOp::minus ? "difference, which could be negative" : "quotient, which could be inexact",
                       ". Write the number as a type: Dim<2>{}, or Hana's 2_c. For an index, use ",
                       Op == DimOp::minus ? "the dimension's ::value." : "floor_div or ceil_div."});
  }
};

/// Not constexpr: calling it ends a constant evaluation.
template <std::int64_t N>
CONSTSHAPE_HOST_DEVICE void the_result_is_negative_for_the_dimension() {}

template <std::int64_t N, class Number>
CONSTSHAPE_HOST_DEVICE constexpr Number as_index(Number result) {
  if constexpr (std::is_signed_v<Number>)
    if (result < 0) the_result_is_negative_for_the_dimension<N>();
  return result;
}

template <class T>
concept HanaConstant = std::same_as<typename T::hana_tag, boost::hana::integral_constant_tag<typename T::value_type>>;

template <class A, class B>
concept StaticOperands = (Dimension<A> && StaticNumber<B>) || (StaticNumber<A> && Dimension<B>);

/// Those that have no operators of their own.
template <class A, class B>
concept BareOperands = StaticOperands<A, B> && !HanaConstant<A> && !HanaConstant<B>;

template <class T>
concept PlainNumber = std::integral<T> || (std::is_enum_v<T> && std::convertible_to<T, std::int64_t> &&
                                           !std::same_as<T, stand_in::UnknownCount>);

template <class A, class B>
concept PlainOperands = (Dimension<A> && PlainNumber<B>) || (PlainNumber<A> && Dimension<B>);

template <class A, class B>
concept WithPlainNumber =
    (PlainNumber<A> && (PlainNumber<B> || StaticNumber<B>)) || (StaticNumber<A> && PlainNumber<B>);

template <class A, class B>
inline constexpr std::int64_t the_dimension = std::conditional_t<Dimension<A>, A, B>::value;

template <class A, class B>
using IndexType = decltype(std::int64_t{} + +std::conditional_t<Dimension<A>, B, A>{});

template <class A, DimOp Op, class B>
using DimResult = DimArithmetic<number_of_type<A>, Op, number_of_type<B>>;

template <class A, class B>
concept EitherDimTag = (std::same_as<A, DimTag> && boost::hana::IntegralConstant<B>::value) ||
                       (std::same_as<B, DimTag> && boost::hana::IntegralConstant<A>::value);

template <class A, class B>
concept DimTagAndNumber =
    EitherDimTag<A, B> || (std::same_as<A, DimTag> && PlainNumber<B>) || (PlainNumber<A> && std::same_as<B, DimTag>);

template <DimOp Op>
struct HanaArithmetic {
  template <class A, class B>
    requires PlainOperands<A, B>
  static constexpr auto apply(A /*a*/, B /*b*/) {
    return Report<BesidePlainNumber<the_dimension<A, B>, Op>>::value;
  }

  template <StaticNumber A, StaticNumber B>
  static constexpr auto apply(A /*a*/, B /*b*/) {
    constexpr std::int64_t result = Report<DimResult<A, Op, B>>::value;
    if constexpr (Op == DimOp::remainder)
      return boost::hana::integral_c<std::int64_t, result>;
    else
      return Dim<result>{};
  }
};

}  // namespace detail

// clang-format off
template <class A, class B> requires detail::BareOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr auto operator+(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimResult<A, detail::DimOp::plus, B>>::value>{};
}

template <class A, class B> requires detail::BareOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr auto operator-(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimResult<A, detail::DimOp::minus, B>>::value>{};
}

template <class A, class B> requires detail::BareOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr auto operator*(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimResult<A, detail::DimOp::times, B>>::value>{};
}

/// Division must be exact: frameworks round in different directions, so rounding is asked for by name.
template <class A, class B> requires detail::BareOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr auto operator/(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimResult<A, detail::DimOp::exactly, B>>::value>{};
}

/// A remainder can be 0, so it is one of Hana's constants.
template <class A, class B> requires detail::BareOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr auto operator%(A /*a*/, B /*b*/) {
  return boost::hana::integral_constant<
      std::int64_t, detail::Report<detail::DimResult<A, detail::DimOp::remainder, B>>::value>{};
}

/// Divides and rounds down. With a plain number, it gives a plain number.
template <StaticNumber A, StaticNumber B>
CONSTSHAPE_HOST_DEVICE constexpr auto floor_div(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimResult<A, detail::DimOp::down, B>>::value>{};
}

/// As `floor_div`, but rounds up.
template <StaticNumber A, StaticNumber B>
CONSTSHAPE_HOST_DEVICE constexpr auto ceil_div(A /*a*/, B /*b*/) {
  return Dim<detail::Report<detail::DimResult<A, detail::DimOp::up, B>>::value>{};
}

template <class A, class B> requires detail::WithPlainNumber<A, B>
CONSTSHAPE_HOST_DEVICE constexpr std::int64_t floor_div(A a, B b) {
  const std::int64_t sign = static_cast<std::int64_t>(b) < 0 ? -1 : 1;
  return detail::divide_down(sign * static_cast<std::int64_t>(a), sign * static_cast<std::int64_t>(b));
}

template <class A, class B> requires detail::WithPlainNumber<A, B>
CONSTSHAPE_HOST_DEVICE constexpr std::int64_t ceil_div(A a, B b) {
  return -floor_div(-static_cast<std::int64_t>(a), static_cast<std::int64_t>(b));
}

template <class A, class B> requires detail::PlainOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr detail::IndexType<A, B> operator+(A a, B b) {
  using Index = detail::IndexType<A, B>;
  return detail::as_index<detail::the_dimension<A, B>>(static_cast<Index>(a) + static_cast<Index>(b));
}

template <class A, class B> requires detail::PlainOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr detail::IndexType<A, B> operator*(A a, B b) {
  using Index = detail::IndexType<A, B>;
  return detail::as_index<detail::the_dimension<A, B>>(static_cast<Index>(a) * static_cast<Index>(b));
}

template <class A, class B> requires detail::PlainOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr auto operator-(A /*a*/, B /*b*/) {
  return detail::Report<detail::BesidePlainNumber<detail::the_dimension<A, B>, detail::DimOp::minus>>::value;
}

template <class A, class B> requires detail::PlainOperands<A, B>
CONSTSHAPE_HOST_DEVICE constexpr auto operator/(A /*a*/, B /*b*/) {
  return detail::Report<detail::BesidePlainNumber<detail::the_dimension<A, B>, detail::DimOp::exactly>>::value;
}

template <Dimension A, class B> requires(detail::PlainNumber<B> || StaticNumber<B>)
constexpr auto operator>>(A a, B /*bits*/) { return a / 2; }  // It would round, so it gives that error.

template <std::integral A, Dimension B> constexpr auto& operator-=(A& a, B b) { return a = static_cast<A>(a - b); }
template <std::integral A, Dimension B> constexpr auto& operator/=(A& a, B b) { return a = static_cast<A>(a / b); }

// The answers are types, so `if constexpr` can read them from values that are not constants.
#define CONSTSHAPE_DETAIL_COMPARISON(op)                                                    \
  template <class A, class B> requires detail::BareOperands<A, B>                           \
  CONSTSHAPE_HOST_DEVICE constexpr auto operator op(A /*a*/, B /*b*/) {                     \
    return boost::hana::bool_<(detail::number_of_type<A> op detail::number_of_type<B>)>{};  \
  }
CONSTSHAPE_DETAIL_COMPARISON(==)
CONSTSHAPE_DETAIL_COMPARISON(!=)
CONSTSHAPE_DETAIL_COMPARISON(<)
CONSTSHAPE_DETAIL_COMPARISON(<=)
CONSTSHAPE_DETAIL_COMPARISON(>)
CONSTSHAPE_DETAIL_COMPARISON(>=)
#undef CONSTSHAPE_DETAIL_COMPARISON

}  // namespace constshape

template <class A, class B> requires constshape::detail::EitherDimTag<A, B>
struct boost::hana::plus_impl<A, B> : constshape::detail::HanaArithmetic<constshape::detail::DimOp::plus> {};

template <class A, class B> requires constshape::detail::DimTagAndNumber<A, B>
struct boost::hana::minus_impl<A, B> : constshape::detail::HanaArithmetic<constshape::detail::DimOp::minus> {};

template <class A, class B> requires constshape::detail::EitherDimTag<A, B>
struct boost::hana::mult_impl<A, B> : constshape::detail::HanaArithmetic<constshape::detail::DimOp::times> {};

template <class A, class B> requires constshape::detail::DimTagAndNumber<A, B>
struct boost::hana::div_impl<A, B> : constshape::detail::HanaArithmetic<constshape::detail::DimOp::exactly> {};

template <class A, class B> requires constshape::detail::EitherDimTag<A, B>
struct boost::hana::mod_impl<A, B> : constshape::detail::HanaArithmetic<constshape::detail::DimOp::remainder> {};

// Hana's own refuse to compare a signed number with an unsigned one, such as a length.
template <class A, class B> requires constshape::detail::EitherDimTag<A, B>
struct boost::hana::equal_impl<A, B> {
  template <class X, class Y>
  static constexpr auto apply(X /*x*/, Y /*y*/) {
    return bool_c<constshape::detail::number_of_type<X> == constshape::detail::number_of_type<Y>>;
  }
};

template <class A, class B> requires constshape::detail::EitherDimTag<A, B>
struct boost::hana::less_impl<A, B> {
  template <class X, class Y>
  static constexpr auto apply(X /*x*/, Y /*y*/) {
    return bool_c<(constshape::detail::number_of_type<X> < constshape::detail::number_of_type<Y>)>;
  }
};
// clang-format on
