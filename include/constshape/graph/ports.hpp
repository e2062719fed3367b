#pragma once

// Names for the inputs and the outputs of a network, which together are its ports.

#include <constshape/diagnostics/text.hpp>
#include <constshape/graph/graph.hpp>
#include <constshape/graph/name.hpp>
#include <constshape/graph/tensor.hpp>
#include <constshape/shape/element.hpp>

#include <string_view>
#include <type_traits>

namespace constshape {

/// An input with a name: `Network<f, NamedInput<"left", Photo>, NamedInput<"right", Photo>>`.
template <detail::Literal InputName, StaticShape TensorType>
struct NamedInput : TensorType {
  static constexpr std::string_view input_name = InputName.view();  ///< As text.
  using Unnamed = TensorType;                                       ///< Its shape, or its `Of`.
};

/// Names a tensor that the network returns. Without this, an output has the name of its layer.
constexpr Tensor named_output(const Name& name, Tensor x) {
  return detail::Graph::of(x) ? detail::Graph::of(x)->named(name, x) : x;
}

namespace detail {

/// By its members, since nvcc cannot deduce a string.
template <class Input>
concept HasName = requires { typename Input::Unnamed; };

template <HasName Input>
  requires(!std::is_const_v<Input>)
struct Parts<Input> : Parts<typename Input::Unnamed> {};

template <class Input>
inline constexpr Name name_of_input{};

template <HasName Input>
inline constexpr Name name_of_input<Input>{Input::input_name};

}  // namespace detail

}  // namespace constshape
