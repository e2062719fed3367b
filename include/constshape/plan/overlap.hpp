#pragma once

// How far a step's output may lie over an input that dies with it. A kernel that walks its output in memory order has
// finished with the start of its input by the time it writes there, if the output starts a little lower. Walking
// backwards does the same for an output that ends a little higher.
//
// A windowed kernel must read one pixel's window before it writes the next pixel, and its residual before it writes the
// one after that. Any other goes element by element.

#include <constshape/graph/list.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/plan/schedule.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::detail {

/// That of the widest element.
inline constexpr std::int64_t tight_alignment = 4;

constexpr std::int64_t tightly_aligned(std::int64_t bytes) { return (bytes + tight_alignment - 1) & -tight_alignment; }

/// A block may start `below` bytes or more under the start of its donor, or `above` bytes or more over it.
struct Overlap {
  int donor = -1;  ///< A block, or -1.
  std::int64_t below = 0;
  std::int64_t above = 0;
};

/// A schedule, whether it was made at compile time or at run time.
struct Timetable {
  const Step* steps;
  int step_count;
  const Storage* storage;
  const Lifetime* blocks;
  int block_count;
};

constexpr Timetable timetable(const Schedule& schedule) {
  return {schedule.steps.begin(), schedule.steps.size(), schedule.storage.begin(), schedule.blocks.begin(),
          schedule.blocks.size()};
}

/// Adds up, an axis at a time from the innermost, how far the writes get ahead of the reads.
class Lead {
 public:
  constexpr Lead(const Node& in, const Node& out)
      : in_(elements[static_cast<int>(in.element)].bytes),
        out_(elements[static_cast<int>(out.element)].bytes),
        forwards_(out_),
        backwards_(out_) {}

  /// An axis along which any output may read any input, in any order.
  constexpr void add_whole(std::int64_t inputs, std::int64_t outputs) {
    in_ *= inputs;
    forwards_ = backwards_ = out_ *= outputs;
  }

  /// An axis along which output `o` reads `span` inputs from `o * stride - pad`.
  constexpr void add(std::int64_t inputs, std::int64_t outputs, std::int64_t span, std::int64_t stride,
                     std::int64_t pad) {
    forwards_ += furthest(inputs - 1, outputs - 1, stride, pad);
    backwards_ += furthest(inputs - 1, outputs - 1, stride, (outputs - 1) * stride + span - pad - inputs);
    in_ *= inputs;
    out_ *= outputs;
  }

  constexpr Overlap over(int donor) const {
    return {donor, tightly_aligned(smaller(larger(forwards_, 1), out_)),
            tightly_aligned(smaller(backwards_ + in_ - out_, in_))};
  }

 private:
  /// The lead is linear in the output but where its window leaves the padding, so it is largest there or at an end.
  constexpr std::int64_t furthest(std::int64_t last_in, std::int64_t last_out, std::int64_t stride,
                                  std::int64_t pad) const {
    const auto lead = [&](std::int64_t wanted) {
      const std::int64_t o = wanted < last_out ? wanted : last_out;
      return o * out_ - (o * stride < pad ? 0 : (o * stride - pad < last_in ? o * stride - pad : last_in)) * in_;
    };
    const std::int64_t padded = pad < 0 ? 0 : pad / stride;
    return larger(larger(lead(padded), lead(padded + 1)), lead(last_out));
  }

  std::int64_t in_;  ///< The bytes of the axes so far.
  std::int64_t out_;
  std::int64_t forwards_;
  std::int64_t backwards_;
};

class OverlapFinder {
 public:
  constexpr OverlapFinder(const GraphView& graph, const Storage* storage, const Lifetime* blocks)
      : graph_(graph), storage_(storage), blocks_(blocks) {}

  /// For the block that step `s` starts.
  constexpr Overlap find(const Step& step, int s) const {
    const Node& head = graph_.nodes[step.head];
    if (head.inputs.count == 0) return {};
    const int id = graph_.edges[head.inputs.first];
    const int donor = storage_[id].block;
    if (donor < graph_.totals.inputs && blocks_[storage_[step.result].block].feedback == Feedback::apart) return {};
    // A residual that is the input under another shape is not read in step with it.
    if (donor < 0 || blocks_[donor].last != s ||
        (step.residual >= 0 && step.residual != id && storage_[step.residual].block == donor))
      return {};
    if (head.op->walk == Walk::by_pixel) {
      const Overlap overlap = is_windowed(head) ? windowed(head, id, step.result) : dense(id, step.result);
      return step.residual == id ? with_room_for_residual(overlap, head) : overlap;
    }
    return head.op->walk == Walk::by_element && storage_[id].reordered == storage_[step.result].reordered
               ? moved(head, id)
               : Overlap{};
  }

 private:
  constexpr bool is_by_pixel(int id) const {
    const ShapeValue& shape = graph_.nodes[id].shape;
    return storage_[id].reordered || !is_channels_first(shape.layout()) || shape[1] == 1;
  }

  static constexpr Overlap with_room_for_residual(const Overlap& overlap, const Node& head) {
    const std::int64_t pixel = head.shape[first_of(head.axes)] * facts(head.element).bytes;
    const std::int64_t least = tightly_aligned(smaller(2 * pixel, bytes_of(head)));
    return {overlap.donor, larger(overlap.below, least), larger(overlap.above, least)};
  }

  constexpr Overlap windowed(const Node& head, int id, int result) const {
    if (!is_by_pixel(id) || !is_by_pixel(result)) return {};
    const ShapeValue& in = graph_.nodes[id].shape;
    const LayoutFacts& layout = facts(in.layout());
    Lead lead(graph_.nodes[id], head);
    lead.add_whole(in[layout.channel], head.shape[layout.channel]);
    for (int i = layout.spatial_rank - 1; i >= 0; --i)
      lead.add(in[layout.first_spatial + i], head.shape[layout.first_spatial + i],
               std::int64_t{head.windows[i].kernel - 1} * head.windows[i].dilation + 1, head.windows[i].stride,
               head.windows[i].pad_before);
    if (in[0] > 1) lead.add(in[0], in[0], 1, 1, 0);
    return lead.over(storage_[id].block);
  }

  constexpr Overlap dense(int id, int result) const {
    const Node& in = graph_.nodes[id];
    const Node& out = graph_.nodes[result];
    if (!is_by_pixel(id) || !is_by_pixel(result)) return {};
    const int along = is_image(in.shape.layout()) ? facts(in.shape.layout()).channel : in.shape.rank() - 1;
    const std::int64_t rows = in.shape.size() / in.shape[along];
    Lead lead(in, out);
    lead.add_whole(in.shape[along], out.shape[along]);
    lead.add(rows, rows, 1, 1, 0);
    return lead.over(storage_[id].block);
  }

  static constexpr bool is_char(const Node& node) {
    return node.element == Element::int8 || node.element == Element::uint8;
  }

  /// The first of several parts is like a pad after it.
  constexpr Overlap moved(const Node& head, int id) const {
    const Node& in = graph_.nodes[id];
    // A compiler may reorder the reads and writes of two types, unless one is a character type.
    if (head.element != in.element && !is_char(head) && !is_char(in)) return {};
    Lead lead(in, head);
    const auto add = [&](int i) {
      const AxisMap map = map_axis(graph_, head, i);
      if (map.advance < 0 || map.border == PadMode::reflect || map.border == PadMode::symmetric) return false;
      lead.add(in.shape[i], head.shape[i], 1, map.advance, -map.first);
      return true;
    };
    bool in_order = !storage_[id].reordered || add(1);
    for (int i = in.shape.rank() - 1; i >= 0; --i)
      in_order = in_order && ((i == 1 && storage_[id].reordered) || add(i));
    return in_order ? lead.over(storage_[id].block) : Overlap{};
  }

  GraphView graph_;
  const Storage* storage_;
  const Lifetime* blocks_;
};

/// For each block.
constexpr List<Overlap> find_overlaps(const GraphView& graph, const Timetable& table) {
  const OverlapFinder finder(graph, table.storage, table.blocks);
  List<Overlap> list(table.block_count, {});
  Overlap* overlaps = list.begin();
  for (int b = graph.totals.inputs; b < table.block_count; ++b)
    overlaps[b] = finder.find(table.steps[table.blocks[b].first], table.blocks[b].first);
  return list;
}

}  // namespace constshape::detail
