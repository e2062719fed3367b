#pragma once

// Int8 weights that keep a deep network's tensors spread over their range, and that reach each path of a rescaling.

#include <constshape/weights/stored.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/random_graph.hpp"

namespace test {

class FilterWeights {
 public:
  /// `typical` weights are as a converter makes them: no multiplier is extreme, and a ReLU's zero point is -128.
  FilterWeights(cs::detail::StoredWeights& weights, std::uint32_t seed, bool typical)
      : graph_(weights.graph()), weights_(weights), dice_(seed), typical_(typical) {}

  void make() {
    for (int id = 0; id < graph_.size(); ++id) {
      if (has_own_quantization(graph_, graph_[id])) weights_.set_quantization(id, {output_scale(id), zero_point(id)});
      if (int8_kind(graph_, graph_[id]) == cs::detail::Int8Kind::convolution) make_filters(id);
    }
  }

 private:
  float near_one() { return static_cast<float>(dice_.between(700, 1400)) / 1000; }
  float input_scale(int id, int index = 0) const {
    return weights_.quantization(graph_.input_of(graph_[id], index)).scale;
  }

  float output_scale(int id) {
    using Form = cs::detail::Int8Kind;
    switch (int8_kind(graph_, graph_[id])) {
      case Form::add: return std::fmax(input_scale(id, 0), input_scale(id, 1)) * near_one() * (typical_ ? 1.0F : 1.4F);
      case Form::mul: return input_scale(id, 0) * input_scale(id, 1) * 200 * near_one();
      case Form::sum: return input_scale(id) * near_one() / 2;
      case Form::quantize: return near_one() / 128;
      default: return near_one() / 32;
    }
  }

  std::int32_t zero_point(int id) {
    const bool rectified =
        id + 1 < graph_.size() && fusion_of(graph_, graph_[id + 1]).activation.kind == cs::detail::ActivationKind::relu;
    return rectified && (typical_ || dice_.one_in(2)) ? INT8_MIN : static_cast<std::int32_t>(dice_.between(-40, 40));
  }

  void make_filters(int id) {
    const std::span kernel = weights_.tensor<std::int8_t>(id, cs::Role::weight);
    const std::span scales = weights_.tensor<float>(id, cs::Role::weight_scale);
    const std::span biases = weights_.tensor<std::int32_t>(id, cs::Role::bias);
    const std::size_t depth = kernel.size() / scales.size();
    const float unit = weights_.quantization(id).scale / input_scale(id);
    for (std::size_t f = 0; f < scales.size(); ++f) {
      // A filter of one small weight needs a multiplier of about 1, which takes a left shift or none.
      const bool faint = !typical_ && dice_.one_in(6);
      for (std::size_t i = 0; i < depth; ++i)
        kernel[int8_form(graph_, graph_[id]).depthwise ? i * scales.size() + f : f * depth + i] =
            static_cast<std::int8_t>(faint ? (i == depth / 2 ? 1 : 0) : dice_.between(INT8_MIN, INT8_MAX));
      const float spread = faint ? 1 : 74 * std::sqrt(static_cast<float>(depth));
      scales[f] = unit * near_one() / spread * (!typical_ && dice_.one_in(40) ? 1e-12F : 1);
      if (!biases.empty()) biases[f] = static_cast<std::int32_t>(spread * static_cast<float>(dice_.between(-20, 20)));
    }
  }

  cs::detail::GraphView graph_;
  cs::detail::StoredWeights& weights_;
  Dice dice_;
  bool typical_;
};

}  // namespace test
