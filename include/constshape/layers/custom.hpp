#pragma once

// A user's own layer. docs/layers.md says what its type must offer.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/graph.hpp>
#include <constshape/primitives/serialized.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape {

/// The most tensors that one layer's kernel can read.
inline constexpr int max_layer_inputs = 4;

/// Its members are its options. Each is an int, a float or another value of four bytes, so that it has no padding.
template <class T>
concept UserLayer = std::is_trivially_copyable_v<T> && requires {
  { T::name } -> std::convertible_to<const char*>;
};

namespace detail {

template <class Layer>
constexpr std::int64_t id_of() {
  std::uint64_t hash = 14695981039346656037U;
  for (const char c : __PRETTY_FUNCTION__) hash = (hash ^ static_cast<unsigned char>(c)) * 1099511628211U;
  return static_cast<std::int64_t>(hash >> 1U);
}

template <class Layer>
inline constexpr std::int64_t layer_id = id_of<Layer>();

/// Padding has no value, so reading it as words is not a constant expression.
template <class Layer>
constexpr bool is_plain() {
  constexpr bool whole_words = std::is_empty_v<Layer> || alignof(Layer) == sizeof(int);
  if constexpr (whole_words && requires { typename std::bool_constant<(Layer{}, true)>; })
    return requires { typename std::bool_constant<(serialize(Layer{}), true)>; };
  else
    return whole_words;
}

}  // namespace detail

/// Adds a layer of the user's own: `custom("spread", Spread{.height = 15, .width = 20}, mean)`.
template <UserLayer Layer>
constexpr Tensor custom(const LayerName& name, const Layer& options, Tensor x, std::same_as<Tensor> auto... others) {
  constexpr bool plain = detail::is_plain<Layer>();
  static_assert(plain, "constshape: each member of a user's layer must be an int, a float or another 4-byte value.");
  if (detail::Graph::follows_fault(x)) return x;
  const ShapeValue shape = options.shape(x, others...);
  if (detail::Graph::follows_fault(x)) {
    detail::Graph::of(x)->attribute_fault(name, Layer::name);
    return x;
  }

  detail::Draft layer(name, Layer::name, detail::Op::custom, x);
  if (!layer.at_most(max_layer_inputs, "inputs", 1 + sizeof...(others)) || !(layer.needs_tensor(others) && ...))
    return x;
  (layer.add_input(others), ...);
  layer.node.shape = shape;
  layer.node.element = Element::float32;
  if constexpr (requires { Element{Layer::output_element}; }) layer.node.element = Layer::output_element;
  layer.add_number(detail::layer_id<Layer>);
  if constexpr (plain) {
    const detail::Serialized<Layer> stored = detail::serialize(options);
    for (const int word : stored.words) layer.add_number(word);
  }
  return layer.commit();
}

}  // namespace constshape
