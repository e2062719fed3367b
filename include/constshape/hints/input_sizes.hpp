#pragma once

// The input sizes at which a network is valid. Only D, H and W are changed: those of the first input that has any,
// and those of the other inputs of the same size.

#include <constshape/graph/trace.hpp>
#include <constshape/hints/size_search.hpp>
#include <constshape/shape/unknown_value.hpp>

#include <optional>

namespace constshape {

/// The input sizes that work on either side of a given one. Each is empty if the search finds none.
struct NearestInputs {
  std::optional<ShapeValue> below;  ///< No larger along any axis.
  std::optional<ShapeValue> above;  ///< No smaller along any axis.
};

namespace detail {

inline constexpr Effort effort_for_a_query{.traces = 3000, .layers = 60'000, .past_period = 256};

template <class... Inputs>
constexpr ShapeValue first_image_of() {
  const std::initializer_list<ShapeValue> shapes{Inputs::value...};
  for (const ShapeValue& shape : shapes)
    if (!size_of(shape).empty()) return shape;
  return {};
}

template <class Unknown = stand_in::UnknownValue<>>
struct UnknownInputs : Unknown {
  static constexpr Unknown below{}, above{};
};

template <auto Function, class... Inputs>
struct InputSizes {
  static constexpr ShapeValue image = first_image_of<Inputs...>();

  template <SizeSearch Search>
  static constexpr std::optional<ShapeValue> found_by() {
    constexpr SizeSearch search = finished<Declared<Function, Inputs...>, Search>();
    if (!search.found) return std::nullopt;
    return resized(image, search.size);
  }

  static constexpr auto smallest() {
    if constexpr (Declared<Function, Inputs...>::follows_error)
      return stand_in::UnknownValue<>{};
    else
      return found_by<smallest_search(size_of(image), effort_for_a_query)>();
  }

  static constexpr auto nearest() {
    if constexpr (Declared<Function, Inputs...>::follows_error)
      return UnknownInputs<>{};
    else
      return NearestInputs{found_by<nearest_search(size_of(image), -1, effort_for_a_query)>(),
                           found_by<nearest_search(size_of(image), 1, effort_for_a_query)>()};
  }
};

}  // namespace detail

/// The smallest input that `Function` accepts, whether or not it accepts these, as an optional ShapeValue.
template <auto Function, class... Inputs>
inline constexpr auto smallest_input = detail::InputSizes<Function, Inputs...>::smallest();

/// The NearestInputs that `Function` accepts. If it accepts these, both are the input as given.
template <auto Function, class... Inputs>
inline constexpr auto nearest_inputs = detail::InputSizes<Function, Inputs...>::nearest();

}  // namespace constshape
