#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/conv/weights.hpp>

#include <cstdint>

namespace constshape {

/// For `dense`.
struct DenseOptions {
  std::int64_t units = unset;  ///< Outputs for each row. Required.
  bool bias = true;            ///< Whether it adds a bias.
  bool per_position = false;   ///< Lets it take an image, and work on the channels at each position.
};

namespace detail {

struct DenseOp : FiltersOp {
  static constexpr OperatorId id = operator_id("dense");
  static constexpr Traits traits = traits_with(Walk::by_pixel, ChannelUse::last);
};

/// The rule of a dense layer.
constexpr Tensor connect_fully(Draft& layer, const DenseOptions& options) {
  const bool image = layer.layout.spatial_rank > 0;
  if (options.units < 1 && !layer.at_least(1, "units", options.units)) return layer.input();
  if ((image && !options.per_position) || layer.in.rank() == 0)
    return layer.refuse(FaultKind::wrong_layout,
                        {"its input is ", say(layer.in), ", not a list of features. Call flatten first, or set ",
                         ".per_position to work on the channels at each position."});
  const int features = image ? layer.layout.channel : layer.in.rank() - 1;
  layer.node.axes = only(features);
  layer.node.shape[features] = options.units;
  add_filters(layer, checked_mul(layer.in[features], options.units), options.units, options.bias);
  layer.node.macs = checked_mul(layer.in.size(), options.units);
  return layer.commit();
}

}  // namespace detail

/// A fully connected layer over the last axis. It refuses an image unless told `per_position`, because Caffe would
/// flatten that and Keras would not.
constexpr Tensor dense(const LayerName& name, Tensor x, const DenseOptions& options) {
  detail::Draft layer(name, "dense", detail::operator_of<detail::DenseOp>, x);
  return detail::connect_fully(layer, options);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(dense, DenseOptions, .example = R"(dense("logits", x, {.units = 10}))",
                               .needs_name = true)

}  // namespace constshape
