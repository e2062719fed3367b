#pragma once

// What a reader calls. A value is a tensor as the model sees it: extents in the model's order, and axes by position.
// The builder chooses layouts, keeps only the transpositions that the values need, drops what reaches no output, and
// makes names unique. An empty name leaves a layer unnamed.

#include <constshape/ops/layers.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model.hpp"
#include "core/refusal.hpp"
#include "core/stored.hpp"

namespace constshape::tool {

using detail::Arithmetic;
using detail::Reduction;

class Recording;

struct Value {
  int step = -1;

  friend bool operator==(Value, Value) = default;
};

/// Thrown by the layer that has a shape fault. Readers let it pass.
struct ShapeFault {};

/// An extent that the model leaves open.
inline constexpr std::int64_t dynamic = -1;

/// Python's `begin:end:step`, within the tensor. Left out, an end is that of the axis.
struct Interval {
  int axis = 0;
  std::int64_t begin = unset;
  std::int64_t end = unset;
  std::int64_t step = 1;
};

/// A list with an entry for each spatial axis. Refuses one that is too long for any tensor.
PerAxis per_axis(std::span<const std::int64_t> values);
Factors factors(std::span<const double> values);

class Builder {
 public:
  using Name = std::string_view;

  Builder(Recording& recording, Channels channels) : recording_(recording), channels_(channels) {}

  /// All inputs come first. --input-shape replaces `declared`; without it a dynamic batch is 1, and any other dynamic
  /// extent, or no shape at all, is refused. `saved_as` is the type in an npy file ("I64"), if it is not the element's.
  Value input(Name name, const std::optional<Extents>& declared, Element element = Element::float32,
              std::string_view saved_as = {});
  void output(Name name, Value x, std::string_view saved_as = {});
  /// Declares an input of three to five axes as an image, even if no layer needs that.
  void expect_image(Value x);
  /// For an int8 input, or a layer that has its own scale and zero point. Without it, an input holds whole numbers.
  void set_quantization(Value x, Quantization quantization);

  Extents extents(Value x) const;
  int rank(Value x) const;
  Element element(Value x) const;

  /// Notes a node that cannot be imported, so that all of them are listed at once. The reader goes on as far as it can.
  void unsupported(Name node, std::string_view op, const std::string& why = {});
  void warn(const std::string& warning);
  /// Gives the layers that follow a line in the model's text. The file's name must outlive the builder.
  void locate(SourceLine where);
  /// A shape fault under a rule of the format's own.
  [[noreturn]] void fault(Name name, Value x, const std::string& rule);

  // Layers on images, whose channels are where the model says. For the other order, transpose before and after.
  /// With a group for each channel, it is written as a depthwise_conv.
  Value conv(Name name, Value x, const AnyPolicy& policy, const ConvOptions& options, const Kernel& kernel);
  Value conv_transpose(Name name, Value x, const AnyPolicy& policy, const ConvTransposeOptions& options,
                       const Kernel& kernel);
  Value max_pool(Name name, Value x, const AnyPolicy& policy, const MaxPoolOptions& options);
  Value avg_pool(Name name, Value x, const AnyPolicy& policy, const AvgPoolOptions& options);
  /// These two take `mean` or `max`.
  Value global_pool(Name name, Value x, Reduction reduction, bool keep_axes = true);
  Value adaptive_pool(Name name, Value x, Reduction reduction, const PerAxis& size);
  Value lrn(Name name, Value x, const LrnOptions& options);
  /// These two take `size` or `factor`.
  Value resize_nearest(Name name, Value x, const NearestOptions& options);
  Value resize_bilinear(Name name, Value x, const BilinearOptions& options);
  Value depth_to_space(Name name, Value x, std::int64_t block, BlockOrder order);
  Value space_to_depth(Name name, Value x, std::int64_t block, BlockOrder order);
  Value channel_shuffle(Name name, Value x, std::int64_t groups);

  // Layers with weights, at any rank. Here and below, a negative axis counts from the end, and one that is out of
  // range is refused. Weights that vary along several axes are row-major over them, in the model's order.
  /// Works on the last axis.
  Value dense(Name name, Value x, const DenseOptions& options, const Kernel& kernel);
  Value batch_norm(Name name, Value x, int axis, const BatchNormOptions& options, const Affine& tensors);
  Value scale(Name name, Value x, int axis, const ScaleOptions& options, const Affine& tensors);
  Value layer_norm(Name name, Value x, const Positions& axes, const LayerNormOptions& options, const Affine& tensors);
  Value prelu(Name name, Value x, const Positions& axes, const Stored& slopes);
  /// It costs nothing unless it is used.
  Value constant(Name name, const Stored& values);

  // Any of the library's functions of one element: `activation(name, x, constshape::clip, 0, 6)`.
  Value activation(Name name, Value x, Tensor (*layer)(const LayerName&, Tensor));
  Value activation(Name name, Value x, Tensor (*layer)(const LayerName&, Tensor, float), float a);
  Value activation(Name name, Value x, Tensor (*layer)(const LayerName&, Tensor, float, float), float a, float b);
  /// Any that works along one axis and keeps the shape: `along(name, x, constshape::softmax, -1)`.
  Value along(Name name, Value x, Tensor (*layer)(const LayerName&, Tensor, Axis), int axis);
  /// 1 above 0, and 0 elsewhere, as floats.
  Value is_positive(Name name, Value x);
  Value cast(Name name, Value x, Element element);

  /// Broadcasts as NumPy does. A float constant of one value is written as a number, and one along one axis as a
  /// `scale`.
  Value arithmetic(Name name, Arithmetic op, Value a, Value b);
  Value arithmetic(Name name, Arithmetic op, Value a, float b);
  Value arithmetic(Name name, Arithmetic op, float a, Value b);
  /// The shapes must be equal.
  Value elementwise(Name name, Arithmetic op, Value a, Value b);
  /// Axes are matched from the last, as in NumPy.
  Value broadcast(Name name, Value x, const Extents& target);

  Value reduce(Name name, Value x, Reduction reduction, const Positions& axes, bool keep_axes);
  Value argmax(Name name, Value x, int axis, ArgmaxOptions options);

  /// Also for flatten, squeeze and unsqueeze. One extent may be -1.
  Value reshape(Name name, Value x, Extents target);
  /// Axis i of the result is axis `order[i]` of `x`. It costs nothing unless a later layer needs the values moved.
  Value transpose(Value x, const Positions& order);
  Value slice(Name name, Value x, const std::vector<Interval>& intervals);
  /// The lists have an entry for every axis.
  Value pad(Name name, Value x, const Extents& before, const Extents& after, PadMode mode = PadMode::constant,
            float value = 0);
  Value concat(Name name, const std::vector<Value>& parts, int axis);

 private:
  int position(Value x, int axis) const;
  Positions positions(Value x, const Positions& axes) const;
  Value with_rank(Value x, int rank);
  std::optional<Value> with_constant(Name name, Arithmetic op, Value x, Value constant, bool constant_first);

  Recording& recording_;
  Channels channels_;
};

}  // namespace constshape::tool
