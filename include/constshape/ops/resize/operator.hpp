#pragma once

#include <constshape/graph/operator_defaults.hpp>
#include <constshape/padding/taps.hpp>
#include <constshape/primitives/functions.hpp>

#include <cstdint>

namespace constshape::detail {

struct Ratio {
  std::int64_t above;
  std::int64_t below;
};

/// The simplest fraction that a float may have been rounded from, by continued fractions.
constexpr Ratio simplest_ratio(double value) {
  Ratio before{0, 1};
  Ratio ratio{1, 0};
  for (double rest = value;;) {
    const auto whole = static_cast<std::int64_t>(rest);
    const Ratio next{whole * ratio.above + before.above, whole * ratio.below + before.below};
    const double error = static_cast<double>(next.above) / static_cast<double>(next.below) / value - 1;
    if (error * error < 0x1p-46) return next;
    before = ratio;
    ratio = next;
    rest = 1 / (rest - static_cast<double>(whole));
  }
}

struct ResizeOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("resize");
  static constexpr Traits traits{.family = Family::sampling, .rescales = true, .channels = ChannelUse::first};

  struct Options {
    int linear = 0;
    Rounding rounding = Rounding::floor;
    Coordinates coordinates = Coordinates::asymmetric;
    float steps[max_spatial_rank]{};  ///< 1 / factor, or 0 if a size was given.
  };

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    if (!has(spatial_axes(layer.node.shape), position)) return same_cell(position);
    const std::int64_t input = layer.input_shape()[position];
    const std::int64_t output = layer.node.shape[position];
    if (larger(input, output) > max_window_number) return {};  // Their product could overflow.
    const auto o = layer.options<Options>();
    AxisMap map =
        exact_map(o, position, input, output, o.steps[position - facts(layer.node.shape.layout()).first_spatial]);
    map.border = PadMode::edge;
    return map;
  }

  /// To the nearest neighbour it only moves elements.
  static constexpr bool has_kernel(const LayerView& layer) {
    return layer.options<Options>().linear == 0 || layer.node.element == Element::float32;
  }
  static constexpr Int8Form int8_form(const LayerView& layer) {
    return has_kernel(layer) ? MoveOp::int8_form(layer) : Int8Form{};
  }

 private:
  /// `Resampling` in exact arithmetic, and without its clamp. A neighbour whose weight is 0 is not read.
  static constexpr AxisMap exact_map(const Options& o, int position, std::int64_t input, std::int64_t output,
                                     float given_step) {
    const Coordinates mode = o.coordinates;
    if (output == 1 && (mode == Coordinates::align_corners || mode == Coordinates::pytorch_half_pixel))
      return sliding(position, 0, 1, 0, 0);
    Ratio step = given_step > 0 ? simplest_ratio(double{given_step}) : Ratio{input, output};
    if (mode == Coordinates::align_corners) step = {input - 1, output - 1};

    // Where output 0 lies, in units of which an input cell has `unit`.
    const std::int64_t unit = 2 * step.below;
    std::int64_t start = mode == Coordinates::asymmetric || mode == Coordinates::align_corners ? 0 : step.above;
    if (start != 0 && mode != Coordinates::tf_half_pixel_for_nn) start -= step.below;
    if (mode == Coordinates::half_pixel_symmetric) start += input * step.below - output * step.above;
    if (o.linear != 0) return sliding(position, 2 * step.above, unit, start, start + unit - 1);
    const std::int64_t roundings[] = {0, unit - 1, step.below - 1, step.below};  // Indexed by Rounding.
    start += roundings[static_cast<int>(o.rounding)];
    return sliding(position, 2 * step.above, unit, start, start);
  }
};

}  // namespace constshape::detail
