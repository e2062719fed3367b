#pragma once

// Names for the inputs and the outputs of a network, which together are its ports.

#include <constshape/diagnostics/text.hpp>
#include <constshape/graph/graph.hpp>
#include <constshape/graph/name.hpp>
#include <constshape/graph/tensor.hpp>
#include <constshape/shape/element.hpp>

#include <string_view>

namespace constshape {

/// An input with a name: `Network<f, NamedInput<"left", Photo>, NamedInput<"right", Photo>>`.
template <detail::Literal InputName, StaticShape TensorType>
struct NamedInput : TensorType {};

/// Names a tensor that the network returns. Without this, an output has the name of its layer.
constexpr Tensor named_output(const Name& name, Tensor x) {
  return detail::Graph::of(x) ? detail::Graph::of(x)->named(name, x) : x;
}

namespace detail {

template <Literal InputName, class TensorType>
struct Parts<NamedInput<InputName, TensorType>> : Parts<TensorType> {};

template <class Input>
inline constexpr Name input_name{};

template <Literal InputName, class TensorType>
inline constexpr Name input_name<NamedInput<InputName, TensorType>>{InputName.view()};

}  // namespace detail

}  // namespace constshape
