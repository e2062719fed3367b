#pragma once

// What a review can ask of a network at compile time: its layers, its costs, its receptive fields and its pads.

#include <constshape/diagnostics/error.hpp>
#include <constshape/graph/lookup.hpp>
#include <constshape/review/explicit_pads.hpp>
#include <constshape/review/frozen.hpp>
#include <constshape/review/stand_ins.hpp>

#include <cstddef>

namespace constshape {
namespace detail {

// Each query is a check for `Report`, with an `answer`. After an error, its own or its network's, that is a stand-in.

template <class Net>
struct CostQuery {
  static constexpr auto total() {
    if constexpr (is_invalid<Net>)
      return stand_in::UnknownTotals<>{};
    else
      return frozen_costs<typename Net::Declaration>.total;
  }

  static constexpr auto layers() {
    if constexpr (is_invalid<Net>)
      return stand_in::UnknownList<LayerFacts>{};
    else
      return frozen_costs<typename Net::Declaration>.layers.all();
  }
};

template <class Net, Literal Wanted>
struct LayerQuery {
  using D = typename Net::Declaration;
  static constexpr int id = is_invalid<Net> ? -1 : graph_of<D>.find(Wanted.view());
  static constexpr bool failed = id < 0 && !is_invalid<Net>;
  static constexpr Fault fault() { return unknown_name(graph_of<D>, Wanted.view()); }

  static constexpr auto answer() {
    if constexpr (id < 0)
      return stand_in::UnknownLayer<>{};
    else
      return frozen_costs<D>.layers.items[id];
  }
};

template <class Net, Literal Wanted>
struct PadsQuery : LayerQuery<Net, Wanted> {
  using Layer = LayerQuery<Net, Wanted>;
  using D = typename Net::Declaration;
  static constexpr bool failed = Layer::id < 0 ? Layer::failed : !is_windowed(graph_of<D>[Layer::id]);

  static constexpr Fault fault() {
    if (Layer::failed) return Layer::fault();
    const Node& node = graph_of<D>[Layer::id];
    return locate(make_fault(FaultKind::bad_option, {"it has no ", say("window", Label::option),
                                                     ". Ask for the pads of a convolution or a pool."}),
                  node.kind, Wanted.view(), node.where);
  }

  static constexpr auto answer() {
    if constexpr (failed || Layer::id < 0)
      return stand_in::UnknownFacts<>{};
    else
      return explicit_pads_of(graph_of<D>, graph_of<D>[Layer::id]);
  }
};

template <class Net, Axis Along, int Input>
struct FieldsQuery {
  using D = typename Net::Declaration;
  using In = PortAt<D, false, Input>;
  static constexpr bool failed = !is_invalid<Net> && (In::failed || graph_of<D>[Input].shape.position(Along) < 0);

  static constexpr Fault fault() {
    if (In::failed) return In::fault();
    return make_fault(FaultKind::unknown_axis, {"the input, ", say(graph_of<D>[Input].shape), ", has no axis ",
                                                say(Along), ". A receptive field lies along one of its axes."});
  }

  static constexpr auto answer() {
    if constexpr (failed || is_invalid<Net>)
      return stand_in::UnknownList<ReceptiveField>{};
    else
      return frozen_fields<D, Along, Input>.all();
  }
};

template <class Net, Literal Wanted, Axis Along, int Input>
struct FieldQuery {
  using Layer = LayerQuery<Net, Wanted>;
  using All = FieldsQuery<Net, Along, Input>;
  static constexpr bool failed = Layer::failed || All::failed;
  static constexpr Fault fault() { return Layer::failed ? Layer::fault() : All::fault(); }

  static constexpr auto answer() {
    if constexpr (failed || Layer::id < 0)
      return stand_in::UnknownFacts<>{};
    else
      return All::answer()[std::size_t{Layer::id}];
  }
};

}  // namespace detail

/// The NetworkFacts of a network.
template <class Net>
inline constexpr auto network_facts = detail::CostQuery<Net>::total();

/// The LayerFacts of the layer of this name.
template <class Net, detail::Literal Layer>
inline constexpr auto layer_facts = detail::Report<detail::LayerQuery<Net, Layer>>::answer();

/// A span of the LayerFacts of every input and layer, in the order of their declaration.
template <class Net>
inline constexpr auto all_layers = detail::CostQuery<Net>::layers();

// NOLINTBEGIN(modernize-avoid-c-style-cast): clang takes an Axis in a template argument for a cast

/// The ReceptiveField of a layer, along an axis of an input.
template <class Net, detail::Literal Layer, Axis Along, int Input = 0>
inline constexpr auto receptive_field = detail::Report<detail::FieldQuery<Net, Layer, Along, Input>>::answer();

/// A span with a ReceptiveField for each of `all_layers`.
template <class Net, Axis Along, int Input = 0>
inline constexpr auto receptive_fields = detail::Report<detail::FieldsQuery<Net, Along, Input>>::answer();

// NOLINTEND(modernize-avoid-c-style-cast)

/// The ExplicitPads that reproduce a convolution or a pool in an engine that only rounds down.
template <class Net, detail::Literal Layer>
inline constexpr auto explicit_pads = detail::Report<detail::PadsQuery<Net, Layer>>::answer();

}  // namespace constshape
