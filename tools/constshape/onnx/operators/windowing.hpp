#pragma once

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {

/// The input and the windows of a convolution or a pool, under the policy of the framework that it came from.
struct Windowing {
  Windowing(Call& call, WindowOp window_op, Extents extents);

  /// Takes over the border that a Pad before it adds, if that is of this value.
  void absorb_pad(Call& call, double value);
  /// tf2onnx works the pads of "same" out, and writes none for "valid".
  void recover_tensorflow_policy(Call& call);

  bool is_padded() const;
  /// The layer's result, with the axes that the node's has.
  Operand result(const Call& call, Value y) const;

  /// The options that all such layers have.
  template <class Options>
  Options options() const {
    Options o;
    o.kernel = per_axis(kernel);
    o.stride = per_axis(stride);
    o.dilation = per_axis(dilation);
    o.pad_before = per_axis(before);
    o.pad_after = per_axis(after);
    return o;
  }

  WindowOp op;
  Operand x;
  AnyPolicy policy = TorchDown{};
  Extents kernel;
  Extents stride;
  Extents dilation;
  Extents before;
  Extents after;
  Extents output_padding;

 private:
  Window along(std::size_t axis) const;
  void drop_unit_axis(Call& call);
  void fit_output_shape(Call& call, Extents shape, bool odd_at_end);

  std::optional<int> dropped_;
};

}  // namespace constshape::tool::onnx
