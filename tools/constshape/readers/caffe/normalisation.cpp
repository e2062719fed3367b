// Layers that normalise, scale or shift.

#include <algorithm>

#include "readers/caffe/layer.hpp"

namespace constshape::tool::caffe {
namespace {

Tensor batch_norm_over_channels(Layer& layer, Tensor x) {
  const schema::BatchNorm& p = layer.fields.batch_norm_param();
  // NVCaffe has a scale and a bias in the same layer, keeps plain averages, and always uses them for inference.
  if (p.scale_bias() || p.has_scale_filler() || p.has_bias_filler() || (layer.saved && layer.saved->size() == 5)) {
    const Tensors b = layer.blobs(5);
    const bool counter_last = b[4]->size() == 1 && b[2]->size() != 1;  // As up to version 0.15.
    return make(BatchNorm{1, {.epsilon = std::max(p.eps(), 1e-5F)}},
                counter_last ? Tensors{x, b[2], b[3], b[0], b[1]} : Tensors{x, b[0], b[1], b[3], b[4]}, layer.name);
  }
  if (!p.use_global_stats()) {
    layer.graph.warnings.insert(quote(layer.name) +
                                " has use_global_stats: false, so it normalises each batch by that " +
                                "batch's own statistics. For the trained ones, remove that line");
    Positions others = positions_from(0, x->rank());
    others.erase(others.begin() + 1);
    return make(LayerNorm{others, {.epsilon = p.eps(), .scale = false, .bias = false}}, {x}, layer.name);
  }
  // Caffe saves sums, and what to divide them by.
  const Tensors b = layer.blobs(3);
  if (b[2]->size() != 1) throw Refusal("its third blob, the scale factor, is not a single value");
  const double count = b[2]->number().value_or(1);
  const auto average = [count](Tensor sums) { return count == 0 ? sums * 0 : sums / count; };
  return make(BatchNorm{1, {.epsilon = p.eps(), .scale = false, .bias = false}}, {x, average(b[0]), average(b[1])},
              layer.name);
}

/// A blob of one axis is a batch of one channel.
Tensor batch_norm_layer(Layer& layer) {
  const Tensor x = layer.x();
  layer.axis(0);
  return reshape(batch_norm_over_channels(layer, x->rank() == 1 ? reshape(x, {-1, 1}) : x), x->extents);
}

Tensor learned_operand(Layer& layer, const std::string& name, Tensor blob, const Extents& extents) {
  layer.require(!layer.saved || without_ones(blob->extents) == without_ones(extents),
                "its blob is " + text_of(blob->extents) + " in the caffemodel, not " + text_of(extents));
  Elements named = *blob->array().elements;
  named.name = name;
  return layer.graph.constant(make_array(blob->type, extents, named));
}

/// Scale and Bias: the operand is the second bottom, or else learned.
Tensor scale_or_bias(Layer& layer, const schema::Scale& p, Function function) {
  const bool learned = layer.input_count() == 1;
  const bool bias = function == F::mul && p.bias_term();
  const std::size_t blob_count = (learned ? 1U : 0U) + (bias ? 1U : 0U);
  Tensors blobs = blob_count > 0 ? layer.blobs(blob_count) : Tensors();

  const Extents& all = layer.x()->extents;
  Extents covered = learned ? Extents() : layer.input(1)->extents;
  const int first = (learned ? p.num_axes() == 0 : covered.empty()) ? 0 : layer.axis(p.axis());
  if (learned) {
    layer.require(p.num_axes() >= -1 && p.num_axes() <= layer.rank() - first, "num_axes reaches past the last axis");
    covered.assign(all.begin() + first, p.num_axes() < 0 ? all.end() : all.begin() + first + p.num_axes());
  }
  if (learned && covered.size() == 1) {
    blobs.insert(blobs.begin(), layer.x());
    return make(Scale{first, {.scale = function == F::mul, .bias = function == F::add || bias}}, blobs, layer.name);
  }

  layer.require(
      first + std::ssize(covered) <= layer.rank() && std::equal(covered.begin(), covered.end(), all.begin() + first),
      "an operand of " + text_of(covered) + " does not match the axes from " + std::to_string(first));
  Extents padded(all.size(), 1);
  std::ranges::copy(covered, padded.begin() + first);
  const Tensor operand = learned ? learned_operand(layer, layer.name + "/operand", blobs.front(), padded)
                                 : reshape(layer.input(1), padded);
  const Tensor y = binary(function, layer.x(), operand, bias ? "" : layer.name);
  return bias ? binary(F::add, y, learned_operand(layer, layer.name + "/bias", blobs.back(), padded), layer.name) : y;
}

Tensor lrn_layer(Layer& layer) {
  const schema::Lrn& p = layer.fields.lrn_param();
  layer.require(p.local_size() % 2 == 1, "Caffe needs an odd local_size");
  const bool within = p.norm_region() == schema::Lrn::WITHIN_CHANNEL;
  const LrnOptions options{.size = p.local_size(),
                           .alpha = p.alpha(),
                           .beta = p.beta(),
                           .bias = within ? 1 : p.k(),
                           .divide_alpha = true,
                           .within_channel = within};
  return make(options, {layer.x()}, layer.name);
}

/// Unlike a layer norm, it adds eps after the square root.
Tensor mean_variance(Layer& layer) {
  const schema::Mvn& p = layer.fields.mvn_param();
  const Positions axes = positions_from(p.across_channels() ? 1 : 2, layer.rank());
  const Tensor centred =
      binary(F::sub, layer.x(), reduce(layer.x(), Reduction::mean, axes), p.normalize_variance() ? "" : layer.name);
  if (!p.normalize_variance()) return centred;
  return binary(F::div, centred, unary(F::sqrt, reduce(power(centred, 2), Reduction::mean, axes)) + p.eps(),
                layer.name);
}

Tensor softmax_layer(Layer& layer) {
  return make(Softmax{layer.axis(layer.fields.softmax_param().axis())}, {layer.x()}, layer.name);
}

}  // namespace

LayerTypes normalisation_layers() {
  const auto scale = [](Layer& layer) { return scale_or_bias(layer, layer.fields.scale_param(), F::mul); };
  const auto bias = [](Layer& layer) { return scale_or_bias(layer, layer.fields.bias_param(), F::add); };
  return {{"BatchNorm", {.expand = batch_norm_layer, .works_in_place = true, .has_blobs = true}},
          {"Bias", {.expand = bias, .most_bottoms = 2, .works_in_place = true, .has_blobs = true}},
          {"LRN", {lrn_layer}},
          {"MVN", {mean_variance}},
          {"Scale", {.expand = scale, .most_bottoms = 2, .works_in_place = true, .has_blobs = true}},
          {"Softmax", {.expand = softmax_layer, .works_in_place = true}}};
}

}  // namespace constshape::tool::caffe
