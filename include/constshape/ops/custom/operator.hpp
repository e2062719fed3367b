#pragma once

// Makes an operator of what a user's layer offers.

#include <constshape/config/compiler.hpp>
#include <constshape/graph/operator_defaults.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/quant/quantization.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

namespace constshape {

/// The most tensors that one layer's kernel can read.
inline constexpr int max_layer_inputs = 4;

/// The most tensors that one layer can give.
inline constexpr int max_layer_outputs = 4;

/// What a layer reads along one axis: output `i` depends on `size` inputs, from `i * stride - before` on.
struct Footprint {
  std::int64_t size = 1;    ///< From the first input that it reads to the last.
  std::int64_t stride = 1;  ///< From one output's inputs to the next one's.
  std::int64_t before = 0;  ///< How far the first window starts before the input.
};

/// Where the int8 results of a user's layer get their scale and zero point.
enum class Int8Scale : std::uint8_t {
  of_input,  ///< From its first input.
  own,       ///< From the weights, by the layer's name.
};

/// The scales and zero points that a user's int8 kernel is given. Those of other types are 0.
struct Scales {
  Quantization output{};                    ///< Of the result.
  Quantization inputs[max_layer_inputs]{};  ///< In the order of the arguments.
};

namespace detail {

template <class Layer>
constexpr OperatorId id_of() {
  return operator_id(CONSTSHAPE_DETAIL_SIGNATURE);
}
template <class Layer>
inline constexpr OperatorId layer_id = id_of<Layer>();

/// Padding has no value, so reading it as words is not a constant expression.
template <class Layer>
constexpr bool is_plain() {
  constexpr bool whole_words = std::is_empty_v<Layer> || alignof(Layer) == sizeof(int);
  if constexpr (whole_words && requires { typename std::bool_constant<(Layer{}, true)>; })
    return requires { typename std::bool_constant<(serialize(Layer{}), true)>; };
  else
    return whole_words;
}

template <class Layer>
concept HasRoles = requires { Role{Layer::roles[0]}; };
template <class Layer>
concept HasInt8Form = requires { requires std::same_as<decltype(Layer::int8), const Int8Scale>; };
template <class Layer>
concept HasState = requires(const Layer& layer, const ShapeValue& input) { ShapeValue{layer.state_shape(input)}; };

template <class Layer>
concept HasMacs = requires(const Layer& layer, const ShapeValue& shape) { std::int64_t{layer.macs(shape, shape)}; };
template <class Layer>
concept HasFootprint = requires(const Layer& layer) { std::optional<Footprint>{layer.footprint(Axis::H)}; };

template <char Separator, Role R>
inline constexpr auto saved_name = Text<16>(Separator == '/' ? "/" : ".") << to_text(R).view();

template <class Layer, class Slots = std::index_sequence<>>
struct UserRoles : OperatorDefaults {};
template <class Layer, std::size_t First, std::size_t... Rest>
struct UserRoles<Layer, std::index_sequence<First, Rest...>> : OperatorDefaults {
  template <Role R>
  static constexpr RoleFacts facts{R, saved_name<'/', R>.c_str(), saved_name<'.', R>.c_str()};
  static constexpr RoleFacts roles[] = {facts<Layer::roles[First]>, facts<Layer::roles[Rest]>...};

  static constexpr ShapeValue weight_shape(const LayerView& layer, Role role) {
    return count_of(layer.node, role) > 0 ? layer.options<Layer>().weight_shape(role, layer.input_shape())
                                          : ShapeValue{};
  }

  /// Every framework is taken to have saved them as they are declared.
  static constexpr SavedOrder saved_order(const LayerView& layer, Role role, Source /*source*/) {
    const ShapeValue shape = weight_shape(layer, role);
    std::int64_t stride = shape.size();
    SavedOrder saved;
    for (int i = 0; i < shape.rank(); ++i) saved.add(shape[i], stride /= shape[i]);
    return saved;
  }

  static constexpr bool same_weights(const LayerView& a, const LayerView& b) {
    return weight_shape(a, Layer::roles[First]) == weight_shape(b, Layer::roles[First]) &&
           ((weight_shape(a, Layer::roles[Rest]) == weight_shape(b, Layer::roles[Rest])) && ...);
  }
};

template <class Layer>
inline constexpr std::size_t user_role_count = 0;
template <HasRoles Layer>
inline constexpr std::size_t user_role_count<Layer> = std::size(Layer::roles);

/// The operator of a user's layer, whose options are the layer itself.
template <class Layer>
struct UserOp : UserRoles<Layer, std::make_index_sequence<user_role_count<Layer>>> {
  static constexpr OperatorId id = layer_id<Layer>;
  static_assert(id != layer_id<void>, "constshape: this compiler does not name types, so it cannot tell layers apart");
  static constexpr Traits traits{.declared_order = true, .rescales = true, .listed = true};

  static constexpr AxisMap reads([[maybe_unused]] const LayerView& layer, [[maybe_unused]] int position) {
    if constexpr (HasFootprint<Layer>) {
      for (int i = 1; i < layer.node.inputs.count; ++i)
        if (!layer.input_shape(i).same_axes(layer.input_shape())) return {};
      const Axis axis = layer.input_shape().axis_at(position);
      const std::optional<Footprint> f = layer.options<Layer>().footprint(axis);
      if (const int to = layer.node.shape.position(axis); f && to >= 0 && f->size >= 1)
        return sliding(to, f->stride, 1, -f->before, f->size - 1 - f->before);
    }
    return {};
  }

  static constexpr bool has_kernel(const LayerView& /*layer*/) { return true; }

  static constexpr Int8Form int8_form(const LayerView& layer) {
    const bool gives = layer.node.element == Element::int8;
    if constexpr (HasInt8Form<Layer>) {
      const bool inherits = Layer::int8 == Int8Scale::of_input && gives && layer.input().element == Element::int8;
      return {Int8Kind::scales, inherits ? Scale::input : Scale::own};
    } else {
      return {gives ? Int8Kind::plain : Int8Kind::none, Scale::optional};
    }
  }
};

}  // namespace detail

}  // namespace constshape
