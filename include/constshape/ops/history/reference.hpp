#pragma once

#include <constshape/ops/common/loops.hpp>
#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/history/layer.hpp>
#include <constshape/primitives/index_maps.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::reference::detail {

template <class T>
void give_history(const Call& call, Array& out) {
  const auto c = call.options<FrameChoice>();
  const ShapeValue frame = frame_shape(call.node);
  const Strided in_ring(frame, is_channels_first(frame.layout()));
  const int time = call.node.axes != 0 ? first_of(call.node.axes) : max_rank - 1;
  const std::int64_t frames = call.in().shape.size() / frame.size();
  RingHeader& header = *static_cast<RingHeader*>(call.state);
  const std::int64_t oldest = frames < c.kept && std::int64_t{header.oldest} < c.kept ? header.oldest : 0;
  const auto kept = [&](const Index& at, std::int64_t age_order) -> T& {
    std::int64_t offset = (oldest + age_order) % c.kept * frame.size();
    for (int i = 0; i < frame.rank(); ++i) offset += at[i] * in_ring.stride_at(i);
    return reinterpret_cast<T*>(&header + 1)[offset];
  };

  const std::int64_t start = c.pads != 0 ? larger(0, std::int64_t{c.clip_start} + c.kept - header.age) : 0;
  const double padding = call.in_int8 ? PadRecord{call.record}.element() : double{c.value};
  out.fill([&](Index at) {
    const std::int64_t given = call.node.axes != 0 ? at[time] : 0;
    const std::int64_t wanted = c.first + given / c.run_length * c.spacing + given % c.run_length;
    const int in_clip = padded_source(c.mode, static_cast<int>(wanted - start), max_engine_elements);
    if (in_clip < 0 || start + in_clip >= c.kept + frames) return padding;
    if (start + in_clip < c.kept) return static_cast<double>(kept(at, start + in_clip));
    if (call.node.axes != 0) at[time] = start + in_clip - c.kept;
    return call.in()[at];
  });

  const std::int64_t stale = larger(0, frames - c.kept);
  for_each_index(call.in().shape, [&](const Index& at) {
    if (const std::int64_t place = call.node.axes != 0 ? at[time] : 0; place >= stale)
      kept(at, place - stale) = static_cast<T>(call.in()[at]);
  });
  if (frames < c.kept) header.oldest = static_cast<std::uint32_t>((oldest + frames) % c.kept);
  if (start > 0) header.age += static_cast<std::uint32_t>(frames);
}

inline void history(const Call& call, Array& out) {
  with_element_type(call.node.element, [&]<class T>(T /*zero*/) { give_history<T>(call, out); });
}

inline const Reference history_reference{HistoryOp::id, history};

}  // namespace constshape::reference::detail
