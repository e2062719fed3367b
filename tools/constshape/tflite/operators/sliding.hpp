#pragma once

// What convolutions and pools share: a window, and the operators before it that belong to it.

#include "tflite/node.hpp"

namespace constshape::tool::tflite {

/// The lists have an entry for each spatial axis of `x`.
struct Sliding {
  Value x;
  std::optional<Node> origin{};  ///< What made `x`.
  bool same = false;
  Extents kernel{};
  Extents stride{};
  Extents dilation{};
  Extents before{};
  Extents after{};
  std::optional<std::size_t> dropped{};  ///< The axis that TFLite added to make a 1-D layer 2-D.

  bool is_padded() const;
  AnyPolicy policy(const Node& node) const;
  /// All zeros unless the policy takes pads.
  PerAxis given(const Node& node, const Extents& pads) const;
  Window along(const Node& node, std::size_t axis) const;
};

/// The window of `node` over its input, which is 1-D if it was before a reshape gave it an axis of 1.
Sliding slide_over(const Node& node, std::size_t input, schema::Padding padding, const Extents& kernel,
                   const Extents& stride, const Extents& dilation, bool may_drop = true);

/// Makes a PAD before a VALID window part of it, if `neutral` says that its value leaves the result the same.
void absorb_pad(Sliding& window, bool (*neutral)(float));

/// Gives the result of a layer the axis that its window dropped.
Operand restored(const Node& node, const Sliding& window, Value result);

/// The restored result of a layer, to which a later ADD can bring more bias.
Operand with_open_bias(const Node& node, const Sliding& window, std::function<Value(const Stored&)> build);

Extents kernel_extents(const Node& node, std::size_t rank);

/// The pads before and after each axis, from a list of pairs.
std::pair<Extents, Extents> read_pairs(const Node& node, std::size_t input, std::size_t axes);

/// The value of a PAD or a PADV2.
float pad_value(const Node& node);

}  // namespace constshape::tool::tflite
