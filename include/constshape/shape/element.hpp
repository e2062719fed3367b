#pragma once

#include <constshape/shape/shape.hpp>

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace constshape {

/// The type of a tensor's elements, as a value: `float32`, `int8`, `uint8`, `int16`, `int32` or `boolean`.
enum class Element : std::uint8_t { float32, int8, uint8, int16, int32, boolean };

namespace detail {

template <Element E>
constexpr auto make_element() {
  if constexpr (E == Element::float32) return float{};
  if constexpr (E == Element::int8) return std::int8_t{};
  if constexpr (E == Element::uint8) return std::uint8_t{};
  if constexpr (E == Element::int16) return std::int16_t{};
  if constexpr (E == Element::int32) return std::int32_t{};
  if constexpr (E == Element::boolean) return bool{};
}

template <Element E>
using ElementType = decltype(make_element<E>());

struct ElementFacts {
  std::string_view name;
  int bytes;
  double lowest;
  double highest;
};

/// Indexed by Element.
inline constexpr ElementFacts elements[] = {{"float32", 4, -0x1.fffffep127, 0x1.fffffep127},
                                            {"int8", 1, INT8_MIN, INT8_MAX},
                                            {"uint8", 1, 0, UINT8_MAX},
                                            {"int16", 2, INT16_MIN, INT16_MAX},
                                            {"int32", 4, INT32_MIN, INT32_MAX},
                                            {"boolean", 1, 0, 1}};

constexpr const ElementFacts& facts(Element element) { return elements[static_cast<int>(element)]; }
constexpr Phrase say(Element element, Label label = Label::element) { return say(facts(element).name, label); }

template <class T, int I = 0>
inline constexpr bool is_element = std::is_same_v<T, ElementType<Element{I}>> || is_element<T, I + 1>;
template <class T>
inline constexpr bool is_element<T, std::extent_v<decltype(elements)>> = false;

template <class T, int I = 0>
constexpr Element find_element() {
  if constexpr (I == std::extent_v<decltype(elements)>) {
    static_assert(I == 0,
                  "constshape: an element is a float, std::int8_t, std::uint8_t, std::int16_t, std::int32_t or bool.");
    return Element::float32;
  } else if constexpr (std::is_same_v<T, ElementType<Element{I}>>) {
    return Element{I};
  } else {
    return find_element<T, I + 1>();
  }
}

template <class T>
inline constexpr Element element_value = find_element<std::remove_const_t<T>>();

}  // namespace detail

/// A tensor of `T`. A bare shape is a tensor of float.
template <class T, StaticShape S>
struct Of : S {};

namespace detail {

/// The parts of a bare shape or of an `Of`.
template <class Spec>
struct Parts {
  using Value = float;
  using Shape = Spec;
};

template <class T, class S>
struct Parts<Of<T, S>> {
  using Value = T;
  using Shape = S;
};

/// As `decltype` gives for a constexpr shape.
template <class Spec>
struct Parts<const Spec> : Parts<Spec> {};

template <class T, class S>
using Spec = std::conditional_t<std::is_same_v<T, float>, S, Of<T, S>>;

}  // namespace detail

/// `ElementOf` and `ShapeOf` give the element type and the shape of a bare shape or of an `Of`.
template <class TensorType>
using ElementOf = typename detail::Parts<TensorType>::Value;

template <class TensorType>
using ShapeOf = typename detail::Parts<TensorType>::Shape;

}  // namespace constshape
