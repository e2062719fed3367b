#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/indexing/layer.hpp>
#include <constshape/primitives/indexing.hpp>

#include <limits>

namespace constshape::reference::detail {

/// The entry that each index stands for, or -1. It reports the first that is out of range.
inline Array entries_of(const Call& call, const Array& indices) {
  const auto o = call.options<LookupOptions>();
  Array entries = indices;
  for (int position = 0; double& entry : entries.values) {
    const auto index = static_cast<int>(entry);
    if (entry < 0 && o.from_end != 0) entry += static_cast<double>(o.entries);
    if (entry < 0 || entry >= static_cast<double>(o.entries)) entry = -1;
    if (entry < 0 && call.node.op->checks_indices && call.bad_index->layer == 0)
      *call.bad_index = {call.id, position, index, {static_cast<int>(o.entries), static_cast<int>(o.from_end)}};
    ++position;
  }
  return entries;
}

inline double no_entry(const Call& call) {
  const bool marked = call.node.op->checks_indices && call.node.element == Element::float32;
  return marked ? std::numeric_limits<double>::quiet_NaN() : 0;
}

inline void gather_entries(const Call& call, Array& out) {
  const Array entries = entries_of(call, call.in(1));
  const int along = first_of(call.node.axes);
  const int rank = entries.shape.rank();
  out.fill([&](const Index& at) {
    Index which;
    for (int i = 0; i < rank; ++i) which[i] = at[along + i];
    Index from = at;
    from[along] = static_cast<std::int64_t>(entries[which]);
    for (int i = along + 1; i < call.in().shape.rank(); ++i) from[i] = at[i + rank - 1];
    return from[along] < 0 ? no_entry(call) : call.in()[from];
  });
}

/// Fills the layer's last axis with `value(entry, feature)`.
template <class Value>
void fill_features(const Call& call, Array& out, const Value& value) {
  const Array entries = entries_of(call, call.in());
  out.fill([&](const Index& at) {
    const auto entry = static_cast<std::int64_t>(entries[at]);
    return entry < 0 ? no_entry(call) : double{value(entry, at[entries.shape.rank()])};
  });
}

inline void embedding(const Call& call, Array& out) {
  const float* table = call.values.find(Role::weight);
  const std::int64_t features = out.shape[out.shape.rank() - 1];
  fill_features(call, out, [&](std::int64_t entry, std::int64_t feature) { return table[entry * features + feature]; });
}

inline void one_hot(const Call& call, Array& out) {
  fill_features(call, out, [](std::int64_t entry, std::int64_t feature) { return entry == feature ? 1.0 : 0.0; });
}

inline void positions(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return static_cast<double>(at[first_of(call.node.axes)]); });
}

inline const Reference gather_reference{GatherOp::id, gather_entries};
inline const Reference embedding_reference{EmbeddingOp::id, embedding};
inline const Reference one_hot_reference{OneHotOp::id, one_hot};
inline const Reference checked_one_hot_reference{CheckedOneHotOp::id, one_hot};
inline const Reference positions_reference{PositionsOp::id, positions};

}  // namespace constshape::reference::detail
