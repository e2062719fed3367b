#pragma once

// What a layer might have been in the source framework: the same layer with one of the settings on which
// frameworks disagree changed.

#include <constshape/graph/node.hpp>
#include <constshape/graph/placing.hpp>
#include <constshape/ops/common/reference.hpp>
#include <constshape/padding/policies.hpp>
#include <constshape/padding/slide.hpp>
#include <constshape/weights/source.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::detail {

struct Variation {
  Node node;
  std::string description;
  std::vector<int> options{};  ///< If they are not the layer's own.
};

/// Whether the node's policy is one of the source framework's own.
inline bool is_native(const Node& node, Source source) {
  const std::string_view policy = node.policy;
  if (source == Source::keras) return policy.starts_with("Tf") || policy == Causal::name;
  if (source == Source::caffe) return policy.starts_with("Caffe");
  return policy.starts_with("Torch") || (source == Source::onnx && policy.starts_with("Onnx"));
}

/// None, those that the layer has now, and about half of the window.
inline std::vector<std::vector<std::int64_t>> likely_pads(const Node& node) {
  std::vector<std::vector<std::int64_t>> choices(5);
  for (int i = 0; i < facts(node.shape.layout()).spatial_rank; ++i) {
    const PlacedWindow& w = node.windows[i];
    const int reach = (w.kernel - 1) * w.dilation;
    auto choice = choices.begin();
    for (const int pad : {0, w.pad_before, w.pad_after, reach / 2, (reach + 1) / 2}) (choice++)->push_back(pad);
  }
  std::sort(choices.begin(), choices.end());
  choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
  return choices;
}

inline void add_divisors(std::vector<Variation>& found, Variation variation, const AnyPolicy& policy) {
  Node& node = variation.node;
  const bool padded = std::any_of(std::begin(node.windows), std::end(node.windows),
                                  [](const PlacedWindow& w) { return w.pad_before + w.pad_after > 0; });
  const bool asks = node.pooling.average && policy.divisor == Divisor::as_told && padded;
  node.pooling.empty_max = policy.empty_max;
  node.pooling.nan_wins = policy.nan_wins;
  for (const bool counts : {false, true}) {
    node.pooling.counts_pad = counts_pad(policy, counts);
    if (asks)
      found.push_back({node, variation.description +
                                 (counts ? " and .count_include_pad = true" : " and .count_include_pad = false")});
  }
  if (!asks) found.push_back(variation);
}

inline std::vector<Variation> other_policies(const Node& node, const ShapeValue& in) {
  std::vector<Variation> found;
  for (const AnyPolicy& policy : built_in_policies) {
    if (!frameworks_offer(policy, node.window_op)) continue;
    for (const std::vector<std::int64_t>& pads : likely_pads(node)) {
      Variation variation{node, std::string(policy.name)};
      variation.node.policy = policy.name;
      GivenPads given;
      std::copy(pads.begin(), pads.end(), given.before);
      std::copy(pads.begin(), pads.end(), given.after);
      if (!place_again(variation.node, in, policy, given)) continue;
      const bool uniform = std::count(pads.begin(), pads.end(), pads[0]) == std::ssize(pads);
      std::string list = std::to_string(pads[0]);
      for (std::size_t i = 1; !uniform && i < pads.size(); ++i) list += ", " + std::to_string(pads[i]);
      if (list != "0") variation.description += " with .pad = " + (uniform ? list : "{" + list + "}");
      add_divisors(found, variation, policy);
    }
  }
  return found;
}

inline std::vector<Variation> variations(const GraphView& graph, const Node& node) {
  if (is_windowed(node)) return other_policies(node, graph.input_shape(node));
  std::vector<Variation> found;
  if (const auto* entry = reference::detail::Reference::of(node); entry != nullptr && entry->other_options != nullptr)
    for (const auto& other : entry->other_options({graph, node}))
      found.push_back({node, other.description, other.words});
  return found;
}

}  // namespace constshape::detail
