#pragma once

// Single changes that might remove a fault: the input in the other layout, or one layer declared otherwise.

#include <constshape/graph/overrides.hpp>
#include <constshape/hints/rewrites.hpp>
#include <constshape/hints/trial.hpp>

#include <cstdint>

namespace constshape::detail {

/// A search that tries a short list of changes, and stops at the first that helps.
struct Suspects {
  static constexpr int capacity = 12;

  struct Suspect {
    Overrides change{};
    int must_pass = -1;        ///< It helps if the trace gets past this node. With -1, the network must be valid.
    bool at_any_size = false;  ///< The change is more than rounding explains, and the same for every input.
  };

  int budget = 0;
  int count = 0;
  int current = 0;
  bool found = false;
  bool cures = false;  ///< No later fault remains.
  Suspect items[capacity]{};

  constexpr void add(const Suspect& suspect) {
    if (count < capacity) items[count++] = suspect;
  }

  constexpr bool done() const { return found || budget <= 0 || current == count; }
  constexpr void give_up() { budget = 0; }
  constexpr Overrides next() const { return items[current].change; }

  /// Whether the cause is known, and no other input is likely to work.
  constexpr bool rule_out_size() const { return cures && items[current].at_any_size; }

  constexpr void observe(const Outcome& outcome) {
    budget -= outcome.cost;
    cures = outcome.valid();
    found = cures || (items[current].must_pass >= 0 && outcome.reached > items[current].must_pass);
    if (!found) ++current;
  }
};

/// An image that would have few channels in the other layout, and has many in this one, may be declared wrongly.
constexpr void suspect_layout(Suspects& suspects, const ShapeValue& input, const Outcome& outcome) {
  constexpr std::int64_t few = 4;
  constexpr std::int64_t many = 16;
  const Layout images[] = {Layout::ncw, Layout::nwc, Layout::nchw, Layout::nhwc, Layout::ncdhw, Layout::ndhwc};
  for (const Layout other : images)
    if (is_image(input.layout()) && facts(other).rank == input.rank() && input[facts(other).channel] <= few &&
        input.extent(Axis::C) >= many)
      suspects.add({{.inputs = size_of(input), .input_layout = other}, outcome.reached});
}

constexpr bool is_strided(const Node& node) {
  return node.windows[0].stride > 1 || node.windows[1].stride > 1 || node.windows[2].stride > 1;
}

/// Adds each rewrite of the layer that `wanted` accepts. Another policy for a transposed convolution would make up for
/// many a row that a pool dropped, so it is offered only as a cure.
constexpr void suspect_layer(Suspects& suspects, const GraphView& graph, int id, int must_pass, const auto& wanted) {
  const List<Rewrite> rewrites = rewrites_of(graph, graph[id]);
  for (const Rewrite& rewrite : rewrites) {
    const bool doubtful = is_transposed(graph[id]) && rewrite.policy != graph[id].policy;
    if (!wanted(rewrite)) continue;
    bool far = false;
    for (int i = 0; i < max_spatial_rank; ++i) {
      const std::int64_t change = rewrite.size.along[i] - graph[id].shape.extent(size_axes[i]);
      far = far || change > 1 || change < -1;
    }
    suspects.add(
        {{.layer = id, .output_size = rewrite.size}, doubtful ? -1 : must_pass, far && !is_strided(graph[id])});
  }
}

/// Where the extents `a` and `b` met: the last few layers that give one, and could give the other.
constexpr void suspect_branches(Suspects& suspects, const GraphView& graph, int axis, std::int64_t a, std::int64_t b) {
  int layers = 8;
  for (int id = graph.size() - 1; id >= 0 && layers > 0 && suspects.count < 4; --id) {
    if (!is_windowed(graph[id])) continue;
    const std::int64_t extent = graph[id].shape.extent(size_axes[axis]);
    if (extent != a && extent != b) continue;
    --layers;
    suspect_layer(suspects, graph, id, graph.size(),
                  [&](const Rewrite& rewrite) { return rewrite.size.along[axis] == a + b - extent; });
  }
}

/// The pools whose size depends on which way they round.
constexpr void suspect_rounding(Suspects& suspects, const GraphView& graph) {
  int layers = Suspects::capacity;
  for (int id = 0; id < graph.size() && layers > 0; ++id) {
    if (!is_pool(graph[id]) || !is_strided(graph[id])) continue;
    --layers;
    suspect_layer(suspects, graph, id, -1, [](const Rewrite& rewrite) { return rewrite.only_rounds; });
  }
}

}  // namespace constshape::detail
