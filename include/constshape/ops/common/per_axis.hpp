#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/padding/window.hpp>
#include <constshape/shape/dim.hpp>
#include <constshape/shape/layout.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace constshape {
namespace detail {

template <class T>
struct PerAxisOf {
  static constexpr T absent = static_cast<T>(unset);

  T values[max_rank]{absent, absent, absent, absent, absent, absent};
  int count = 0;  ///< 0 for a single number.

  constexpr PerAxisOf() = default;
  constexpr PerAxisOf(T all) : values{all, all, all, all, all, all} {}
  template <StaticNumber Number>
  constexpr PerAxisOf(Number /*all*/) : PerAxisOf(static_cast<T>(Number::value)) {}
  /// A fraction would be cut silently.
  template <std::floating_point Fraction>
    requires std::integral<T>
  PerAxisOf(Fraction) = delete;
  constexpr PerAxisOf(std::initializer_list<T> list) {
    for (const T value : list) values[count++ % max_rank] = value;
  }

  constexpr bool given() const { return values[0] != absent; }
};

}  // namespace detail

/// An option that is one number for every axis, or a list with an entry for each: `3`, `{1, 7}`.
using PerAxis = detail::PerAxisOf<std::int64_t>;

namespace detail {

template <class T>
constexpr bool fits(const Draft& layer, std::string_view option, const PerAxisOf<T>& list, int axes) {
  return list.count == 0 || list.count == axes ||
         layer.refuse(FaultKind::wrong_list_length,
                      {".", say(option, Label::option), " has ", say(list.count, Label::got), " entries for ",
                       say(axes, Label::expected), " axes of ", say(layer.in),
                       ". Give one for each, or a single number with no braces."});
}

/// Checks each entry of an option that applies to the spatial axes.
constexpr bool at_least(const Draft& layer, std::int64_t least, std::string_view option, const PerAxis& list) {
  if (!fits(layer, option, list, layer.layout.spatial_rank)) return false;
  for (int i = 0; i < layer.layout.spatial_rank; ++i) {
    if (list.values[i] == unset) return layer.refuse_missing(option);
    if (list.values[i] < least)
      return layer.refuse(FaultKind::bad_option,
                          {".", say(option, Label::option), " is ", say(list.values[i], Label::value), " along ",
                           say(layer.in.axis_at(layer.layout.first_spatial + i)), ". Make it at least ",
                           say(least, Label::limit), "."});
  }
  return true;
}

}  // namespace detail
}  // namespace constshape
