
#include <algorithm>
#include <charconv>
#include <cmath>

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// The number with the fewest digits that is the same float, so that 0.7 is written as 0.7.
double shortest(float number) {
  char text[32]{};
  double value = 0;
  std::from_chars(text, std::to_chars(text, std::end(text), number).ptr, value);
  return value;
}

/// The library multiplies in double, and ONNX Runtime in float.
double factor_giving(std::int64_t output, std::int64_t input, float scale) {
  const double factor = std::max(shortest(scale), static_cast<double>(output) / static_cast<double>(input));
  return static_cast<double>(input) * factor < static_cast<double>(output) ? std::nextafter(factor, HUGE_VAL) : factor;
}

Resize by_scales(Tensor x, const Positions& axes, const std::vector<float>& scales) {
  Resize how{x->extents, std::vector<double>(x->extents.size(), 1)};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (std::isnan(scales[i]) || scales[i] <= 0 || scales[i] >= 0x1p24F)
      throw Refusal("a scale is " + std::to_string(scales[i]));
    const std::int64_t size = Number(double{scales[i] * static_cast<float>(x->extent(axes[i]))}).integer;
    at(how.target, axes[i]) = count_of({size});
    at(how.factors, axes[i]) = factor_giving(size, x->extent(axes[i]), scales[i]);
  }
  return how;
}

Resize by_sizes(Call& call, Tensor x, const Positions& axes, const Extents& sizes) {
  const std::size_t policy = call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  Resize how{x->extents};
  std::vector<float> scales;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    at(how.target, axes[i]) = count_of({sizes[i]});
    scales.push_back(static_cast<float>(sizes[i]) / static_cast<float>(x->extent(axes[i])));
  }
  if (policy == 0) return how;
  const float scale = policy == 1 ? std::ranges::min(scales) : std::ranges::max(scales);
  how = by_scales(x, axes, std::vector(axes.size(), scale));
  for (const int axis : axes)
    if (std::llround(scale * static_cast<float>(x->extent(axis))) != at(how.target, axis))
      throw Refusal("keep_aspect_ratio_policy rounds a size up");
  return how;
}

std::vector<float> scales_in(Call& call, std::size_t index) {
  if (!call.has(index)) return call.attribute<std::vector<float>>("scales").value_or(std::vector<float>{});
  const Tensor given = call.known(index, "scales");
  if (given->size() > max_rank) throw Refusal("it has more scales than a tensor has axes");
  return given->array().floats();
}

/// Of a Resize node, or with `old` of one before opset 11 or an Upsample.
Resize target_of(Call& call, bool old) {
  const std::vector<float> scales = scales_in(call, old ? 1 : 2);
  const Extents sizes = !old && call.has(3) ? call.integers(3, "sizes") : Extents{};
  if (scales.empty() == sizes.empty()) throw Refusal("it needs either scales or sizes");
  const Tensor x = call.input(0);
  const Positions axes = axes_or_all(x, call.attribute<Extents>("axes"));
  if (scales.size() + sizes.size() != axes.size()) fault(x, "it needs a scale or a size for each axis");
  if (x->size() == 0) throw Refusal("its input is empty");
  if (scales.empty()) return by_sizes(call, x, axes, sizes);
  call.ignore({"keep_aspect_ratio_policy"});
  Resize how = by_scales(x, axes, scales);
  // PyTorch, like the library, leaves such an axis alone. ONNX Runtime does so only if no other one changes.
  for (std::size_t i = 0; i < how.target.size() && call.exporter != Exporter::pytorch; ++i)
    if (how.factors[i] != 1 && x->extents[i] > 1 && how.target[i] == x->extents[i] && how.target != x->extents)
      throw Refusal("a scale other than 1 leaves axis " + std::to_string(i) + " the same size");
  return how;
}

/// Whether the library, which works in float, rounds every output's position as exact arithmetic does.
bool rounds_exactly(Coordinates coordinates, int input, int output, double factor) {
  const auto resampling = Resampling::make(coordinates, input, output, factor > 0 ? static_cast<float>(1 / factor) : 0);
  for (int o = 0; o < output; ++o) {
    const std::int64_t twice = std::int64_t{input} * (2 * o + (coordinates == Coordinates::asymmetric ? 0 : 1));
    const std::int64_t exact = (twice - 1 + (coordinates == Coordinates::asymmetric ? output : 0)) / (2 * output);
    if (resampling.nearest(Rounding::half_down, o) != resampling.within(static_cast<int>(exact))) return false;
  }
  return true;
}

/// ONNX's default takes the lower neighbour on a tie. Where rounding errors would lift an output over one, a factor
/// that is a hair too large keeps it below. Empty if none is needed.
std::vector<double> factors_for_ties(const Resize& how, Tensor x) {
  constexpr std::int64_t longest = 1 << 16;
  bool needed = false;
  std::vector<double> factors;
  for (std::size_t i = 0; i < how.target.size(); ++i) {
    if (x->extents[i] > longest || how.target[i] > longest || how.target[i] < 1) return {};
    const auto input = static_cast<int>(x->extents[i]);
    const auto output = static_cast<int>(how.target[i]);
    needed = needed || !rounds_exactly(how.coordinates, input, output, 0);
    float scale = static_cast<float>(output) / static_cast<float>(input);
    for (int tries = 0;
         tries < 4 && !rounds_exactly(how.coordinates, input, output, factor_giving(output, input, scale)); ++tries)
      scale = std::nextafter(scale, HUGE_VALF);
    factors.push_back(factor_giving(output, input, scale));
  }
  return needed ? factors : std::vector<double>();
}

/// Upsample, and Resize in opset 10. Its nearest neighbour is the one below when it enlarges, and else the one above.
Tensor old_resize_op(Call& call) {
  const bool linear = call.choice("mode", {"nearest", "linear", "bilinear"}) > 0;
  Resize how = target_of(call, true);
  how.linear = linear;
  const Tensor x = call.input(0);
  if (linear) return resize(x, how, call.name);
  Resize shrinking = how;
  shrinking.rounding = Rounding::ceil;
  for (std::size_t i = 0; i < how.target.size(); ++i) {
    shrinking.target[i] = std::min(x->extents[i], how.target[i]);
    (how.factors[i] < 1 ? how : shrinking).factors[i] = 1;
  }
  return resize(resize(x, shrinking, call.name), how, call.name);
}

Tensor resize_op(Call& call) {
  if (call.node.opset < 11) return old_resize_op(call);
  constexpr Coordinates all_coordinates[] = {Coordinates::half_pixel,           Coordinates::asymmetric,
                                             Coordinates::align_corners,        Coordinates::pytorch_half_pixel,
                                             Coordinates::half_pixel_symmetric, Coordinates::tf_half_pixel_for_nn};
  constexpr Rounding roundings[] = {Rounding::half_down, Rounding::half_up, Rounding::floor, Rounding::ceil};
  const bool linear = call.choice("mode", {"nearest", "linear"}) == 1;
  const Coordinates coordinates = all_coordinates[call.choice(
      "coordinate_transformation_mode", {"half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel",
                                         "half_pixel_symmetric", "tf_half_pixel_for_nn"})];
  const Rounding rounding =
      roundings[call.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})];
  // These matter to a cubic resize or a crop alone.
  call.ignore({"cubic_coeff_a", "exclude_outside", "extrapolation_value"});
  call.pass_over(1);
  const Resize target = target_of(call, false);
  Resize how{target.target, target.factors, linear, coordinates, rounding};
  const Tensor x = call.input(0);
  if (!linear && rounding == Rounding::half_down && how.factors.empty() &&
      (coordinates == Coordinates::half_pixel || coordinates == Coordinates::asymmetric))
    how.factors = factors_for_ties(how, x);
  if (call.flag("antialias") && linear && !std::ranges::equal(how.target, x->extents, std::greater_equal{}))
    throw Refusal("antialias is 1, and it shrinks");
  return resize(x, how, call.name);
}

}  // namespace

Operators resizes() { return {{"Resize", resize_op}, {"Upsample", old_resize_op}}; }

}  // namespace constshape::tool::onnx
