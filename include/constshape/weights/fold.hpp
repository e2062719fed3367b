#pragma once

// The values that a step's kernel reads, with its batch norms and scales folded in.

#include <constshape/graph/node.hpp>
#include <constshape/plan/schedule.hpp>
#include <constshape/weights/parameters.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace constshape::detail {

/// A layer's tensors, indexed by Role. Those that it lacks are null.
struct LayerValues {
  const float* tensors[4]{};

  float operator()(Role role, std::size_t index, float otherwise) const {
    const float* tensor = tensors[static_cast<int>(role)];
    return tensor == nullptr ? otherwise : tensor[index];
  }
};

inline LayerValues values_of(const Node& node, std::span<const float> weights) {
  LayerValues values;
  for (const Role role : roles)
    if (count_of(node, role) > 0 && node.element != Element::int8)
      values.tensors[static_cast<int>(role)] = weights.data() + offset_of(node, role);
  return values;
}

/// y = x * scale + shift
struct Affine {
  double scale = 1;
  double shift = 0;

  Affine after(const Affine& first) const { return {scale * first.scale, scale * first.shift + shift}; }
};

/// What a batch norm or a scale does to one channel.
inline Affine affine_of(const Node& node, const LayerValues& values, std::size_t channel) {
  double scale = values(Role::weight, channel, 1);
  if (node.op == Op::batch_norm) scale /= std::sqrt(double{values(Role::variance, channel, 1)} + double{node.value});
  return {scale, double{values(Role::bias, channel, 0)} - double{values(Role::mean, channel, 0)} * scale};
}

struct StepWeights {
  std::vector<float> weights;
  std::vector<float> biases;
};

/// Steps with equal keys fold to equal weights, as those of a shared block do.
inline std::vector<double> weights_key(const GraphView& graph, const Step& step) {
  if (graph[step.head].weights == 0 || graph[step.head].element == Element::int8)
    return {static_cast<double>(step.head)};
  std::vector<double> key;
  for (int id = step.folded;; id = graph.input_of(graph[id])) {
    key.insert(key.end(),
               {static_cast<double>(graph[id].offset), static_cast<double>(graph[id].op), double{graph[id].value}});
    if (id == step.head) return key;
  }
}

struct FoldedCounts {
  std::int64_t weights = 0;
  std::int64_t biases = 0;
};

/// A convolution, a batch norm or a scale always gets both weights and biases, one bias for each channel.
inline FoldedCounts folded_counts(const GraphView& graph, const Step& step) {
  const Node& head = graph[step.head];
  if (head.element == Element::int8) return {};
  if (!is_convolution(head.op) && !is_affine(head.op))
    return {count_of(head, Role::weight) + (head.op == Op::constant ? head.reals.count : 0),
            count_of(head, Role::bias)};
  const std::int64_t channels = head.shape[first_of(head.axes)];
  return {is_affine(head.op) ? channels : count_of(head, Role::weight), channels};
}

inline StepWeights fold_weights(const GraphView& graph, const Step& step, std::span<const float> all) {
  const Node& head = graph[step.head];
  if (head.element == Element::int8) return {};
  const auto tensor = [&](Role role) {
    const auto values =
        all.subspan(static_cast<std::size_t>(offset_of(head, role)), static_cast<std::size_t>(count_of(head, role)));
    return std::vector<float>(values.begin(), values.end());
  };
  StepWeights folded{tensor(Role::weight), tensor(Role::bias)};
  for (int i = 0; head.op == Op::constant && i < head.reals.count; ++i) folded.weights.push_back(graph.real(head, i));
  if (!is_convolution(head.op) && !is_affine(head.op)) return folded;

  const auto channels = static_cast<std::size_t>(folded_counts(graph, step).biases);
  if (is_affine(head.op)) folded = {std::vector<float>(channels, 1), {}};
  folded.biases.resize(channels);
  std::vector<Affine> chain(channels);
  for (int id = step.folded; id >= step.head && is_affine(graph[id].op); id = graph.input_of(graph[id])) {
    const LayerValues values = values_of(graph[id], all);
    for (std::size_t c = 0; c < channels; ++c) chain[c] = chain[c].after(affine_of(graph[id], values, c));
  }
  for (std::size_t row = 0; row < folded.weights.size(); row += channels)
    for (std::size_t c = 0; c < channels; ++c)
      folded.weights[row + c] = static_cast<float>(double{folded.weights[row + c]} * chain[c].scale);
  for (std::size_t c = 0; c < channels; ++c)
    folded.biases[c] = static_cast<float>(double{folded.biases[c]} * chain[c].scale + chain[c].shift);
  return folded;
}

}  // namespace constshape::detail
