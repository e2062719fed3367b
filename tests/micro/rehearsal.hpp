#pragma once

// Plays a plan through, read by read and write by write. It works from the layers' definitions, and knows nothing of
// the planner's lifetimes or leads.

#include <constshape/constshape.hpp>

#include <array>
#include <cstdint>
#include <set>

#include "support/fed_back.hpp"

namespace test {

using namespace constshape::detail;

class Rehearsal {
 public:
  int overlapping_steps[2]{};  ///< Forwards and backwards.

  explicit Rehearsal(const PlanView& plan) : plan_(plan), graph_(plan.graph) {}

  bool succeeds() {
    for (int id = 0; id < graph_.totals.inputs; ++id)
      if (!write(id)) return false;
    for (int s = 0; s < plan_.step_count; ++s)
      if (!succeeds(plan_.steps[s])) return false;
    for (int i = 0; i < graph_.totals.outputs.count; ++i)
      if (!is_intact(graph_.output(i)) || !can_be_fed_back(plan_, graph_.output(i))) return false;
    return true;
  }

 private:
  using Index = std::array<std::int64_t, constshape::max_rank>;

  struct Range {
    std::int64_t low;
    std::int64_t high;

    bool meets(const Range& other) const { return low < other.high && other.low < high; }
  };

  Range range(int id) const { return {plan_.offset_of(id), plan_.offset_of(id) + bytes_of(graph_[id])}; }

  bool is_intact(int id) const {
    while (is<ReshapeOp>(graph_[id])) id = graph_.input_of(graph_[id]);
    return intact_.contains(id);
  }

  bool write(int id) {
    std::erase_if(intact_, [&](int other) { return range(other).meets(range(id)); });
    intact_.insert(id);
    return range(id).low >= 0 && range(id).low % 4 == 0 && range(id).high <= plan_.arena_bytes;
  }

  bool succeeds(const Step& step) {
    if (step.part > 0 && !is_intact(step.result)) return false;
    for (int i = 0; i < operand_count(graph_, step); ++i) {
      const int id = operand(graph_, step, i);
      if (!is_intact(id) || (range(id).meets(range(step.result)) && !reads_in_time(step, i))) return false;
    }
    return write(step.result);
  }

  /// The positions of a tensor's axes, from the innermost in memory.
  Index memory_order(int id) const {
    Index order{};
    int count = 0;
    if (plan_.storage[id].reordered) order.at(static_cast<unsigned>(count++)) = 1;
    for (int i = graph_[id].shape.rank() - 1; i >= 0; --i)
      if (i != 1 || !plan_.storage[id].reordered) order.at(static_cast<unsigned>(count++)) = i;
    return order;
  }

  Range element(int id, const Index& at) const {
    std::int64_t offset = plan_.offset_of(id);
    const std::int64_t bytes = facts(graph_[id].element).bytes;
    std::int64_t stride = bytes;
    const Index order = memory_order(id);
    for (unsigned i = 0; i < static_cast<unsigned>(graph_[id].shape.rank()); ++i) {
      offset += at.at(static_cast<unsigned>(order[i])) * stride;
      stride *= graph_[id].shape[static_cast<int>(order[i])];
    }
    return {offset, offset + bytes};
  }

  bool reads_in_time(const Step& step, int index) {
    const Node& head = graph_[step.head];
    const int id = operand(graph_, step, index);
    const bool residual = head.op->filters && index == 1;
    if (head.op->elementwise || is<SoftmaxOp>(head) || is<LayerNormOp>(head) ||
        (residual && !range(graph_.input_of(head)).meets(range(id))))
      return range(id).low == range(step.result).low && graph_[id].shape == graph_[step.result].shape &&
             plan_.storage[id].reordered == plan_.storage[step.result].reordered;
    if (step.part > 0) return false;
    const bool backwards = plan_.walks_backwards(step);
    ++overlapping_steps[backwards ? 1 : 0];
    return walks_safely(step, id, residual, backwards);
  }

  /// A unit is a pixel of a windowed or dense layer, and otherwise an element. It is taken to be written before any
  /// of its inputs is read, and before the residual of the unit before it.
  bool walks_safely(const Step& step, int id, bool residual, bool backwards) const {
    const Node& head = graph_[step.head];
    const bool by_pixel = is<ConvOp>(head) || is<PoolOp>(head) || is<DenseOp>(head);
    const constshape::ShapeValue& shape = is<ConcatOp>(head) ? graph_[id].shape : head.shape;
    const int channel = !by_pixel ? -1 : (is_image(shape.layout()) ? facts(shape.layout()).channel : shape.rank() - 1);
    const std::int64_t units = shape.size() / (by_pixel ? shape[channel] : 1);
    const Index order = memory_order(step.result);
    Range written{INT64_MAX, INT64_MIN};
    Range last_residual = written;
    for (std::int64_t unit = 0; unit < units; ++unit) {
      Index at{};
      std::int64_t rest = backwards ? units - 1 - unit : unit;
      for (unsigned i = 0; i < static_cast<unsigned>(shape.rank()); ++i) {
        if (order[i] == channel) continue;
        at.at(static_cast<unsigned>(order[i])) = rest % shape[static_cast<int>(order[i])];
        rest /= shape[static_cast<int>(order[i])];
      }
      const Range unit_range = pixel(step.result, at, channel);
      written = {smaller(written.low, unit_range.low), larger(written.high, unit_range.high)};
      if (!residual && reads(head, id, at, channel, 0, written)) return false;
      if (!residual) continue;
      if (last_residual.meets(written) || pixel(id, at, channel).meets(written)) return false;
      last_residual = pixel(id, at, channel);
    }
    return true;
  }

  Range pixel(int id, Index at, int channel) const {
    const std::int64_t low = element(id, at).low;
    if (channel >= 0) at.at(static_cast<unsigned>(channel)) = graph_[id].shape[channel] - 1;
    return {low, element(id, at).high};
  }

  // NOLINTBEGIN(misc-no-recursion): as deep as the rank
  /// Whether the output at `at` reads from `written`. The axes before `axis` have been moved to the input.
  bool reads(const Node& head, int id, Index at, int channel, int axis, const Range& written) const {
    const constshape::ShapeValue& in = graph_[id].shape;
    if (axis == in.rank()) return pixel(id, at, channel).meets(written);
    std::int64_t& position = at.at(static_cast<unsigned>(axis));
    const auto onwards = [&](std::int64_t source) {
      position = source;
      return source >= 0 && source < in[axis] && reads(head, id, at, channel, axis + 1, written);
    };
    const std::int64_t output = position;
    const LayerView layer{graph_, head};
    switch (head.op->id) {
      case ConvOp::id:
      case PoolOp::id: {
        if (!has(spatial_axes(in), axis)) return onwards(output);
        const PlacedWindow& window = head.windows[axis - facts(in.layout()).first_spatial];
        for (std::int64_t tap = 0; tap < window.kernel; ++tap)
          if (onwards(window.position(output, tap))) return true;
        return false;
      }
      case SliceOp::id: {
        const auto o = layer.options<SliceOp::Options>();
        return onwards(o.first[axis] + output * o.step[axis]);
      }
      case PadOp::id: {
        const auto o = layer.options<PadOp::Options>();
        const std::int64_t source = output - o.before[axis];
        if (o.mode == constshape::PadMode::edge) return onwards(larger(0, smaller(source, in[axis] - 1)));
        return o.mode != constshape::PadMode::constant || onwards(source);
      }
      case DenseOp::id:
      case ConcatOp::id:
      case QuantizeOp::id:
      case CastOp::id: return onwards(output);
      default: return true;
    }
  }
  // NOLINTEND(misc-no-recursion)

  PlanView plan_;
  GraphView graph_;
  std::set<int> intact_;
};

}  // namespace test
