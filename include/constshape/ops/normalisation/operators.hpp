#pragma once

#include <constshape/graph/operator_defaults.hpp>

namespace constshape::detail {

/// Its options are its epsilon.
struct BatchNormOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("batch_norm");
  static constexpr Traits traits{.elementwise = true,
                                 .in_place = true,
                                 .takes_affine = true,
                                 .takes_activation = true,
                                 .channels = ChannelUse::first};
  static constexpr RoleFacts roles[] = {
      {Role::weight, "/gamma", ".weight"},
      {Role::bias, "/beta", ".bias"},
      {Role::mean, "/moving_mean", ".running_mean", RoleFacts::Use::statistic},
      {Role::variance, "/moving_variance", ".running_var", RoleFacts::Use::statistic}};

  static constexpr Fusion fusion(const LayerView& /*layer*/) { return {Fusion::Kind::affine}; }
  static constexpr float epsilon(const LayerView& layer) { return layer.options<float>(); }
};

struct ScaleOp : BatchNormOp {
  static constexpr OperatorId id = operator_id("scale");
  static constexpr Traits traits{.elementwise = true, .in_place = true, .takes_affine = true, .takes_activation = true};
};

struct LayerNormOp : RowOp {
  static constexpr OperatorId id = operator_id("layer_norm");
  static constexpr Traits traits{.in_place = true, .channels = ChannelUse::last};
  static constexpr RoleFacts roles[] = {BatchNormOp::roles[0], BatchNormOp::roles[1]};
  static constexpr auto epsilon = BatchNormOp::epsilon;
};

struct RmsNormOp : LayerNormOp {
  static constexpr OperatorId id = operator_id("rms_norm");
  static constexpr RoleFacts roles[] = {{Role::weight, "/scale", ".weight"}};
};

struct SoftmaxOp : RowOp {
  static constexpr OperatorId id = operator_id("softmax");
  static constexpr Traits traits{.in_place = true};

  static constexpr Int8Form int8_form(const LayerView& /*layer*/) {
    return {Int8Kind::softmax, Scale::fixed, {1.0F / 256, INT8_MIN}};
  }
};

struct LrnOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("lrn");
  static constexpr Traits traits{.channels = ChannelUse::first};

  struct Options {
    int size = 1;
    int before = 0;
    float alpha = 0;  ///< The factor of the sum itself.
    float beta = 0;
    float bias = 0;
  };

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const auto o = layer.options<Options>();
    return has(layer.node.axes, position) ? sliding(position, 1, 1, -o.before, o.size - 1 - o.before)
                                          : same_cell(position);
  }
};

}  // namespace constshape::detail
