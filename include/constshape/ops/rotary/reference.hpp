#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/rotary/layer.hpp>

namespace constshape::reference::detail {

inline void rotary(const Call& call, Array& out) {
  const auto o = call.options<RotaryOp::Options>();
  const int last = out.shape.rank() - 1;
  const int table_last = call.in(1).shape.rank() - 1;
  const std::int64_t pairs = call.in(1).shape[table_last];
  const std::int64_t distance = o.neighbours != 0 ? 1 : pairs;
  out.fill([&](const Index& at) {
    const std::int64_t feature = at[last] % (out.shape[last] / o.heads);
    if (feature >= 2 * pairs) return call.in()[at];
    const bool is_first = feature / distance % 2 == 0;
    Index partner = at;
    partner[last] += is_first ? distance : -distance;
    Index angle;
    for (int i = 0; i < table_last; ++i) angle[i] = at[i + last - table_last];
    angle[table_last] = o.neighbours != 0 ? feature / 2 : feature % pairs;
    return call.in()[at] * call.in(1)[angle] + (is_first ? -1 : 1) * call.in()[partner] * call.in(2)[angle];
  });
}

inline std::vector<OtherOptions> other_pairs(const LayerView& layer) {
  const auto o = layer.options<RotaryOp::Options>();
  return {{RotaryOp::Options{o.heads, 1 - o.neighbours},
           o.neighbours != 0 ? ".pairs = Pairs::halves" : ".pairs = Pairs::neighbours"}};
}

inline const Reference rotary_reference{RotaryOp::id, rotary, other_pairs};

}  // namespace constshape::reference::detail
