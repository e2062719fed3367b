#pragma once

// Gives a user's layer the form of any other kernel.

#include <constshape/config/compiler.hpp>
#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/trace.hpp>
#include <constshape/ops/custom/layer.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/int8_records.hpp>
#include <constshape/primitives/serialized.hpp>
#include <constshape/shape/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::detail {

static_assert(max_operands == max_layer_inputs && max_operands == max_layer_outputs);

// The arguments of a user's kernel, in their order.

template <class Type, int Index>
struct InputArgument {
  CONSTSHAPE_DETAIL_FORMULA static auto of(const Operands& io) {
    return View<const ElementOf<Type>, ShapeOf<Type>>(io.in<ElementOf<Type>>(Index));
  }
};

/// An offset of -1 stands for the biases.
template <class Shape, int Offset>
struct WeightArgument {
  CONSTSHAPE_DETAIL_FORMULA static auto of(const Operands& io) {
    if constexpr (Offset < 0)
      return View<const float, Shape>(io.biases);
    else
      return View<const float, Shape>(io.weights + Offset);
  }
};

/// With no inputs, the layer works in float.
template <int Inputs>
struct ScalesArgument {
  CONSTSHAPE_DETAIL_FORMULA static Scales of([[maybe_unused]] const Operands& io) {
    Scales scales;
    if constexpr (Inputs > 0) {
      const ScalesRecord record{io.records.head};
      scales.output = record.output();
      for (int i = 0; i < Inputs; ++i) scales.inputs[i] = record.input(i);
    }
    return scales;
  }
};

template <class Shape>
struct StateArgument {
  CONSTSHAPE_DETAIL_FORMULA static auto of(const Operands& io) { return View<float, Shape>(io.kept()); }
};

template <class Type, int Index>
struct OutputArgument {
  using Shape = ShapeOf<Type>;
  using Value = ElementOf<Type>;
  static constexpr int index = Index;

  CONSTSHAPE_DETAIL_FORMULA static auto of(const Operands& io) { return View<Value, Shape>(io.out<Value>(Index)); }
};

template <class Argument>
using ArgumentType = decltype(Argument::of(std::declval<const Operands&>()));

// Written within `Custom`, nvcc 12.2 finds these false of every layer.
template <class Layer, class... Views>
concept RunsOn = requires(const Layer& layer, Views... views) { layer.run(views...); };
template <class Layer, class Shape, class... Views>
concept GivesElements = requires(const Layer& layer, Views... views) { layer.element(Shape{}, 0, views...); };
template <class Layer, class Shape, class... Views>
concept NumbersOutputs =
    requires(const Layer& layer, Views... views) { layer.template element<0>(Shape{}, 0, views...); };

template <class Layer, class Outputs, class... Arguments>
struct Custom;

/// Its space is that of its largest output.
template <class Layer, class First, class... Later, class... Arguments>
struct Custom<Layer, TypeList<First, Later...>, Arguments...> {
  /// Whether the layer fills its whole output in one call on the host.
  static constexpr bool runs_whole =
      RunsOn<Layer, ArgumentType<Arguments>..., ArgumentType<First>, ArgumentType<Later>...>;
  static constexpr bool has_plain_formula =
      sizeof...(Later) == 0 && GivesElements<Layer, typename First::Shape, ArgumentType<Arguments>...>;
  static constexpr bool has_formula =
      has_plain_formula || NumbersOutputs<Layer, typename First::Shape, ArgumentType<Arguments>...>;

  Point space;
  Serialized<Layer> options;

  constexpr bool lanewise() const { return false; }
  CONSTSHAPE_HOST_DEVICE constexpr Layer layer() const { return deserialize(options); }

  template <class K>
  static void run_whole(const Operands& io) {
    constexpr Layer user = K::value().layer();
    user.run(Arguments::of(io)..., First::of(io), Later::of(io)...);
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    element<K, First>(at[inner], io);
    (element<K, Later>(at[inner], io), ...);
  }

  // A layer that only runs on the host need not be marked. The CUDA engine makes its own call.
  CONSTSHAPE_DETAIL_MAY_CALL_HOST
  template <class K, class Out>
  CONSTSHAPE_DETAIL_FORMULA static void element(std::int64_t index, const Operands& io) {
    constexpr Layer user = K::value().layer();
    if constexpr (has_plain_formula)
      Out::of(io)[index] = user.element(typename Out::Shape{}, index, Arguments::of(io)...);
    else if (index < Out::Shape::size)
      Out::of(io)[index] = user.template element<Out::index>(typename Out::Shape{}, index, Arguments::of(io)...);
  }
};

/// The one of `Layers` that has this id, or void.
template <OperatorId Id, class... Layers>
struct LayerWithId {
  using Type = void;
};
template <OperatorId Id, class First, class... Rest>
struct LayerWithId<Id, First, Rest...> {
  using Type = std::conditional_t<layer_id<First> == Id, First, typename LayerWithId<Id, Rest...>::Type>;
};

/// The geometry of the node `Id`, which is of one of these layers.
template <class D, int Id, class... UserLayers>
class UserLowering {
  static constexpr GraphView graph = graph_of<D>;
  static constexpr Node node = graph[Id];
  using Layer = typename LayerWithId<node.op->id, UserLayers...>::Type;

  template <int Slot>
  struct Weight {
    static constexpr Role role = node.op->roles[Slot].role;
    static constexpr ShapeValue value = parameter_shape(graph, node, role);
    static constexpr int offset = role == Role::bias && final_biases(node) > 0
                                      ? -1
                                      : static_cast<int>(offset_of(node, role) - node.offset);
  };
  template <int>
  struct State {
    static constexpr ShapeValue value =
        LayerView{graph, node}.template options<Layer>().state_shape(graph.input_shape(node));
  };

  template <int... N>
  using Numbers = std::integer_sequence<int, N...>;
  template <int Count>
  using Below = std::make_integer_sequence<int, Count>;

  template <int... O, int... I, int... W, int... Q, int... S>
  static constexpr auto with(Numbers<O...> /*outputs*/, Numbers<I...> /*inputs*/, Numbers<W...> /*weights*/,
                             Numbers<Q...> /*scales*/, Numbers<S...> /*state*/) {
    [[maybe_unused]] constexpr int scaled = int8_kind(graph, node) == Int8Kind::scales ? node.inputs.count : 0;
    Custom<Layer, TypeList<OutputArgument<typename NodeType<D, Id + O>::Type, O>...>,
           InputArgument<typename NodeType<D, graph.input_of(node, I)>::Type, I>...,
           WeightArgument<ShapeType<Weight<W>>, Weight<W>::offset>..., ScalesArgument<scaled + Q>...,
           StateArgument<ShapeType<State<S>>>...>
        kernel{{{1, 1, 1, 1, 1, 1}}, {}};
    ((kernel.space[inner] = static_cast<int>(larger(kernel.space[inner], graph[Id + O].shape.size()))), ...);
    copy_n(graph.words + node.options.first, node.options.count, kernel.options.words);
    return kernel;
  }

 public:
  static constexpr auto geometry() {
    return with(Below<node.outputs>{}, Below<node.inputs.count>{}, Below<node.op->role_count>{},
                Below<HasInt8Form<Layer> ? 1 : 0>{}, Below<HasState<Layer> ? 1 : 0>{});
  }

  static constexpr bool can_be_called() {
    using Kernel = decltype(geometry());
    return Kernel::runs_whole || Kernel::has_formula;
  }

  /// Why not.
  static constexpr Fault fault() {
    const Fault cause = make_fault(
        FaultKind::no_kernel,
        {"its kernel cannot be called. It must be a const ", node.outputs > 1 ? "element<int Output>" : "element",
         "(shape, index", ", a view of each of ", say(node.inputs.count, Label::input), " inputs",
         node.op->role_count > 0 ? ", then of each role" : "", HasInt8Form<Layer> ? ", then Scales" : "",
         HasState<Layer> ? ", then the state" : "", "), or a run that takes those views and then the outputs."});
    return locate(cause, node.kind, graph.name(node), node.where);
  }
};

}  // namespace constshape::detail
