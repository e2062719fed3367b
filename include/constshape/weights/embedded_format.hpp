#pragma once

// Weights as constant data: a generated struct of static arrays, which docs/formats.md describes. Each array is in
// the order of the graph and depends neither on the target nor on the plan. Every later release must read version 1,
// so a change to an order, a record or a fingerprint needs a new number.

#include <constshape/config/compiler.hpp>
#include <constshape/diagnostics/error.hpp>
#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/plan/embedded_extras.hpp>
#include <constshape/plan/int8_data.hpp>
#include <constshape/plan/network.hpp>
#include <constshape/weights/axis_order.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace constshape {

/// The type of the constant that `embed_weights` or `constshape import --embed` writes.
template <class T>
concept EmbeddedWeights = requires { int{T::constshape_format}; };

namespace detail {

inline constexpr int embedded_version = 1;

/// An amount of each array, or a position in each.
struct EmbeddedExtent {
  std::int64_t layers = 0;
  std::int64_t floats = 0;
  std::int64_t affines = 0;
  std::int64_t values = 0;
  std::int64_t words = 0;
  std::int64_t scales = 0;  ///< And zero points.
  std::int64_t weight_scales = 0;

  constexpr EmbeddedExtent operator+(const EmbeddedExtent& more) const {
    return {layers + more.layers,
            floats + more.floats,
            affines + more.affines,
            values + more.values,
            words + more.words,
            scales + more.scales,
            weight_scales + more.weight_scales};
  }
  friend constexpr bool operator==(const EmbeddedExtent&, const EmbeddedExtent&) = default;
};

/// The weights after such a reshape are in another order than they would be for a channels-last image.
constexpr bool flattens_channels_first(const GraphView& graph, const Node& node) {
  if (!node.op->view || is_image(node.shape.layout())) return false;
  const ShapeValue& in = graph.input_shape(node);
  return is_channels_first(in.layout()) && in[1] > 1 && in.size() > in[0] * in[1];
}

constexpr EmbeddedExtent embedded_extent(const GraphView& graph, const Node& node) {
  const Int8Extent int8 = int8_extent(graph, node);
  EmbeddedExtent extent{.affines = embedded_affines(graph, node),
                        .values = int8.values,
                        .words = int8.words,
                        .scales = embedded_scales(graph, node)};
  if (!node.shares) {
    extent.floats = has_float_weights(node) ? node.parameters + node.statistics : 0;
    extent.weight_scales = has_float_weights(node) ? 0 : count_of(node, Element::float32);
  }
  // A join has no data, but it relies on a check of its inputs' scales that firmware cannot repeat.
  const bool joins = int8_kind(graph, node) == Int8Kind::join;
  extent.layers = extent != EmbeddedExtent{} || joins || flattens_channels_first(graph, node) ? 1 : 0;
  return extent;
}

/// Where each node's data starts; and last, the sizes of the arrays.
constexpr List<EmbeddedExtent> embedded_places(const GraphView& graph) {
  List<EmbeddedExtent> places{EmbeddedExtent{}};
  for (int id = 0; id < graph.size(); ++id) places.push_back(places[id] + embedded_extent(graph, graph[id]));
  return places;
}

template <class D>
inline constexpr FrozenList<EmbeddedExtent, outline<D>.totals.nodes + 1> embedded_places_of{
    embedded_places(graph_of<D>)};

/// Whether its kernels read nothing that is embedded.
template <class D>
inline constexpr bool reads_no_data = [] {
  const EmbeddedExtent& sizes = embedded_places_of<D>.all().back();
  return sizes.floats + sizes.affines + sizes.values + sizes.words == 0;
}();

/// 32-bit FNV-1a. A text ends with a 0, and a number is four bytes, the lowest first.
struct Fingerprint {
  std::uint32_t bits = 2166136261U;

  constexpr void add_byte(std::uint32_t byte) { bits = (bits ^ (byte & 0xFFU)) * 16777619U; }
  constexpr void add(std::int64_t number) {
    for (int shift = 0; shift < 32; shift += 8) add_byte(static_cast<std::uint32_t>(number >> shift));
  }
  constexpr void add_real(float real) { add(CONSTSHAPE_DETAIL_BIT_CAST(std::uint32_t, real)); }
  constexpr void add(std::string_view text) {
    for (const char c : text) add_byte(static_cast<unsigned char>(c));
    add_byte(0);
  }
};

/// Of all that a layer's data depends on. The size of an image is not part of that, unless a mean divides by it.
constexpr std::uint32_t fingerprint_of(const GraphView& graph, const Node& node) {
  Fingerprint print;
  const auto add_layer = [&](const Node& layer) {
    const bool found_by_name = has_weights(layer) || has_own_quantization(graph, layer);
    print.add(layer.kind);
    print.add(found_by_name ? graph.name(layer) : "");
  };
  add_layer(node);
  print.add(facts(node.element).name);
  const std::int64_t counts[] = {count_of(node, Role::weight), count_of(node, Role::bias), node.statistics};
  for (const std::int64_t count : counts) print.add(count);
  for (int slot = 0; slot < node.op->role_count; ++slot) {
    const RoleFacts& role = node.op->roles[slot];
    const bool implied =
        role.role == Role::bias || role.use == RoleFacts::Use::statistic || role.use == RoleFacts::Use::int8_scale;
    if (node.counts[slot] == 0 || (implied && !node.op->listed)) continue;
    if (role.role != Role::weight) print.add(to_text(role.role).view());
    const ShapeValue shape = parameter_shape(graph, node, role.role);
    for (int i = 0; i < shape.rank(); ++i) print.add(shape[i]);
  }
  const Int8Form form = int8_form(graph, node);
  const float options[] = {form.kind == Int8Kind::none ? node.op->epsilon({graph, node}) : form.number,
                           form.activation.alpha, form.activation.beta};
  for (const float option : options) print.add_real(option);
  print.add(form.number_first ? 1 : 0);
  if (form.kind == Int8Kind::sum) print.add(form.terms);
  for (int i = 0; i < node.inputs.count; ++i) {
    if (graph[graph.input_of(node, i)].element != Element::int8) continue;
    const int source = quantization_source(graph, graph.input_of(node, i));
    add_layer(graph[source]);
    print.add(source < graph.totals.inputs ? source : 0);
  }
  return print.bits;
}

/// The first layer whose fingerprint is not the one stored: -1 if there is none, and the graph's size if some are over.
constexpr int first_stranger(const GraphView& graph, const EmbeddedExtent* places,
                             std::span<const std::uint32_t> stored) {
  for (int id = 0; id < graph.size(); ++id) {
    const auto index = static_cast<std::size_t>(places[id].layers);
    if (places[id + 1].layers > places[id].layers &&
        (index >= stored.size() || stored[index] != fingerprint_of(graph, graph[id])))
      return id;
  }
  return static_cast<std::size_t>(places[graph.size()].layers) < stored.size() ? graph.size() : -1;
}

/// Of the order of a layer's axes, where its data or later data depends on that. Otherwise 0.
constexpr std::uint32_t order_of(const GraphView& graph, const Node& node) {
  const bool reshapes = node.op->view;
  if (!reshapes && (node.op->filters || (node.axes & (node.axes - 1)) == 0)) return 0;
  const Text<96> order = reshapes ? Text<96>{} << mixed_layouts(graph, node).view() : weight_axes(node);
  Fingerprint print;
  print.add(order.view());
  return order.view().empty() ? 0 : print.bits;
}

/// The first layer whose order is not the one stored, or -1. Headers of release 0.1 store none.
template <class Data>
constexpr int first_reordered(const GraphView& graph) {
  if constexpr (requires { Data::orders; }) {
    std::size_t next = 0;
    for (int id = 0; id < graph.size() && next < Data::orders.size(); ++id)
      if (const std::uint32_t order = order_of(graph, graph[id]); order != 0 && order != Data::orders.data()[next++])
        return id;
  }
  return -1;
}

template <class Net, class Data, bool Known = (Data::constshape_format == embedded_version)>
struct EmbeddedCheck {
  static constexpr bool failed = !is_invalid<Net>;
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_weights,
                      {"the embedded weights are in format ", say(Data::constshape_format, Label::got),
                       ", and this release reads up to ", say(embedded_version, Label::limit),
                       ". Use a newer release, or embed them again."});
  }
};

template <class Net, class Data>
struct EmbeddedCheck<Net, Data, true> {
  using D = typename Net::Declaration;
  static constexpr int differing = first_stranger(graph_of<D>, embedded_places_of<D>.items, Data::layers);
  static constexpr int stranger = differing >= 0 ? differing : first_reordered<Data>(graph_of<D>);
  static constexpr EmbeddedExtent sizes{Data::layers.size(),       Data::floats.size(), Data::affines.size(),
                                        Data::values.size(),       Data::words.size(),  Data::scales.size(),
                                        Data::weight_scales.size()};
  static constexpr bool failed = !is_invalid<Net> && (stranger >= 0 || sizes != embedded_places_of<D>.all().back() ||
                                                      Data::zero_points.size() != Data::scales.size());

  static constexpr Fault fault() {
    if (stranger < 0 || stranger == graph_of<D>.size())
      return make_fault(
          FaultKind::wrong_weights,
          {"the embedded weights ", say(stranger < 0 ? "have been edited" : "are for a longer network", Label::got),
           ". Embed them again."});
    const Node& node = graph_of<D>[stranger];
    return locate(
        make_fault(FaultKind::wrong_weights,
                   {"the embedded weights were made for a network that differs here, in the layer's ",
                    differing >= 0 ? "name, sort, size, options or inputs" : "layout", ". Embed them again."}),
        node.kind, graph_of<D>.name(node), node.where);
  }
};

/// The arrays that an engine reads. Those that it does not name are not linked.
struct EmbeddedArrays {
  const float* floats = nullptr;
  const float* affines = nullptr;
  const std::int8_t* values = nullptr;
  const std::int32_t* words = nullptr;
  const float* scales = nullptr;
  const std::int32_t* zero_points = nullptr;
};

constexpr EmbeddedArrays arrays_of(const auto& data) {
  return {data.floats.data(), data.affines.data(), data.values.data(),
          data.words.data(),  data.scales.data(),  data.zero_points.data()};
}

}  // namespace detail
}  // namespace constshape
