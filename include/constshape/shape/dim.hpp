#pragma once

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/host_device.hpp>

#include <boost/hana/integral_constant.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace constshape {
namespace detail {

/// Not Hana's own tag for constants, whose arithmetic is unchecked.
struct DimTag {
  using value_type = std::int64_t;
};

template <std::int64_t N>
struct DimBase {
  using hana_tag = DimTag;
  using value_type = std::int64_t;
  static constexpr std::int64_t value = N;
  CONSTSHAPE_HOST_DEVICE constexpr operator std::int64_t() const { return N; }
};

template <std::int64_t N>
struct DimCheck {
  static constexpr bool failed = N < 1;
  static constexpr Fault fault() {
    return make_fault(FaultKind::extent_below_one,
                      {"a dimension is ", say(N, Label::value), ", and must be at least 1. Check its arithmetic."});
  }
};

}  // namespace detail

/// An extent as a type. It is at least 1, and so is the result of any arithmetic on it.
template <std::int64_t N, class = typename detail::Report<detail::DimCheck<N>>::Done>
struct Dim : detail::DimBase<(N < 1 ? 1 : N)> {};

/// A `Dim` or a `Windowed`.
template <class T>
concept Dimension = std::derived_from<T, detail::DimBase<T::value>>;

/// A whole number that is known from its type: a dimension, Hana's `2_c`, or a `std::integral_constant`.
template <class T>
concept StaticNumber =
    std::is_empty_v<T> && std::integral<typename T::value_type> && std::convertible_to<T, typename T::value_type> &&
    requires { typename std::integral_constant<typename T::value_type, T::value>; };

}  // namespace constshape

// A dimension is an IntegralConstant. So it is also Comparable, Orderable and Hashable, and can be a map's key.
template <>
struct boost::hana::IntegralConstant<constshape::detail::DimTag> {
  static constexpr bool value = true;
};

template <>
struct boost::hana::value_impl<constshape::detail::DimTag> {
  template <class D>
  static constexpr std::int64_t apply() {
    return D::value;
  }
};

/// Hana asks for the zero of a sum this way, and that is no dimension.
template <class From>
  requires(boost::hana::IntegralConstant<From>::value && !std::is_same_v<From, constshape::detail::DimTag>)
struct boost::hana::to_impl<constshape::detail::DimTag, From> {
  template <class N>
  static constexpr auto apply(const N& /*number*/) {
    if constexpr (N::value < 1)
      return integral_c<std::int64_t, N::value>;
    else
      return constshape::Dim<N::value>{};
  }
};
