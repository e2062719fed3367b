#pragma once

// Rotary position embedding: each pair of features is turned by an angle that depends on its position.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/queries.hpp>
#include <constshape/ops/activation/layer.hpp>
#include <constshape/ops/activation/math.hpp>
#include <constshape/ops/arithmetic/layer.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/convert/layer.hpp>
#include <constshape/ops/indexing/layer.hpp>
#include <constshape/ops/reshape/layer.hpp>

#include <cstdint>

namespace constshape {

/// Which of the 2n features that `rotary` turns make a pair. With `halves` they are i and i + n, as in Hugging Face's
/// rotate_half. With `neighbours` they are 2i and 2i + 1, as in GPT-J and ONNX's `interleaved`.
enum class Pairs : std::uint8_t { halves, neighbours };

/// The angles of `rotary`. Each tensor is [positions, pairs] or [batch axes..., positions, pairs].
struct RotaryTable {
  Tensor cos;  ///< Their cosines.
  Tensor sin;  ///< Their sines.
};

/// For `rotary`.
struct RotaryOptions {
  std::int64_t heads = unset;       ///< How many heads the last axis holds. Required.
  detail::Optional<Pairs> pairs{};  ///< Which features are turned together. Required.
};

/// For `rotary_table`.
struct RotaryTableOptions {
  std::int64_t features = unset;   ///< How many features of a head are turned. It must be even. Required.
  detail::Optional<float> base{};  ///< Called rope_theta in Hugging Face's configurations. Required.
};

namespace detail {

/// Its inputs are the features, the cosines and the sines.
struct RotaryOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("rotary");
  static constexpr Traits traits{.reads_strided = true, .channels = ChannelUse::last};

  struct Options {
    std::int64_t heads = 1;
    std::int64_t neighbours = 0;
  };

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const ShapeValue& in = layer.input_shape(layer.which_input);
    if (position == in.rank() - 1) return {};
    const int to = position + layer.node.shape.rank() - in.rank();
    return {in[position] == layer.node.shape[to] ? AxisMap::Kind::same : AxisMap::Kind::mixing, to};
  }
};

/// Checks a table against the layer's input, whose heads are `width` wide.
constexpr bool fits_rotary_table(const Draft& layer, const Node& cosines, const Node& sines, std::int64_t width) {
  const ShapeValue& table = cosines.shape;
  if (cosines.element != Element::float32 || sines.element != Element::float32)
    return layer.refuse(FaultKind::wrong_element,
                        {"its table is ", say(cosines.element != Element::float32 ? cosines.element : sines.element),
                         ", and must be float32. To make one from positions, call rotary_table."});
  if (table != sines.shape)
    return layer.refuse(FaultKind::misfit_operand, {"its cosines are ", say(table, Label::first), ", and its sines ",
                                                    say(sines.shape, Label::second), ". Give both one shape."});
  const int lacking = layer.in.rank() - table.rank();
  bool fits = lacking == 0 || table.rank() == 2;
  for (int i = 0; fits && i < table.rank() - 1; ++i)
    fits = table[i] == layer.in[lacking + i] || (table[i] == 1 && i < table.rank() - 2);
  if (!fits)
    return layer.refuse(
        FaultKind::misfit_operand,
        {"its table, ", say(table, Label::second), ", does not fit its input, ", say(layer.in, Label::first),
         ", which has ", say(layer.in[layer.in.rank() - 2], Label::expected),
         " positions. Make it [positions, pairs], or give it the input's batch axes too."});
  const std::int64_t pairs = table[table.rank() - 1];
  return pairs <= width / 2 ||
         layer.refuse(FaultKind::misfit_operand,
                      {"its table has ", say(pairs, Label::got), " angles for each position, and a head of ",
                       say(width), " features has only ", say(width / 2, Label::limit),
                       " pairs. Check .heads, and give one angle for each pair, not for each feature."});
}

constexpr bool can_make_rotary_table(const Draft& check, const RotaryTableOptions& options) {
  if (!check.at_least(2, "features", options.features) || !check.divides(".features", options.features, "a pair", 2))
    return false;
  if (!options.base) return check.refuse_missing("base", " Hugging Face calls it rope_theta. It is often 10000.");
  if (!check.finite("base", *options.base)) return false;
  return *options.base > 0 ||
         check.refuse(FaultKind::bad_option, {".", say("base", Label::option), " must be above 0."});
}

}  // namespace detail

/// Turns pairs of features in each head of [batch axes..., positions, heads * head width]. If the table has fewer
/// pairs than a head, it turns the first features and leaves the rest.
constexpr Tensor rotary(const LayerName& name, Tensor x, const RotaryTable& table, const RotaryOptions& options) {
  detail::Draft layer(name, "rotary", detail::operator_of<detail::RotaryOp>, x);
  if (!layer.needs_tensor(table.cos) || !layer.needs_tensor(table.sin) || !layer.at_least(1, "heads", options.heads))
    return x;
  if (!options.pairs)
    return layer.refuse_missing("pairs", " Hugging Face's rotate_half is Pairs::halves; GPT-J has Pairs::neighbours.");
  const int last = layer.in.rank() - 1;
  // The kernel needs a loop for each axis, and one for the heads.
  if (last < 1 || last + 1 == max_rank)
    return layer.refuse(FaultKind::wrong_layout, {"its input is ", detail::say(layer.in), ", and must be [positions, ",
                                                  "features], after at most three batch axes. Reshape it."});
  if (const int channels = layer.in.position(Axis::C); channels >= 0 && channels != last)
    return layer.refuse(FaultKind::wrong_layout, {"it turns the last axis, and in ", detail::say(layer.in),
                                                  " that is not C. Move C there with to_layout or transpose."});
  if (!layer.divides("features", layer.in[last], ".heads", options.heads) ||
      !detail::fits_rotary_table(layer, detail::Graph::node_of(table.cos), detail::Graph::node_of(table.sin),
                                 layer.in[last] / options.heads))
    return x;
  layer.node.axes = detail::only(last);
  layer.add_input(table.cos);
  layer.add_input(table.sin);
  layer.add_options(detail::RotaryOp::Options{options.heads, *options.pairs == Pairs::neighbours ? 1 : 0});
  return layer.commit();
}

// The same, with no name.
constexpr Tensor rotary(Tensor x, const RotaryTable& table, const RotaryOptions& options,
                        SourceLine at = SourceLine::here()) {
  return rotary(at, x, table, options);
}

/// The table whose angle for pair i is position / base ^ (2i / features). It has the axes of `positions`, which are
/// int32 or float, and then the pairs. Make it once, for all the layers that need it.
constexpr RotaryTable rotary_table(Tensor positions, const RotaryTableOptions& options,
                                   SourceLine at = SourceLine::here()) {
  const LayerName name(at);
  const detail::Draft check(name, "rotary_table", detail::operator_of<detail::InputOp>, positions);
  const float base = options.base.value_or(0);
  if (check.follows_fault() || !detail::can_make_rotary_table(check, options)) return {positions, positions};

  const std::int64_t pairs = options.features / 2;
  const Axis along = axis(check.in.rank());
  ShapeValue shape(Layout::none, check.in.extents());
  shape.append(along, 1);
  Tensor x = reshape(positions, shape, at);
  if (element_of(x) != Element::float32) x = cast(x, Element::float32, at);
  x = broadcast_to(x, shape.with(along, pairs), at);
  // In float and in this order, as the frameworks do it: a large position magnifies the last bit of a frequency.
  const Tensor pair = cast(detail::count_along(at, x, along), Element::float32, at);
  const Tensor frequencies = div(1, pow(base, div(pair, pairs, at), at), at);
  const Tensor angles = mul(x, broadcast_like(frequencies, x, at), at);
  return {cos(angles, at), sin(angles, at)};
}

}  // namespace constshape
