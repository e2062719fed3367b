#pragma once

// Places a traced layer's windows again, under another policy or with other pads.

#include <constshape/graph/node.hpp>
#include <constshape/padding/policies.hpp>
#include <constshape/padding/slide.hpp>

#include <cstdint>

namespace constshape::detail {

/// No framework rounds a convolution up, so no hint should.
constexpr bool frameworks_offer(const AnyPolicy& policy, WindowOp op) {
  return op == WindowOp::pool || (policy.name != CaffeUp::name && policy.name != TorchUp::name);
}

/// As a user gives them, outermost axis first.
struct GivenPads {
  std::int64_t before[max_spatial_rank]{};
  std::int64_t after[max_spatial_rank]{};
  std::int64_t output_padding[max_spatial_rank]{unset, unset, unset};
};

/// Sets the node's windows and shape. False if that leaves no output.
constexpr bool place_again(Node& node, const ShapeValue& in, const AnyPolicy& policy, const GivenPads& pads) {
  const LayoutFacts& layout = facts(in.layout());
  bool padded = false;
  for (int i = 0; i < layout.spatial_rank; ++i) padded = padded || pads.before[i] + pads.after[i] > 0;
  for (int i = 0; i < layout.spatial_rank; ++i) {
    PlacedWindow& w = node.windows[i];
    const Placed placed = place(policy, node.window_op,
                                {in[layout.first_spatial + i], w.kernel, w.stride, w.dilation, pads.before[i],
                                 pads.after[i], padded, pads.output_padding[i]});
    if (placed.fault != FaultKind::none) return false;
    w = placed.window;
    node.shape[layout.first_spatial + i] = placed.output;
  }
  return true;
}

}  // namespace constshape::detail
