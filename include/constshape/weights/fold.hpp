#pragma once

// The values that a step's kernel reads, with its batch norms and scales folded in.

#include <constshape/graph/node.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/plan/schedule.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace constshape::detail {

/// y = x * scale + shift
struct Affine {
  double scale = 1;
  double shift = 0;

  Affine after(const Affine& first) const { return {scale * first.scale, scale * first.shift + shift}; }
};

/// What a batch norm or a scale does to one channel.
inline Affine affine_of(const GraphView& graph, const LayerValues& values, std::size_t channel) {
  const double epsilon = values.node->op->epsilon({graph, *values.node});
  const double scale =
      double{values(Role::weight, channel, 1)} / std::sqrt(double{values(Role::variance, channel, 1)} + epsilon);
  return {scale, double{values(Role::bias, channel, 0)} - double{values(Role::mean, channel, 0)} * scale};
}

struct StepWeights {
  std::vector<float> weights;
  std::vector<float> biases;
};

/// Steps with equal keys fold to equal weights, as those of a shared block do.
inline std::vector<double> weights_key(const GraphView& graph, const Step& step) {
  if (!has_weights(graph[step.head]) || !has_float_weights(graph[step.head])) return {static_cast<double>(step.head)};
  std::vector<double> key;
  for (int id = step.folded;; id = graph.input_of(graph[id])) {
    key.insert(key.end(), {static_cast<double>(graph[id].offset), static_cast<double>(graph[id].op->id),
                           double{graph[id].op->epsilon({graph, graph[id]})}});
    if (id == step.head) return key;
  }
}

struct FoldedCounts {
  std::int64_t weights = 0;
  std::int64_t biases = 0;
};

/// A layer that others can be folded into always gets both weights and biases, one bias for each channel.
inline FoldedCounts folded_counts(const GraphView& graph, const Step& step) {
  const Node& head = graph[step.head];
  if (!has_float_weights(head)) return {};
  if (!head.op->takes_affine)
    return {head.parameters + head.statistics - final_biases(head) + literal_count(head), final_biases(head)};
  const std::int64_t channels = head.shape[first_of(head.axes)];
  return {head.op->filters ? count_of(head, Role::weight) : channels, channels};
}

inline StepWeights fold_weights(const GraphView& graph, const Step& step, std::span<const float> all) {
  const Node& head = graph[step.head];
  if (!has_float_weights(head)) return {};
  const auto channels = static_cast<std::size_t>(folded_counts(graph, step).biases);
  StepWeights folded{std::vector<float>(channels, 1), {}};
  if (!is_affine(graph, head)) {
    const float* first = all.data() + head.offset;
    const float* end = first + head.parameters + head.statistics;
    folded = {{first, end - final_biases(head)}, {end - final_biases(head), end}};
  }
  for (int i = 0; i < literal_count(head); ++i) folded.weights.push_back(literal_value(graph, head, i));
  if (!head.op->takes_affine) return folded;
  folded.biases.resize(channels);

  std::vector<Affine> chain(channels);
  for (int id = step.folded; id >= step.head && is_affine(graph, graph[id]); id = graph.input_of(graph[id])) {
    const LayerValues values = values_of(graph[id], all);
    for (std::size_t c = 0; c < channels; ++c) chain[c] = chain[c].after(affine_of(graph, values, c));
  }
  for (std::size_t row = 0; row < folded.weights.size(); row += channels)
    for (std::size_t c = 0; c < channels; ++c)
      folded.weights[row + c] = static_cast<float>(double{folded.weights[row + c]} * chain[c].scale);
  for (std::size_t c = 0; c < channels; ++c)
    folded.biases[c] = static_cast<float>(double{folded.biases[c]} * chain[c].scale + chain[c].shift);
  return folded;
}

}  // namespace constshape::detail
