#pragma once

#include <constshape/ops/attention/layer.hpp>
#include <constshape/ops/common/lowering.hpp>
#include <constshape/primitives/attention.hpp>

namespace constshape::detail {

constexpr Attention attention_geometry(const Site& s) {
  const auto o = s.layer().options<AttentionOp::Options>();
  const int positions = s.node().shape.rank() - 2;
  const int last = positions + 1;
  const auto batch_of = [&](const Strided& x) {
    Attention::Strides made{.offset = x.offset()};
    for (int i = 0; i < positions; ++i) made.space[i] = x.stride_at(i);
    return made;
  };
  const auto in_heads = [&](const Strided& x, int width, bool of_keys) {
    Attention::Strides made = batch_of(x);
    made.feature = x.stride_at(last);
    made.space[Attention::head] = made.feature * width;
    (of_keys ? made.key : made.space[Attention::query]) = x.stride_at(positions);
    return made;
  };

  Attention g;
  g.space = {{1, 1, 1, 1, static_cast<int>(o.heads), s.extent(positions)}};
  for (int i = 0; i < positions; ++i) g.space[i] = s.extent(i);
  g.keys = static_cast<int>(s.second.shape()[positions]);
  g.key_width = static_cast<int>(s.in.shape()[last] / o.heads);
  g.value_width = static_cast<int>(s.extent(last) / o.heads);
  g.group = static_cast<int>(o.heads / o.key_heads);
  g.q = in_heads(s.in, g.key_width, false);
  g.k = in_heads(s.second, g.key_width, true);
  g.v = in_heads(s.third, g.value_width, true);
  g.out = in_heads(s.out, g.value_width, false);
  g.scale = o.scale;
  g.reach = static_cast<int>(o.reach);
  g.zeros_if_masked = o.zeros_if_masked;
  if (s.node().inputs.count == 3) return g;

  const Strided& mask = s.fourth;
  g.mask = o.mask.batch < 0 ? Attention::Strides{.offset = mask.offset()} : batch_of(mask);
  if (o.mask.heads >= 0) g.mask.space[Attention::head] = mask.stride_at(o.mask.heads);
  if (o.mask.queries >= 0) g.mask.space[Attention::query] = mask.stride_at(o.mask.queries);
  g.mask.key = mask.stride_at(mask.shape().rank() - 1);
  g.mask_kind = s.layer().input(3).element == Element::boolean ? Attention::Mask::boolean : Attention::Mask::additive;
  g.masked_score = o.masked_score;
  g.absorbs = AttentionOp::absorbs;
  return g;
}

template <>
struct Lowering<AttentionOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return attention_geometry(S::site);
  }
};

}  // namespace constshape::detail
