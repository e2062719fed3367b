#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

// Its operators have a namespace of their own, so that no other expression has to consider them.
namespace constshape::detail::stand_in {

/// Stands in for a count after an error. It is 1 where a size is needed, and passes every comparison, so that no
/// assertion about it adds a second error. It is an enumeration so that device code can read it.
enum UnknownCount : std::int64_t { unknown_count = 1 };  // NOLINT(performance-enum-size)

template <class A, class B>
concept EitherUnknown = (std::same_as<A, UnknownCount> && std::is_convertible_v<B, double>) ||
                        (std::same_as<B, UnknownCount> && std::is_convertible_v<A, double>);

// clang-format off
template <class A, EitherUnknown<A> B> constexpr bool operator==(A /*a*/, B /*b*/) { return true; }
template <class A, EitherUnknown<A> B> constexpr bool operator!=(A /*a*/, B /*b*/) { return true; }
template <class A, EitherUnknown<A> B> constexpr bool operator<(A /*a*/, B /*b*/) { return true; }
template <class A, EitherUnknown<A> B> constexpr bool operator<=(A /*a*/, B /*b*/) { return true; }
template <class A, EitherUnknown<A> B> constexpr bool operator>(A /*a*/, B /*b*/) { return true; }
template <class A, EitherUnknown<A> B> constexpr bool operator>=(A /*a*/, B /*b*/) { return true; }
template <class A, EitherUnknown<A> B> constexpr UnknownCount operator+(A /*a*/, B /*b*/) { return unknown_count; }
template <class A, EitherUnknown<A> B> constexpr UnknownCount operator-(A /*a*/, B /*b*/) { return unknown_count; }
template <class A, EitherUnknown<A> B> constexpr UnknownCount operator*(A /*a*/, B /*b*/) { return unknown_count; }
template <class A, EitherUnknown<A> B> constexpr UnknownCount operator/(A /*a*/, B /*b*/) { return unknown_count; }
template <class A, EitherUnknown<A> B> constexpr UnknownCount operator%(A /*a*/, B /*b*/) { return unknown_count; }
// Between two of them, the built-in comparisons of an enumeration would win over the templates.
constexpr bool operator!=(UnknownCount /*a*/, UnknownCount /*b*/) { return true; }
constexpr bool operator<(UnknownCount /*a*/, UnknownCount /*b*/) { return true; }
constexpr bool operator>(UnknownCount /*a*/, UnknownCount /*b*/) { return true; }
// clang-format on

}  // namespace constshape::detail::stand_in
