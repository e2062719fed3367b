#pragma once

// Layers that take int32 indices, whose values are known only at run time.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/queries.hpp>
#include <constshape/ops/broadcast/layer.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/indexing/operators.hpp>

#include <cstdint>

namespace constshape {

/// For `gather`.
struct GatherOptions {
  bool from_end = false;  ///< Whether a negative index counts from the end, as in ONNX and NumPy.
};

/// For `embedding`.
struct EmbeddingOptions {
  std::int64_t entries = unset;   ///< The rows of the table: the size of the vocabulary. Required.
  std::int64_t features = unset;  ///< The length of a row. Required.
  bool from_end = false;          ///< Whether a negative index counts from the end, as in ONNX.
};

/// What `one_hot` makes of an index out of range: `zeros`, as TensorFlow and ONNX do, or an `error`, as PyTorch does.
enum class OutOfRange : std::uint8_t { zeros, error };

/// For `one_hot`.
struct OneHotOptions {
  std::int64_t depth = unset;                   ///< The number of classes. Required.
  detail::Optional<OutOfRange> out_of_range{};  ///< What an index out of range gives. Required.
  bool from_end = false;                        ///< Whether a negative index counts from the end, as in ONNX.
};

namespace detail {

constexpr bool needs_indices(const Draft& layer, Element element) {
  return element == Element::int32 ||
         layer.refuse(FaultKind::wrong_element,
                      {"its indices are ", say(element), ", and must be int32. Declare an input as ",
                       "Of<std::int32_t, Shape>, or convert them with cast(x, Element::int32)."});
}

/// Gives a layer on indices a last axis of floats.
constexpr bool append_features(Draft& layer, std::int64_t features) {
  if (!needs_indices(layer, layer.node.element)) return false;
  if (layer.in.rank() == max_rank)
    return layer.refuse(FaultKind::wrong_layout, {"it adds an axis, and its indices, ", say(layer.in),
                                                  ", have as many as a tensor can. Merge two with reshape."});
  if (layer.in.position(Axis::C) >= 0)
    return layer.refuse(FaultKind::wrong_layout,
                        {"it adds the axis C, and its indices, ", say(layer.in), ", have that already. Give them ",
                         "numbered axes, as Shape<1, 128> has, or other names, such as axis(\"time\")."});
  layer.node.element = Element::float32;
  layer.node.axes = only(layer.in.rank());
  layer.node.shape.append(layer.in.layout() == Layout::none ? axis(0) : Axis::C, features);
  return true;
}

/// How many positions `indices` counts through, if it comes from `positions_like`. Otherwise 0.
constexpr std::int64_t positions_in(Tensor indices) {
  const GraphView graph = Graph::of(indices)->view();
  const Node* node = &Graph::node_of(indices);
  while (node->op->view || node->op->repeats) node = &graph[graph.input_of(*node)];
  return is<PositionsOp>(*node) ? node->shape.size() : 0;
}

constexpr bool has_entries_for(const Draft& layer, Tensor indices, std::int64_t entries) {
  if (layer.follows_fault()) return false;
  return positions_in(indices) <= entries ||
         layer.refuse(FaultKind::out_of_range,
                      {"it looks up ", say(positions_in(indices), Label::got), " positions, and has only ",
                       say(entries, Label::limit), " entries. Use a shorter sequence."});
}

/// `x` with the axes of `indices` in place of one of its own. The result is numbered if `x` is.
constexpr ShapeValue gathered_shape(const ShapeValue& x, int along, const ShapeValue& indices) {
  const bool keeps_name = x.layout() == Layout::none || (indices.layout() == Layout::none && indices.rank() == 1);
  ShapeValue shape;
  for (int i = 0; i < x.rank(); ++i) {
    if (i != along) shape.append(x.axis_at(i), x[i]);
    for (int j = 0; i == along && j < indices.rank(); ++j)
      shape.append(keeps_name ? x.axis_at(i) : indices.axis_at(j), indices[j]);
  }
  return shape;
}

/// As `positions_like`, but with an extent of 1 along the other axes.
constexpr Tensor count_along(const LayerName& name, Tensor like, Axis axis) {
  Draft layer(name, "positions_like", operator_of<PositionsOp>, like);
  if (!layer.select(axis)) return like;
  layer.node.element = Element::int32;
  layer.node.inputs.count = 0;
  layer.node.shape = keep_only(layer.in, layer.node.axes);
  return layer.commit();
}

}  // namespace detail

/// Picks positions along `axis`, as NumPy's `take` does. The axes of `indices` take the place of that one.
constexpr Tensor gather(const LayerName& name, Tensor x, Tensor indices, Axis axis, GatherOptions options = {}) {
  detail::Draft layer(name, "gather", detail::operator_of<detail::GatherOp>, x);
  if (!layer.needs_tensor(indices) || !layer.select(axis) || !detail::needs_indices(layer, element_of(indices)) ||
      !detail::has_entries_for(layer, indices, layer.in.extent(axis)))
    return x;
  layer.node.shape = detail::gathered_shape(layer.in, layer.in.position(axis), detail::shape_in(indices));
  if (!layer.node.shape.well_formed())
    return layer.refuse(
        FaultKind::mixed_layouts,
        {"the axes of its indices, ", detail::say(detail::shape_in(indices), detail::Label::second),
         ", cannot take the place of ", detail::say(axis), " in ", detail::say(layer.in, detail::Label::first),
         ". The result needs at most 6 axes, ", "all numbered or with distinct names. Reshape the indices."});
  layer.add_input(indices);
  layer.add_options(detail::LookupOptions{layer.in.extent(axis), options.from_end ? 1 : 0});
  return layer.commit();
}

/// A learned row of features for each index. They are a new last axis, which is C if the others have names.
constexpr Tensor embedding(const LayerName& name, Tensor indices, const EmbeddingOptions& options) {
  detail::Draft layer(name, "embedding", detail::operator_of<detail::EmbeddingOp>, indices);
  if (!layer.at_least(1, "entries", options.entries) || !layer.at_least(1, "features", options.features) ||
      !detail::append_features(layer, options.features) || !detail::has_entries_for(layer, indices, options.entries))
    return indices;
  layer.add_options(detail::LookupOptions{options.entries, options.from_end ? 1 : 0});
  layer.add_weights(0, detail::checked_mul(options.entries, options.features));
  return layer.commit();
}

/// For each index, `depth` floats that are 0 but for a 1 at that index. They are a new last axis, as in `embedding`.
constexpr Tensor one_hot(const LayerName& name, Tensor indices, const OneHotOptions& options) {
  const bool checked = options.out_of_range.value_or(OutOfRange::zeros) == OutOfRange::error;
  detail::Draft layer(name, "one_hot",
                      checked ? detail::operator_of<detail::CheckedOneHotOp> : detail::operator_of<detail::OneHotOp>,
                      indices);
  if (!layer.at_least(1, "depth", options.depth)) return indices;
  if (!options.out_of_range)
    return layer.refuse_missing("out_of_range", " It is OutOfRange::error in PyTorch, and zeros elsewhere.");
  if (!detail::append_features(layer, options.depth)) return indices;
  layer.add_options(detail::LookupOptions{options.depth, options.from_end ? 1 : 0});
  return layer.commit();
}

/// An int32 tensor of the shape of `like`, which counts 0, 1, 2... along `axis`.
constexpr Tensor positions_like(const LayerName& name, Tensor like, Axis axis) {
  const Tensor positions = detail::count_along(name, like, axis);
  return detail::shape_in(positions) == detail::shape_in(like) ? positions
                                                               : broadcast_like(positions, like, name.where);
}

// The same, with no name.
constexpr Tensor gather(Tensor x, Tensor indices, Axis axis, GatherOptions options = {},
                        SourceLine at = SourceLine::here()) {
  return gather(at, x, indices, axis, options);
}
constexpr Tensor one_hot(Tensor indices, const OneHotOptions& options, SourceLine at = SourceLine::here()) {
  return one_hot(at, indices, options);
}
constexpr Tensor positions_like(Tensor like, Axis axis, SourceLine at = SourceLine::here()) {
  return positions_like(at, like, axis);
}

CONSTSHAPE_DETAIL_SLIPS(gather, .example = "gather(x, indices, axis(1))", .takes_axis = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(embedding, EmbeddingOptions,
                               .example = R"(embedding("words", ids, {.entries = 30522, .features = 384}))",
                               .needs_name = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(one_hot, OneHotOptions,
                               .example = "one_hot(labels, {.depth = 10, .out_of_range = OutOfRange::zeros})")

}  // namespace constshape
