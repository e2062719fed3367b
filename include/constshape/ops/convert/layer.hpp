#pragma once

// From one element type to another. Between `quantize` and `dequantize`, a layer works in int8 because its input is
// int8.

#include <constshape/graph/draft.hpp>

namespace constshape {
namespace detail {

struct CastOp : CopyOp {
  static constexpr OperatorId id = operator_id("cast");
  static constexpr Traits traits{.in_place = true, .walk = Walk::by_element};

  /// It gives plain whole numbers.
  static constexpr Int8Form int8_form(const LayerView& layer) {
    if (layer.node.element != Element::int8) return {Int8Kind::none};
    return {Int8Kind::plain, layer.input().element == Element::int8 ? Scale::input : Scale::fixed, {1, 0}};
  }
};

/// To int8, or from it.
struct QuantizeOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("quantize");
  static constexpr Traits traits{.walk = Walk::by_element};

  static constexpr Int8Form int8_form(const LayerView& layer) {
    if (layer.node.element != Element::int8) return {Int8Kind::dequantize};
    return {layer.input().element == Element::int8 ? Int8Kind::table : Int8Kind::quantize};
  }
};

/// Between int8 and uint8 that stand for the same numbers.
struct Uint8EdgeOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("uint8_edge");
  static constexpr Traits traits{.in_place = true, .walk = Walk::by_element};

  static constexpr Int8Form int8_form(const LayerView& layer) {
    return {Int8Kind::edge, layer.node.element == Element::int8 ? Scale::own : Scale::input};
  }
};

constexpr Tensor uint8_edge(const LayerName& name, const char* kind, Tensor x, Element from, Element to) {
  Draft layer(name, kind, operator_of<Uint8EdgeOp>, x);
  if (layer.node.element != from)
    return layer.refuse(FaultKind::wrong_element,
                        {"its input is ", say(layer.node.element), ", and it takes ", say(from), ". Convert it with ",
                         from == Element::int8 ? "quantize." : "cast."});
  layer.node.element = to;
  return layer.commit();
}

}  // namespace detail

/// Converts to another element type. To an integer it rounds towards zero and saturates, and NaN gives 0. To bool,
/// all but 0 is true.
constexpr Tensor cast(const LayerName& name, Tensor x, Element element) {
  detail::Draft layer(name, "cast", detail::operator_of<detail::CastOp>, x);
  layer.node.element = element;
  return layer.commit();
}

/// From float to int8, or from int8 to int8 with another scale. The scale and zero point are weights, found by name.
constexpr Tensor quantize(const LayerName& name, Tensor x) {
  detail::Draft layer(name, "quantize", detail::operator_of<detail::QuantizeOp>, x);
  if (layer.node.element != Element::float32 && layer.node.element != Element::int8)
    return layer.refuse(FaultKind::wrong_element, {"its input is ", detail::say(layer.node.element),
                                                   ", and it takes float32 or int8. Convert it with cast."});
  layer.node.element = Element::int8;
  return layer.commit();
}

/// From int8 to the floats that it stands for.
constexpr Tensor dequantize(const LayerName& name, Tensor x) {
  detail::Draft layer(name, "dequantize", detail::operator_of<detail::QuantizeOp>, x);
  if (layer.node.element != Element::int8)
    return layer.refuse(FaultKind::wrong_element,
                        {"its input is ", detail::say(layer.node.element), ", and only int8 is quantized. ",
                         layer.node.element == Element::float32 ? "Remove the layer." : "Convert it with cast."});
  layer.node.element = Element::float32;
  return layer.commit();
}

/// From uint8 to the int8 that stands for the same numbers: it takes 128 from each element. The scale and zero point of
/// the result are weights, found by name.
constexpr Tensor from_uint8(const LayerName& name, Tensor x) {
  return detail::uint8_edge(name, "from_uint8", x, Element::uint8, Element::int8);
}

/// From int8 to the uint8 that stands for the same numbers: it adds 128 to each element, and to the zero point.
constexpr Tensor to_uint8(const LayerName& name, Tensor x) {
  return detail::uint8_edge(name, "to_uint8", x, Element::int8, Element::uint8);
}

// The same, with no name. That is enough for a review, but an engine needs the name of a `quantize` or a `from_uint8`.
constexpr Tensor cast(Tensor x, Element element, SourceLine at = SourceLine::here()) { return cast(at, x, element); }
constexpr Tensor quantize(Tensor x, SourceLine at = SourceLine::here()) { return quantize(at, x); }
constexpr Tensor dequantize(Tensor x, SourceLine at = SourceLine::here()) { return dequantize(at, x); }
constexpr Tensor from_uint8(Tensor x, SourceLine at = SourceLine::here()) { return from_uint8(at, x); }
constexpr Tensor to_uint8(Tensor x, SourceLine at = SourceLine::here()) { return to_uint8(at, x); }

}  // namespace constshape
