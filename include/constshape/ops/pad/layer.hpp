#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/operand.hpp>
#include <constshape/ops/common/per_axis.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/primitives/functions.hpp>

#include <cstdint>

namespace constshape {

/// For `pad`.
struct PadOptions {
  PerAxis before = 0;                ///< Elements to add at the start of each axis.
  PerAxis after = 0;                 ///< Elements to add at its end.
  PadMode mode = PadMode::constant;  ///< What they hold.
  float value = 0;                   ///< For a constant pad. In int8 it is quantized, so 0 gives the zero point.
  Axes axes{};                       ///< Those that the lists refer to. Left out, they are the spatial axes.
};

namespace detail {

struct PadOp : MoveOp {
  static constexpr OperatorId id = operator_id("pad");
  static constexpr Traits traits{.walk = Walk::by_element};

  struct Options {
    std::int64_t before[max_rank]{};  ///< By position.
    PadMode mode = PadMode::constant;
    float value = 0;
  };

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const auto o = layer.options<Options>();
    AxisMap map = sliding(position, 1, 1, -o.before[position], -o.before[position]);
    map.border = o.mode;
    return map;
  }

  static constexpr Int8Form int8_form(const LayerView& layer) {
    const auto o = layer.options<Options>();
    return {.kind = o.mode == PadMode::constant ? Int8Kind::pad : Int8Kind::plain,
            .scale = Scale::input,
            .number = o.value};
  }

  static constexpr bool same_options(const LayerView& a, const LayerView& b) {
    return a.options<Options>().value == b.options<Options>().value && reads_alike(a, b);
  }
};

constexpr bool check_pad(const Draft& layer, PadMode mode, Axis axis, std::string_view option, std::int64_t pad) {
  if (pad == unset) return layer.refuse_missing(option);
  const std::int64_t extent = layer.in.extent(axis);
  const std::int64_t most =
      mode == PadMode::reflect ? extent - 1 : (mode == PadMode::symmetric ? extent : max_window_number);
  return (pad >= 0 && pad <= most) ||
         layer.refuse(FaultKind::out_of_range,
                      {".", say(option, Label::option), " is ", say(pad, Label::value), " along ", say(axis), " of ",
                       say(layer.in), ". In this mode, keep it within 0 and ", say(most, Label::limit), "."});
}

}  // namespace detail

/// Adds elements at the ends of some axes.
constexpr Tensor pad(const LayerName& name, Tensor x, const PadOptions& o) {
  detail::Draft layer(name, "pad", detail::operator_of<detail::PadOp>, x);
  Axes axes = o.axes;
  if (axes.size() == 0 && !layer.needs_image()) return x;
  for (int i = 0; o.axes.size() == 0 && i < layer.layout.spatial_rank; ++i)
    axes.push_back(layer.in.axis_at(layer.layout.first_spatial + i));
  if (!layer.select(axes) || !fits(layer, "before", o.before, axes.size()) ||
      !fits(layer, "after", o.after, axes.size()))
    return x;

  if (!detail::Operand(o.value).fits(layer.node.element))
    return detail::refuse_number(layer, ".", "value", layer.node.element);

  detail::PadOp::Options stored{.mode = o.mode, .value = o.value};
  int i = 0;
  for (const Axis axis : axes) {
    if (!detail::check_pad(layer, o.mode, axis, "before", o.before.values[i]) ||
        !detail::check_pad(layer, o.mode, axis, "after", o.after.values[i]))
      return x;
    const int position = layer.in.position(axis);
    stored.before[position] = o.before.values[i];
    layer.node.shape[position] = detail::checked_add(layer.in[position], o.before.values[i] + o.after.values[i]);
    ++i;
  }
  layer.add_options(stored);
  return layer.commit();
}

constexpr Tensor pad(Tensor x, const PadOptions& options, SourceLine at = SourceLine::here()) {
  return pad(at, x, options);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(pad, PadOptions, .example = "pad(x, {.before = 1, .after = 1})")

}  // namespace constshape
