#pragma once

#include <constshape/ops/attention/layer.hpp>
#include <constshape/ops/common/reference.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace constshape::reference::detail {

/// One head of one query. `start` is the index of the query's first feature.
class AttentionRow {
 public:
  AttentionRow(const Call& call, const Index& start, std::int64_t head)
      : call_(call), o_(call.options<AttentionOp::Options>()), start_(start), head_(head) {}

  void write(Array& out) const {
    std::vector<double> weights;
    for (std::int64_t key = 0; key < call_.in(1).shape[positions_] && key <= start_[positions_] + o_.reach; ++key)
      weights.push_back(masked(score(key), key));
    const double largest = *std::max_element(weights.begin(), weights.end());
    const auto is_hidden = [](double score) { return std::isinf(score) && score < 0; };
    const bool zeros = o_.zeros_if_masked != 0 && std::all_of(weights.begin(), weights.end(), is_hidden);
    double total = 0;
    for (double& weight : weights) total += weight = zeros ? 0 : std::exp(weight - largest);
    const std::int64_t width = out.shape[features_] / o_.heads;
    for (std::int64_t f = 0; f < width; ++f) {
      double sum = 0;
      for (std::int64_t key = 0; const double weight : weights)
        sum += weight * call_.in(2)[at(key++, key_head() * width + f)];
      out[at(start_[positions_], head_ * width + f)] = zeros ? sum : sum / total;  // 0 times NaN is NaN.
    }
  }

 private:
  std::int64_t key_head() const { return head_ / (o_.heads / o_.key_heads); }

  Index at(std::int64_t position, std::int64_t feature) const {
    Index index = start_;
    index[positions_] = position;
    index[features_] = feature;
    return index;
  }

  double score(std::int64_t key) const {
    const std::int64_t width = call_.in().shape[features_] / o_.heads;
    double sum = 0;
    for (std::int64_t f = 0; f < width; ++f)
      sum += call_.in(0)[at(start_[positions_], head_ * width + f)] * call_.in(1)[at(key, key_head() * width + f)];
    return sum * double{o_.scale};
  }

  double masked(double score, std::int64_t key) const {
    if (call_.node.inputs.count == 3) return score;
    const Array& mask = call_.in(3);
    Index index = start_;
    if (o_.mask.heads >= 0) index[o_.mask.heads] = head_;
    if (o_.mask.queries >= 0) index[o_.mask.queries] = start_[positions_];
    index[mask.shape.rank() - 1] = key;
    if (call_.input(3).element == Element::boolean) return mask[index] != 0 ? score : double{o_.masked_score};
    if (mask[index] <= double{AttentionOp::absorbs}) return mask[index];
    // Networks rely on this: in float, a mask such as -1e9 leaves nothing of the score that it is added to.
    return static_cast<float>(score + mask[index]);
  }

  const Call& call_;
  AttentionOp::Options o_;
  Index start_;
  std::int64_t head_;
  int features_ = call_.node.shape.rank() - 1;
  int positions_ = features_ - 1;
};

inline void attend(const Call& call, Array& out) {
  for_each_index(keep_only(out.shape, ~only(out.shape.rank() - 1)), [&](const Index& start) {
    for (std::int64_t head = 0; head < call.options<AttentionOp::Options>().heads; ++head)
      AttentionRow(call, start, head).write(out);
  });
}

/// The settings that no shape tells.
inline std::vector<OtherOptions> other_attentions(const LayerView& layer) {
  constexpr std::int64_t most_heads = 32;
  const auto given = layer.options<AttentionOp::Options>();
  const int features = layer.node.shape.rank() - 1;
  const std::int64_t width = layer.input_shape()[features];
  const std::int64_t keys = layer.input_shape(1)[features - 1];
  const std::int64_t past = keys - layer.input_shape()[features - 1];
  std::vector<OtherOptions> found;
  const auto add = [&](const std::string& description, const auto& change) {
    auto o = given;
    change(o);
    found.emplace_back(o, description);
  };
  const auto usual_scale = [&](std::int64_t heads) {
    return std::sqrt(static_cast<float>(heads) / static_cast<float>(width));
  };
  add("no .scale", [&](auto& o) { o.scale = usual_scale(o.heads); });
  add(".scale = 1", [](auto& o) { o.scale = 1; });
  add(".causal = false", [&](auto& o) { o.reach = keys - 1; });
  add(past == 0 ? ".causal = true" : ".causal = true and .past = 0", [](auto& o) { o.reach = 0; });
  if (past > 0) add(".causal = true and .past = " + std::to_string(past), [&](auto& o) { o.reach = past; });
  add(given.zeros_if_masked != 0 ? "MaskedRow::nan" : "MaskedRow::zeros", [](auto& o) { o.zeros_if_masked ^= 1; });
  const bool masks_heads = given.mask.heads >= 0 && layer.input_shape(3)[given.mask.heads] > 1;
  for (std::int64_t heads = 1; heads <= most_heads && given.heads == given.key_heads && !masks_heads; ++heads) {
    if (heads == given.heads || width % heads != 0 || layer.node.shape[features] % heads != 0) continue;
    add(".heads = " + std::to_string(heads), [&](auto& o) {
      o.scale *= usual_scale(heads) / usual_scale(o.heads);
      o.heads = o.key_heads = heads;
    });
  }
  return found;
}

inline const Reference attention_reference{AttentionOp::id, attend, other_attentions};

}  // namespace constshape::reference::detail
