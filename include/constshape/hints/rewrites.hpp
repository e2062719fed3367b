#pragma once

// The other sizes that a windowed layer could give, each by the likeliest change to its declaration.

#include <constshape/graph/list.hpp>
#include <constshape/graph/overrides.hpp>
#include <constshape/graph/placing.hpp>

#include <cstdint>
#include <string_view>

namespace constshape::detail {

struct Rewrite {
  std::string_view policy;
  GivenPads pads;
  Size size;
  bool only_rounds = false;  ///< It keeps the given pads, and a policy that takes them or one that does not.
};

/// False for a user's own policy.
constexpr bool takes_pads(const Node& node) {
  for (const AnyPolicy& policy : built_in_policies)
    if (policy.name == node.policy) return policy.takes_pads;
  return false;
}

constexpr bool same_framework(std::string_view a, std::string_view b) {
  const std::string_view frameworks[] = {"Tf", "Caffe", "Torch", "Onnx"};
  for (const std::string_view framework : frameworks)
    if (a.starts_with(framework)) return b.starts_with(framework);
  return false;
}

constexpr GivenPads given_pads_of(const GraphView& graph, const Node& node) {
  const LayoutFacts& layout = facts(node.shape.layout());
  GivenPads pads;
  for (int i = 0; i < layout.spatial_rank && takes_pads(node); ++i) {
    const PlacedWindow& w = node.windows[i];
    pads.before[i] = w.pad_before;
    pads.after[i] = w.pad_after;
    if (!is_transposed(node)) continue;
    const Window window{graph.input_shape(node)[layout.first_spatial + i], w.kernel, w.stride, w.dilation};
    pads.output_padding[i] = node.shape[layout.first_spatial + i] + w.pad_before + w.pad_after - window.full();
  }
  return pads;
}

/// The even pads with which a layer keeps its size, but for its stride.
constexpr GivenPads usual_pads(const Node& node) {
  GivenPads pads;
  for (int i = 0; i < facts(node.shape.layout()).spatial_rank; ++i) {
    const PlacedWindow& w = node.windows[i];
    const std::int64_t reach = std::int64_t{w.kernel - 1} * w.dilation;
    const std::int64_t excess = reach + 1 - w.stride;
    const bool transposed = is_transposed(node);
    pads.before[i] = pads.after[i] = transposed ? larger(0, divide_up(excess, 2)) : reach / 2;
    if (transposed) pads.output_padding[i] = 2 * pads.before[i] - excess;
  }
  return pads;
}

/// Changes within the layer's own framework come first. TfSame would often give the size of a forgotten pad too, but
/// other values.
constexpr List<Rewrite> rewrites_of(const GraphView& graph, const Node& node) {
  List<Rewrite> found;
  const bool has_pads = takes_pads(node);
  const auto consider = [&](const AnyPolicy& policy, const GivenPads& pads, bool only_rounds) {
    Node changed = node;
    if (!frameworks_offer(policy, node.window_op) || !place_again(changed, graph.input_shape(node), policy, pads))
      return;
    const Size size = size_of(changed.shape);
    for (Rewrite& earlier : found) {
      if (earlier.size != size) continue;
      earlier.only_rounds = earlier.only_rounds || only_rounds;
      return;
    }
    if (size != size_of(node.shape)) found.push_back({policy.name, pads, size, only_rounds});
  };
  const GivenPads given = given_pads_of(graph, node);
  const auto consider_policies = [&](const auto& chosen) {
    for (const AnyPolicy& policy : built_in_policies)
      if (policy.name != node.policy && chosen(policy))
        consider(policy, policy.takes_pads ? given : GivenPads{}, policy.takes_pads == has_pads);
  };
  consider_policies([&](const AnyPolicy& policy) { return same_framework(policy.name, node.policy); });
  for (const AnyPolicy& policy : built_in_policies) {
    if (policy.name != node.policy || !has_pads) continue;
    consider(policy, usual_pads(node), false);
    consider(policy, {}, false);
  }
  consider_policies([&](const AnyPolicy& policy) { return policy.takes_pads == has_pads; });
  consider_policies([&](const AnyPolicy& policy) { return policy.takes_pads != has_pads; });
  return found;
}

}  // namespace constshape::detail
