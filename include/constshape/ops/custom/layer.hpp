#pragma once

// A user's own layer. docs/custom-layers.md says what its type must offer.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/graph.hpp>
#include <constshape/ops/custom/operator.hpp>
#include <constshape/primitives/serialized.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape {

/// Its members are its options. Each is an int, a float or another value of four bytes, so that it has no padding.
template <class T>
concept UserLayer = std::is_trivially_copyable_v<T> && requires {
  { T::name } -> std::convertible_to<const char*>;
};

namespace detail {

template <class Layer>
constexpr Element user_element([[maybe_unused]] int output, Element input) {
  if constexpr (requires { Element{Layer::output_elements[0]}; })
    return Layer::output_elements[output];
  else if constexpr (requires { Element{Layer::output_element}; })
    return Layer::output_element;
  else
    return HasInt8Form<Layer> && input == Element::int8 ? input : Element::float32;
}

template <class Pointer>
concept ToFunction = std::is_member_function_pointer_v<Pointer> || std::is_function_v<std::remove_pointer_t<Pointer>>;

/// A member of a user's layer that would be passed over, or could not be used, and what it must be.
struct Misdeclared {
  std::string_view member{};
  const char* rule = "";
};

template <class Layer, std::size_t Outputs>
constexpr Misdeclared misdeclared() {
  constexpr bool shapes_weights =
      requires(const Layer& layer, ShapeValue input) { ShapeValue{layer.weight_shape(Role{}, input)}; };
  if (HasRoles<Layer> && !shapes_weights)
    return {"weight_shape", "ShapeValue weight_shape(Role, const ShapeValue& input) const"};
  if ((shapes_weights && !HasRoles<Layer>) || user_role_count<Layer> > max_roles)
    return {"roles", "a static constexpr array of 1 to 8 Role"};
  if (!HasMacs<Layer> && requires { requires ToFunction<decltype(&Layer::macs)>; })
    return {"macs", "std::int64_t macs(const ShapeValue& input, const ShapeValue& output) const"};
  if (!HasFootprint<Layer> && requires { requires ToFunction<decltype(&Layer::footprint)>; })
    return {"footprint", "std::optional<Footprint> footprint(Axis) const"};
  if (!HasState<Layer> && requires { requires ToFunction<decltype(&Layer::state_shape)>; })
    return {"state_shape", "ShapeValue state_shape(const ShapeValue& input) const"};
  if (requires { requires std::size(Layer::output_elements) != Outputs; })
    return {"output_elements", "an Element for each output"};
  if (HasInt8Form<Layer> && Outputs > 1) return {"int8", "left out of a layer with several outputs"};
  return {};
}

/// Gives a draft the weights, the state and the cost that the user's layer states.
template <class Layer>
constexpr bool describe_user_layer(Draft& layer, [[maybe_unused]] const Layer& user) {
  [[maybe_unused]] const auto check = [&](const ShapeValue& shape) {
    return is_sound(shape) || layer.refuse(unsound(shape));
  };
  if constexpr (HasRoles<Layer>) {
    for (int slot = 0; slot < int{user_role_count<Layer>}; ++slot) {
      const ShapeValue shape = user.weight_shape(Layer::roles[slot], layer.in);
      if (!check(shape)) return false;
      if (layer.node.element == Element::int8 &&
          (Layer::roles[slot] == role("scale") || Layer::roles[slot] == role("zero_point")))
        return layer.refuse(FaultKind::bad_option,
                            {"in int8, scale and zero_point are names of its output's. Give its ",
                             say("roles", Label::option), " others."});
      if (Layer::roles[slot] == Role{} || slot_of(layer.node, Layer::roles[slot]) != slot)
        return layer.refuse(FaultKind::bad_option,
                            {"each of its ", say("roles", Label::option),
                             " needs a name of its own, with 1 to 12 characters from a-z, 0-9 and _."});
      layer.add_weights(slot, shape.size());
    }
    layer.node.weight_element = Element::float32;
  }
  if constexpr (HasState<Layer>) {
    const ShapeValue shape = user.state_shape(layer.in);
    if (!check(shape)) return false;
    layer.node.state = shape.size();
  }
  if constexpr (HasMacs<Layer>)
    return layer.at_least(0, "macs", layer.node.macs = user.macs(layer.in, layer.node.shape));
  else
    return true;
}

template <class Layer, std::size_t Outputs>
  requires(!misdeclared<Layer, Outputs>().member.empty())
constexpr std::array<Tensor, Outputs> add_user_layer(const LayerName& name, const Layer& /*user*/,
                                                     const std::array<ShapeValue, Outputs>& /*shapes*/, Tensor x,
                                                     auto... /*others*/) {
  constexpr Misdeclared slip = misdeclared<Layer, Outputs>();
  std::array<Tensor, Outputs> results;
  results.fill(Draft(name, Layer::name, operator_of<InputOp>, x)
                   .refuse(FaultKind::bad_option,
                           {"its member ", say(slip.member, Label::option), " must be ", slip.rule, "."}));
  return results;
}

template <class Layer, std::size_t Outputs>
constexpr std::array<Tensor, Outputs> add_user_layer(const LayerName& name, const Layer& user,
                                                     const std::array<ShapeValue, Outputs>& shapes, Tensor x,
                                                     auto... others) {
  std::array<Tensor, Outputs> results;
  results.fill(x);
  if (Graph::follows_fault(x)) return results;
  Draft layer(name, Layer::name, operator_of<UserOp<Layer>>, x);
  if (!layer.at_most(max_layer_inputs, "inputs", 1 + sizeof...(others)) ||
      !layer.at_most(max_layer_outputs, "outputs", Outputs) || !(layer.needs_tensor(others) && ...))
    return results;
  (layer.add_input(others), ...);
  if constexpr (is_plain<Layer>()) layer.add_options(user);
  const Element input = layer.node.element;
  layer.node.shape = shapes[0];
  layer.node.element = user_element<Layer>(0, input);
  layer.node.outputs = Outputs;
  if (!describe_user_layer(layer, user)) return results;
  results[0] = layer.commit();
  for (std::size_t i = 1; i < Outputs; ++i)
    results[i] = layer.commit_next(results[i - 1], shapes[i], user_element<Layer>(static_cast<int>(i), input));
  return results;
}

}  // namespace detail

/// Adds a layer of the user's own: `custom("spread", Spread{.height = 15, .width = 20}, mean)`. If its shape rule gives
/// a std::array of shapes, the result is one of tensors.
template <UserLayer Layer>
[[nodiscard]] constexpr auto custom(const LayerName& name, const Layer& options, Tensor x,
                                    std::same_as<Tensor> auto... others) {
  static_assert(detail::is_plain<Layer>(),
                "constshape: each member of a user's layer must be an int, a float or another 4-byte value.");
  using Rule = decltype(options.shape(x, others...));
  constexpr bool one = std::convertible_to<Rule, ShapeValue>;
  std::conditional_t<one, std::array<ShapeValue, 1>, Rule> shapes{};
  if (!detail::Graph::follows_fault(x)) {
    shapes = {options.shape(x, others...)};
    if (detail::Graph::follows_fault(x)) detail::Graph::of(x)->attribute_fault(name, Layer::name);
  }
  const auto results = detail::add_user_layer(name, options, shapes, x, others...);
  if constexpr (one)
    return results[0];
  else
    return results;
}

}  // namespace constshape
