#pragma once

// Concats and slices as strides. The parts of a concat are written where they belong in it, and a slice is read where
// it lies, so neither needs a launch. Such a tensor is *nested* in another.

#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/step_traits.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/restriding.hpp>
#include <constshape/ops/common/loops.hpp>
#include <constshape/plan/plan.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

/// Where a tensor starts within another, along each axis.
struct Nest {
  int outer = -1;
  Point first{};
};

class Nesting {
 public:
  constexpr Nesting(const PlanView& plan, const StepTraits* traits, bool fp16)
      : plan_(plan), fp16_(fp16), nests_(plan.graph.size(), {}), pinned_(plan.graph.size(), false) {
    pin_tensors(traits);
    for (int s = 0; s < plan.step_count; ++s) {
      const Step& step = plan.steps[s];
      const Node& head = plan.graph[step.head];
      if (!traits[s].copies) continue;
      if (head.op->restrides) nest_slice(step);
      if (head.op->step_per_input && step.part == 0) nest_parts(head, step.result);
    }
  }

  /// The tensor that has memory of its own and holds this one, which may be itself.
  constexpr Nest outermost(int id) const {
    Nest nest{id};
    for (; nests_[nest.outer].outer >= 0; nest.outer = nests_[nest.outer].outer)
      for (int i = 0; i < max_rank; ++i) nest.first[i] += nests_[nest.outer].first[i];
    return nest;
  }

  /// For each step, whether it would only copy a tensor onto itself.
  constexpr List<bool> idle_steps() const {
    List<bool> idle(plan_.step_count, false);
    for (int s = 0, first = 0; s < plan_.step_count; ++s) {
      const Step& step = plan_.steps[s];
      const Node& head = plan_.graph[step.head];
      if (head.op->restrides) idle[s] = nests_[step.result].outer == operand(plan_.graph, step, 0);
      if (!head.op->step_per_input) continue;
      const int part = operand(plan_.graph, step, 0);
      const int axis = first_of(head.axes);
      first = step.part == 0 ? 0 : first;
      const Nest from = outermost(part);
      Nest to = outermost(step.result);
      to.first[axis] += first;
      idle[s] = from.outer == to.outer && from.first == to.first;
      first += extent(part, axis);
    }
    return idle;
  }

 private:
  constexpr int extent(int id, int axis) const { return static_cast<int>(plan_.graph[id].shape[axis]); }

  /// A tensor stays packed, in memory of its own, if anything counts on that.
  constexpr void pin_tensors(const StepTraits* traits) {
    const GraphView& graph = plan_.graph;
    for (int port = 0; port < graph.ports(); ++port) pinned_[graph.port_node(port)] = true;
    for (int id = 0; id < graph.size(); ++id)
      if (graph[id].op->view) pinned_[id] = pinned_[graph.input_of(graph[id])] = true;
    for (int s = 0; s < plan_.step_count; ++s) {
      const Step& step = plan_.steps[s];
      const Node& head = graph[step.head];
      if (traits[s].takes_strides && (traits[s].copies || is_image(head.shape.layout()))) continue;
      for (int i = 0; i < head.outputs; ++i) pinned_[step.result + i] = true;
      for (int i = 0; i < operand_count(graph, step); ++i) pinned_[operand(graph, step, i)] = true;
    }
  }

  constexpr bool has_channels_last(int id) const {
    const Layout layout = plan_.graph[id].shape.layout();
    return is_image(layout) && (plan_.storage[id].reordered || !is_channels_first(layout));
  }

  /// Each of its pixels must start where the widest load can.
  constexpr bool try_to_nest(int id, const Nest& nest) {
    const Node& outer = plan_.graph[nest.outer];
    if (pinned_[id] || nests_[id].outer >= 0 || outer.op->view || !has_channels_last(id) ||
        !has_channels_last(nest.outer) || plan_.graph[id].shape.layout() != outer.shape.layout())
      return false;
    const int bytes = fp16_ && outer.element == Element::float32 ? 2 : static_cast<int>(facts(outer.element).bytes);
    const int in_load = static_cast<int>(load_bytes) / bytes;
    const int channel = facts(outer.shape.layout()).channel;
    if (extent(nest.outer, channel) % in_load != 0 || nest.first[channel] % in_load != 0) return false;
    nests_[id] = nest;
    return true;
  }

  constexpr void nest_slice(const Step& step) {
    const Node& head = plan_.graph[step.head];
    const Restriding how = restriding(plan_.graph, head);
    Nest nest{operand(plan_.graph, step, 0)};
    for (int i = 0; i < head.shape.rank(); ++i) {
      if (head.op->repeats || how.along[i] != i || how.step[i] != 1) return;
      nest.first[i] = static_cast<int>(how.first[i]);
    }
    try_to_nest(step.result, nest);
  }

  /// An output may be the caller's memory, which can be slow to read, so nothing is nested in one.
  constexpr void nest_parts(const Node& concat, int result) {
    for (int i = 0; i < plan_.graph.totals.outputs.count; ++i)
      if (behind_views(plan_.graph, plan_.graph.output(i)) == result) return;
    const int axis = first_of(concat.axes);
    Nest nest{result};
    for (int i = 0; i < concat.inputs.count; ++i) {
      const int part = plan_.graph.input_of(concat, i);
      if (!try_to_nest(part, nest) && rejoins(concat, i)) try_to_nest(nests_[part].outer, nest);
      nest.first[axis] += extent(part, axis);
    }
  }

  /// Whether the parts from the `i`th on are the slices of one tensor, in order and with none missing.
  constexpr bool rejoins(const Node& concat, int i) const {
    const int axis = first_of(concat.axes);
    const int whole = nests_[plan_.graph.input_of(concat, i)].outer;
    if (whole < 0 || whole > plan_.graph.input_of(concat, i)) return false;
    Point first;
    for (; i < concat.inputs.count && first[axis] < extent(whole, axis); ++i) {
      const int part = plan_.graph.input_of(concat, i);
      if (nests_[part].outer != whole || nests_[part].first != first) return false;
      first[axis] += extent(part, axis);
    }
    return first[axis] == extent(whole, axis) &&
           plan_.graph[whole].shape.size() / first[axis] == concat.shape.size() / concat.shape[axis];
  }

  PlanView plan_;
  bool fp16_;
  List<Nest> nests_;
  List<bool> pinned_;
};

}  // namespace constshape::cuda::detail
