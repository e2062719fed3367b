// Layers that normalise, scale or shift.

#include <constshape/ops/activation/math.hpp>
#include <constshape/weights/saved_tensor.hpp>

#include <algorithm>

#include "caffe/layer.hpp"

namespace constshape::tool::caffe {
namespace {

bool is_one_value(const Stored& blob) { return detail::without_ones(blob.extents).empty(); }

/// Caffe saves sums, and what to divide them by.
Stored divided(const Stored& sums, const Stored& factor) {
  if (!sums.read) return sums;
  if (!is_one_value(factor)) throw Refusal("its third blob, the scale factor, is not a single value");
  return {sums.extents, [sums, factor] {
            const float divisor = factor.read()[0];
            std::vector<float> values = sums.read();
            for (float& value : values) value = divisor == 0 ? 0 : value / divisor;
            return values;
          }};
}

Value batch_norm(const Layer& layer) {
  const schema::BatchNorm& p = layer.fields.batch_norm_param();
  Builder& builder = layer.builder;
  const int channels = layer.axis(1);
  // NVCaffe has a scale and a bias in the same layer, keeps plain averages, and always uses them for inference.
  if (p.scale_bias() || p.has_scale_filler() || p.has_bias_filler() || layer.saved_blobs().size() == 5) {
    const std::vector<Stored> b = layer.blobs(5);
    const bool counter_last = is_one_value(b[4]) && !is_one_value(b[2]);  // As up to version 0.15.
    return builder.batch_norm(layer.name, layer.x(), channels, {.epsilon = std::max(p.eps(), 1e-5F)},
                              counter_last ? Affine{b[0], b[1], b[2], b[3]} : Affine{b[3], b[4], b[0], b[1]});
  }
  if (!p.use_global_stats()) {
    builder.warn(quote(layer.name) + " has use_global_stats: false, so it normalises each batch by that batch's own " +
                 "statistics. For the trained ones, remove that line");
    Positions others = layer.axes_from(0);
    others.erase(others.begin() + channels);
    return builder.layer_norm(layer.name, layer.x(), others, {.epsilon = p.eps(), .scale = false, .bias = false}, {});
  }
  const std::vector<Stored> b = layer.blobs(3);
  return builder.batch_norm(layer.name, layer.x(), channels, {.epsilon = p.eps(), .scale = false, .bias = false},
                            {.mean = divided(b[0], b[2]), .variance = divided(b[1], b[2])});
}

/// The extents of an operand that covers the axes from `first` on, with 1 for the later ones.
Extents aligned(const Layer& layer, Extents covered, int first) {
  const Extents all = layer.extents();
  layer.require(
      first + std::ssize(covered) <= layer.rank() && std::equal(covered.begin(), covered.end(), all.begin() + first),
      "an operand of " + detail::shape_text(covered) + " does not match the axes from " + std::to_string(first));
  covered.resize(static_cast<std::size_t>(layer.rank() - first), 1);
  return covered;
}

Value learned_operand(const Layer& layer, const std::string& name, const Stored& blob, const Extents& extents) {
  layer.require(
      !blob.read || detail::without_ones(blob.extents) == detail::without_ones(extents),
      "its blob is " + detail::shape_text(blob.extents) + " in the caffemodel, not " + detail::shape_text(extents));
  return layer.builder.constant(name, {extents, blob.read});
}

/// Scale and Bias: the operand is the second bottom, or else learned.
Value scale_or_bias(const Layer& layer, const schema::Scale& p, Arithmetic op) {
  Builder& builder = layer.builder;
  const bool learned = layer.bottoms.size() == 1;
  const bool bias = op == Arithmetic::mul && p.bias_term();
  const std::size_t blob_count = (learned ? 1U : 0U) + (bias ? 1U : 0U);
  const std::vector<Stored> blobs = blob_count > 0 ? layer.blobs(blob_count) : std::vector<Stored>();

  Extents covered = learned ? Extents() : builder.extents(layer.bottoms[1]);
  const int first = (learned ? p.num_axes() == 0 : covered.empty()) ? 0 : layer.axis(p.axis());
  if (learned) {
    layer.require(p.num_axes() >= -1 && p.num_axes() <= layer.rank() - first, "num_axes reaches past the last axis");
    const Extents all = layer.extents();
    covered.assign(all.begin() + first, p.num_axes() < 0 ? all.end() : all.begin() + first + p.num_axes());
  }
  if (learned && covered.size() == 1)
    return builder.scale(layer.name, layer.x(), first,
                         {.scale = op == Arithmetic::mul, .bias = op == Arithmetic::add || bias},
                         {.weight = blobs.front(), .bias = blobs.back()});

  const Extents extents = aligned(layer, covered, first);
  Extents padded(static_cast<std::size_t>(first), 1);
  padded.insert(padded.end(), extents.begin(), extents.end());
  const Value operand = learned ? learned_operand(layer, layer.name + "/operand", blobs.front(), padded)
                                : builder.reshape("", layer.bottoms[1], padded);
  const Value y = builder.arithmetic(bias ? "" : layer.name, op, layer.x(), operand);
  if (!bias) return y;
  return builder.arithmetic(layer.name, Arithmetic::add, y,
                            learned_operand(layer, layer.name + "/bias", blobs.back(), padded));
}

Value scale(const Layer& layer) { return scale_or_bias(layer, layer.fields.scale_param(), Arithmetic::mul); }
Value bias(const Layer& layer) { return scale_or_bias(layer, layer.fields.bias_param(), Arithmetic::add); }

Value lrn(const Layer& layer) {
  const schema::Lrn& p = layer.fields.lrn_param();
  layer.require(p.local_size() % 2 == 1, "Caffe needs an odd local_size");
  const bool within = p.norm_region() == schema::Lrn::WITHIN_CHANNEL;
  return layer.builder.lrn(layer.name, layer.x(),
                           {.size = p.local_size(),
                            .alpha = p.alpha(),
                            .beta = p.beta(),
                            .bias = within ? 1 : p.k(),
                            .divide_alpha = true,
                            .within_channel = within});
}

/// Unlike a layer norm, it adds eps after the square root.
Value mean_variance(const Layer& layer) {
  const schema::Mvn& p = layer.fields.mvn_param();
  Builder& builder = layer.builder;
  const Positions axes = layer.axes_from(p.across_channels() ? 1 : 2);
  const auto mean = [&](Value x) { return builder.reduce("", x, Reduction::mean, axes, true); };
  const Value centred =
      builder.arithmetic(p.normalize_variance() ? "" : layer.name, Arithmetic::sub, layer.x(), mean(layer.x()));
  if (!p.normalize_variance()) return centred;
  const Value deviation =
      builder.activation("", mean(builder.activation("", centred, constshape::pow, 2)), constshape::sqrt);
  return builder.arithmetic(layer.name, Arithmetic::div, centred,
                            builder.arithmetic("", Arithmetic::add, deviation, p.eps()));
}

Value softmax(const Layer& layer) {
  return layer.builder.along(layer.name, layer.x(), constshape::softmax,
                             layer.axis(layer.fields.softmax_param().axis()));
}

}  // namespace

LayerTypes normalisation_layers() {
  return {{"BatchNorm", {.read = one_top(batch_norm), .works_in_place = true}},
          {"Bias", {.read = one_top(bias), .most_bottoms = 2, .works_in_place = true}},
          {"LRN", {one_top(lrn)}},
          {"MVN", {one_top(mean_variance)}},
          {"Scale", {.read = one_top(scale), .most_bottoms = 2, .works_in_place = true}},
          {"Softmax", {.read = one_top(softmax), .works_in_place = true}}};
}

}  // namespace constshape::tool::caffe
