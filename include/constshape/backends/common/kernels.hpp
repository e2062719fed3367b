#pragma once

// The kernel of each step, as a type.

#include <constshape/diagnostics/error.hpp>
#include <constshape/ops/custom/lowering.hpp>
#include <constshape/ops/lowerings.hpp>
#include <constshape/plan/plan.hpp>
#include <constshape/primitives/geometry.hpp>

#include <cstddef>

namespace constshape::detail {

constexpr Strided as_stored(const PlanView& plan, int id) { return {plan.graph[id].shape, plan.storage[id].reordered}; }

/// The tensor `id`, in the memory of the earlier one that it is a view of.
constexpr Strided seen_in(const PlanView& plan, int id, int source) {
  List<int> views;
  for (; id != source; id = plan.graph.input_of(plan.graph[id])) views.push_back(id);
  Strided seen = as_stored(plan, source);
  for (int i = views.size() - 1; i >= 0; --i)
    seen = {plan.graph[views[i]].shape, seen, restriding(plan.graph, plan.graph[views[i]])};
  return seen;
}

constexpr Site site_of(const PlanView& plan, int index) {
  const GraphView& graph = plan.graph;
  const Step& step = plan.steps[index];
  const Node& head = graph[step.head];
  const int count = operand_count(graph, step);
  const auto read = [&](int i) {
    if (i >= count) return i == 0 ? Strided(head.shape, false) : Strided();
    const int source = operand(graph, step, i);
    return head.op->reads_strided && i < head.inputs.count ? seen_in(plan, graph.input_of(head, i), source)
                                                           : as_stored(plan, source);
  };
  const int residual =
      step.residual < 0 ? 0 : (graph.input_of(graph[adding_node(graph, step)]) == step.residual ? 2 : 1);
  return {graph,    step.head,       as_stored(plan, step.result), read(0), read(1), read(2), read(3), step.part,
          residual, step.activation, step.activated >= 0};
}

template <class D, int Index>
struct SiteOf {
  static constexpr Site site = site_of(plan_of<D>, Index);
};

template <OperatorId Id>
inline constexpr bool has_lowering = requires { sizeof(Lowering<Id>); };

template <class D, int Id>
struct NoLowering {
  static constexpr Fault fault() {
    const Node& node = graph_of<D>[Id];
    return locate(make_fault(FaultKind::no_kernel,
                             {"its operator has no lowering. Specialise ", say("Lowering", Label::value), " for it."}),
                  node.kind, graph_of<D>.name(node), node.where);
  }
};

/// `S::site` is the step.
template <class D, class S, class... UserLayers>
struct StepKernel {
  static constexpr auto geometry() {
    constexpr int head = S::site.id;
    constexpr OperatorId id = graph_of<D>[head].op->id;
    if constexpr (graph_of<D>[head].op->listed) {
      return UserLowering<D, head, UserLayers...>::geometry();
    } else if constexpr (has_lowering<id>) {
      return Lowering<id>::template geometry<S>();
    } else {
      ErrorOf<NoLowering<D, head>>::report();
      return Copy<float, float>{};
    }
  }
};

template <class D, int Index, class... UserLayers>
using KernelAt = typename Fix<StepKernel<D, SiteOf<D, Index>, UserLayers...>>::Type;

}  // namespace constshape::detail
