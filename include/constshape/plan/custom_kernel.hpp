#pragma once

// Gives a user's layer the form of any other kernel.

#include <constshape/graph/trace.hpp>
#include <constshape/layers/custom.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/serialized.hpp>
#include <constshape/shape/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::detail {

static_assert(std::extent_v<decltype(Operands::inputs)> == max_layer_inputs);

/// Written within `Custom`, nvcc 12.2 finds this false of every layer.
template <class Layer, class... Views>
concept RunsOn = requires(const Layer& layer, Views... views) { layer.run(views...); };

template <class Layer, class Output, class... Inputs>
struct Custom {
  using Result = ElementOf<Output>;

  Point space;
  Serialized<Layer> options;

  constexpr bool lanewise() const { return false; }

  CONSTSHAPE_HOST_DEVICE constexpr Layer layer() const {
    if constexpr (std::is_empty_v<Layer>)
      return {};
    else
      return __builtin_bit_cast(Layer, options);
  }

  /// Whether the layer fills its whole output in one call on the host.
  static constexpr bool runs_whole =
      RunsOn<Layer, View<const ElementOf<Inputs>, ShapeOf<Inputs>>..., View<Result, ShapeOf<Output>>>;

  template <class K>
  static void run_whole(const Operands& io) {
    constexpr Layer user = K::value().layer();
    [&]<std::size_t... I>(std::index_sequence<I...> /*inputs*/) {
      user.run(input<Inputs>(io, I)..., View<Result, ShapeOf<Output>>(io.out<Result>()));
    }(std::index_sequence_for<Inputs...>{});
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    io.out<Result>()[at[inner]] = element<K>(at[inner], io, std::index_sequence_for<Inputs...>{});
  }

#ifdef __CUDACC__  // A layer that only runs on the host need not be marked. The CUDA engine makes its own call.
#pragma nv_exec_check_disable
#endif
  template <class K, std::size_t... I>
  CONSTSHAPE_DETAIL_FORMULA static Result element(std::int64_t index, const Operands& io,
                                                  std::index_sequence<I...> /*inputs*/) {
    constexpr Layer user = K::value().layer();
    return user.element(ShapeOf<Output>{}, index, input<Inputs>(io, I)...);
  }

  template <class Input>
  CONSTSHAPE_DETAIL_FORMULA static auto input(const Operands& io, int index) {
    return View<const ElementOf<Input>, ShapeOf<Input>>(io.in<ElementOf<Input>>(index));
  }
};

/// The one of `Layers` that has this id, or void.
template <std::int64_t Id, class... Layers>
struct LayerWithId {
  using Type = void;
};

template <std::int64_t Id, class First, class... Rest>
struct LayerWithId<Id, First, Rest...> {
  using Type = std::conditional_t<layer_id<First> == Id, First, typename LayerWithId<Id, Rest...>::Type>;
};

template <class D, int Id, class... UserLayers, std::size_t... I>
constexpr auto lower_custom(std::index_sequence<I...> /*inputs*/) {
  constexpr GraphView graph = graph_of<D>;
  using Layer = typename LayerWithId<graph.number(graph[Id], 0), UserLayers...>::Type;
  Custom<Layer, typename NodeType<D, Id>::Type, typename NodeType<D, graph.input_of(graph[Id], I)>::Type...> kernel{};
  kernel.space = {{1, 1, 1, 1, 1, static_cast<int>(graph[Id].shape.size())}};
  for (int i = 1; i < graph[Id].numbers.count; ++i)
    kernel.options.words[i - 1] = static_cast<int>(graph.number(graph[Id], i));
  return kernel;
}

}  // namespace constshape::detail
