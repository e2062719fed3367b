#pragma once

// The edges of the int8 part of a network. Between them, a layer works in int8 because its input is int8.

#include <constshape/graph/draft.hpp>

namespace constshape {

/// From float to int8, or from int8 to int8 with another scale. The scale and zero point are weights, found by name.
constexpr Tensor quantize(const LayerName& name, Tensor x) {
  detail::Draft layer(name, "quantize", detail::Op::quantize, x);
  if (layer.node.element != Element::float32 && layer.node.element != Element::int8)
    return layer.refuse(FaultKind::wrong_element, {"its input is ", detail::say(layer.node.element),
                                                   ", and it takes float32 or int8. Convert it with cast."});
  layer.node.element = Element::int8;
  return layer.commit();
}

/// From int8 to the floats that it stands for.
constexpr Tensor dequantize(const LayerName& name, Tensor x) {
  detail::Draft layer(name, "dequantize", detail::Op::dequantize, x);
  if (layer.node.element != Element::int8)
    return layer.refuse(FaultKind::wrong_element,
                        {"its input is ", detail::say(layer.node.element), ", and only int8 is quantized. ",
                         layer.node.element == Element::float32 ? "Remove the layer." : "Convert it with cast."});
  layer.node.element = Element::float32;
  return layer.commit();
}

// The same, with no name. That is enough for a review, but an engine needs the name of a `quantize`.
constexpr Tensor quantize(Tensor x, SourceLine at = SourceLine::here()) { return quantize(at, x); }
constexpr Tensor dequantize(Tensor x, SourceLine at = SourceLine::here()) { return dequantize(at, x); }

}  // namespace constshape
