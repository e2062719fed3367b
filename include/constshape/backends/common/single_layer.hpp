#pragma once

// Checks a call of one kernel with no network: its function, and then each of its arguments.

#include <constshape/graph/parameters.hpp>
#include <constshape/plan/int8_queries.hpp>
#include <constshape/plan/runnable.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace constshape::detail {

/// Whether a layer can run on separate arguments: its kernel keeps and reports nothing, and finds no tensor by its
/// place after another.
constexpr bool stands_alone(const GraphView& graph) {
  for (int id = 0; id < graph.size(); ++id)
    if (const Node& node = graph[id];
        node.outputs > 1 || node.state > 0 || node.op->checks_indices ||
        (!node.op->takes_affine && node.parameters + node.statistics - final_biases(node) > node.counts[0]))
      return false;
  return true;
}

/// Whether every step reads only the inputs and writes the one output, so that no arena is needed.
constexpr bool is_single_layer(const PlanView& plan) {
  bool single = plan.graph.totals.outputs.count == 1;
  for (int s = 0; s < plan.step_count; ++s) {
    const Step& step = plan.steps[s];

    single = single && step.result == behind_views(plan.graph, plan.graph.output(0)) && step.folded == step.head &&
             plan.graph[step.head].inputs.count > 0;
  }
  return single;
}

struct NeedsScales {
  static constexpr bool failed = true;
  static constexpr Fault fault() {
    return make_fault(FaultKind::no_kernel, {"in ", say(Element::int8), " this layer needs scales and zero points. ",
                                             "Declare it as a Network, and use an Engine."});
  }
};

struct NeedsEngine {
  static constexpr bool failed = true;
  static constexpr Fault fault() {
    return make_fault(
        FaultKind::no_kernel,
        {"this layer has state, indices to check, several outputs, or more weights than one tensor and a bias. ",
         "Declare it as a Network, and use an ", say("Engine", Label::expected), "."});
  }
};

struct NotSingleLayer {
  static constexpr bool failed = true;
  static constexpr Fault fault() {
    return make_fault(FaultKind::no_kernel, {"the function needs more than one kernel, or memory between them. ",
                                             "Apply one layer at a time, or use an Engine."});
  }
};

/// The roles that the layer has, in their order.
template <class D>
constexpr List<Role> given_roles() {
  List<Role> roles;
  if (plan_of<D>.step_count == 0) return roles;
  const Node& head = graph_of<D>[plan_of<D>.steps[0].head];
  for (int slot = 0; slot < head.op->role_count; ++slot)
    if (head.counts[slot] > 0) roles.push_back(head.op->roles[slot].role);
  return roles;
}

template <class D>
inline constexpr int given_role_count = given_roles<D>().size();

/// The shape of the layer's `Index`th tensor of weights.
template <class D, int Index>
struct NthParameter {
  static constexpr ShapeValue value =
      parameter_shape(graph_of<D>, graph_of<D>[plan_of<D>.steps[0].head], given_roles<D>()[Index]);
};

template <class D, int Position, class Argument>
auto check_call_argument() {
  constexpr int inputs = graph_of<D>.totals.inputs;
  if constexpr (Position < inputs) {
    return Passed{};
  } else if constexpr (Position < inputs + given_role_count<D>) {
    return ViewCheck<Argument, const float, ShapeType<NthParameter<D, Position - inputs>>, Position + 1>{};
  } else {
    using Output = typename NodeType<D, graph_of<D>.output(0)>::Type;
    return ViewCheck<Argument, ElementOf<Output>, ShapeOf<Output>, Position + 1>{};
  }
}

template <class Argument>
using TypeOfArgument = Spec<std::remove_const_t<Pointee<Argument>>, typename std::remove_cvref_t<Argument>::Shape>;

/// Declares the function on as many of the first arguments as it takes.
template <auto Function, class... Taken, class Next, class... Rest>
auto declare_on(TypeList<Taken...> /*taken*/, TypeList<Next, Rest...> /*rest*/) {
  if constexpr (sizeof...(Rest) == 0 || requires(AsTensor<Taken>... x) { Function(x...); })
    return Declared<Function, Taken...>{};
  else
    return declare_on<Function>(TypeList<Taken..., TypeOfArgument<Next>>{}, TypeList<Rest...>{});
}

template <int Argument>
struct NoShape {
  static constexpr bool failed = true;
  static constexpr Fault fault() {
    return make_fault(FaultKind::no_view,
                      {"argument ", say(Argument, Label::argument), " has ", say("no static shape", Label::got),
                       ", and a kernel takes its shapes from its arguments. Write View<T, Shape>(it)."});
  }
};

template <class... Arguments>
constexpr int first_unshaped() {
  constexpr bool shaped[] = {Shaped<Arguments>..., false};
  int i = 0;
  while (shaped[i]) ++i;
  return i;
}

template <auto Function, class UserLayers, class... Arguments>
struct SingleLayerCall {
  using Check = NoShape<first_unshaped<Arguments...>() + 1>;
  static constexpr bool can_run = false;
};

template <auto Function, class... UserLayers, Shaped... Arguments>
struct SingleLayerCall<Function, TypeList<UserLayers...>, Arguments...> {
  using Declaration = decltype(declare_on<Function>(TypeList<>{}, TypeList<Arguments...>{}));
  static constexpr bool can_run = outline<Declaration>.valid && !Declaration::follows_error &&
                                  !any_unknown<typename std::remove_cvref_t<Arguments>::Shape...>;

  template <std::size_t... I>
  static auto check(std::index_sequence<I...> /*arguments*/) {
    using D = Declaration;
    if constexpr (!can_run)
      return Traced<D>{};
    else if constexpr (Runnable<ValidNetwork<D>, UserLayers...>::failed)
      return Runnable<ValidNetwork<D>, UserLayers...>{};
    else if constexpr (has_int8_data(graph_of<D>))
      return NeedsScales{};
    else if constexpr (!stands_alone(graph_of<D>))
      return NeedsEngine{};
    else if constexpr (!is_single_layer(plan_of<D>))
      return NotSingleLayer{};
    else if constexpr (constexpr int needed = graph_of<D>.totals.inputs + given_role_count<D> + 1;
                       sizeof...(I) != needed)
      return WrongCount<sizeof...(I), needed>{};
    else
      return typename FirstFailure<
          ViewCheck<Arguments, const Pointee<Arguments>, typename std::remove_cvref_t<Arguments>::Shape, I + 1>...,
          decltype(check_call_argument<D, I, Arguments>())...>::Type{};
  }

  using Check = decltype(check(std::index_sequence_for<Arguments...>{}));
};

}  // namespace constshape::detail
