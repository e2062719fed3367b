#pragma once

#include <constshape/graph/trace.hpp>
#include <constshape/review/frozen.hpp>

#include <boost/hana/for_each.hpp>
#include <boost/hana/tuple.hpp>
#include <string_view>
#include <utility>

namespace constshape {

/// One input or layer of a network, as a type.
template <class Net, int Index>
struct LayerOf {
 private:
  using D = typename Net::Declaration;
  static constexpr const detail::Node& node() { return detail::graph_of<D>[Index]; }

 public:
  static constexpr int index = Index;                                         ///< The inputs come first.
  static constexpr std::string_view name = detail::graph_of<D>.name(node());  ///< Empty if it has none.
  static constexpr std::string_view sort = node().kind;                       ///< The function that declared it.

  /// `Input` and `Output` are the shapes of its first input and of its result, or an `Of` if they are not float.
  using Input =
      typename detail::NodeType<D, (node().inputs.count > 0 ? detail::graph_of<D>.input_of(node()) : Index)>::Type;
  using Output = typename detail::NodeType<D, Index>::Type;

  /// Its costs and its windows.
  static constexpr const LayerFacts& facts() { return detail::frozen_costs<D>.layers.items[Index]; }
};

namespace detail {

template <class Net, int... Index>
constexpr boost::hana::tuple<LayerOf<Net, Index>...> layer_tuple(std::integer_sequence<int, Index...> /*ids*/) {
  return {};
}

template <class Net>
inline constexpr int node_count = is_invalid<Net> ? 0 : outline<typename Net::Declaration>.totals.nodes;

}  // namespace detail

/// A Hana tuple with a LayerOf for each input and layer, in the order of their declaration.
template <class Net>
inline constexpr auto layers_of = detail::layer_tuple<Net>(std::make_integer_sequence<int, detail::node_count<Net>>{});

}  // namespace constshape
