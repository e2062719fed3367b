#include "onnx/operators/resize_target.hpp"

#include <constshape/primitives/index_maps.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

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
  double factor = std::max(shortest(scale), static_cast<double>(output) / static_cast<double>(input));
  if (detail::scaled(input, factor) < output) factor = std::nextafter(factor, HUGE_VAL);
  return factor;
}

Target by_sizes(Call& call, const Operand& x, const Positions& axes, const Extents& sizes) {
  const std::size_t policy = call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  Target target{x.extents};
  std::vector<float> scales;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    target.extents[static_cast<std::size_t>(axes[i])] = count_of({sizes[i]});
    scales.push_back(static_cast<float>(sizes[i]) / static_cast<float>(x.extent(axes[i])));
  }
  if (policy == 0) return target;
  const float scale = policy == 1 ? std::ranges::min(scales) : std::ranges::max(scales);
  target = by_scales(x, axes, std::vector(axes.size(), scale));
  for (const int axis : axes)
    if (to_integer(std::round(scale * static_cast<float>(x.extent(axis)))) !=
        target.extents[static_cast<std::size_t>(axis)])
      throw Refusal("keep_aspect_ratio_policy rounds a size up");
  return target;
}

std::vector<float> scales_in(Call& call, std::size_t index) {
  if (!call.has(index)) return call.attribute<std::vector<float>>("scales").value_or(std::vector<float>{});
  const Operand& given = call.known(index, "scales");
  if (given.size() > max_rank) throw Refusal("it has more scales than a tensor has axes");
  std::vector<float> scales(static_cast<std::size_t>(given.size()));
  for (std::int64_t i = 0; float& scale : scales) scale = static_cast<float>(given.at(i++));
  return scales;
}

/// Whether the library, which works in float, rounds every output's position as exact arithmetic does.
bool rounds_exactly(Coordinates coordinates, int input, int output, double factor) {
  const auto resampling =
      detail::Resampling::make(coordinates, input, output, factor > 0 ? static_cast<float>(1 / factor) : 0);
  for (int o = 0; o < output; ++o) {
    const std::int64_t twice = std::int64_t{input} * (2 * o + (coordinates == Coordinates::asymmetric ? 0 : 1));
    const std::int64_t exact =
        detail::divide_up(twice - (coordinates == Coordinates::asymmetric ? output : 2 * output), 2 * output);
    if (resampling.nearest(Rounding::half_down, o) != resampling.within(static_cast<int>(exact))) return false;
  }
  return true;
}

}  // namespace

Target by_scales(const Operand& x, const Positions& axes, const std::vector<float>& scales) {
  Target target{x.extents, std::vector<double>(x.extents.size(), 1)};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (std::isnan(scales[i]) || scales[i] <= 0 || scales[i] >= 0x1p24F)
      throw Refusal("a scale is " + std::to_string(scales[i]));
    const auto axis = static_cast<std::size_t>(axes[i]);
    target.extents[axis] = to_integer(scales[i] * static_cast<float>(x.extents[axis]));
    target.factors[axis] = factor_giving(count_of({target.extents[axis]}), x.extents[axis], scales[i]);
  }
  return target;
}

Target target_of(Call& call, const Operand& x, bool old) {
  const std::optional<Extents> listed = call.attribute<Extents>("axes");
  const Positions axes = listed && !listed->empty() ? x.positions(*listed) : positions_from(0, x.rank());
  const std::vector<float> scales = scales_in(call, old ? 1 : 2);
  const Extents sizes = !old && call.has(3) ? call.integers(3, "sizes") : Extents{};
  if (scales.empty() == sizes.empty()) throw Refusal("it needs either scales or sizes");
  if (scales.size() + sizes.size() != axes.size()) call.layer.fault(x, "it needs a scale or a size for each axis");
  if (x.size() == 0) throw Refusal("its input is empty");
  if (scales.empty()) return by_sizes(call, x, axes, sizes);
  call.ignore({"keep_aspect_ratio_policy"});
  Target target = by_scales(x, axes, scales);
  // PyTorch, like the library, leaves such an axis alone. ONNX Runtime does so only if no other one changes.
  for (std::size_t i = 0; i < x.extents.size() && call.session.document.exporter != Exporter::pytorch; ++i)
    if (target.factors[i] != 1 && x.extents[i] > 1 && target.extents[i] == x.extents[i] && target.extents != x.extents)
      throw Refusal("a scale other than 1 leaves axis " + std::to_string(i) + " the same size");
  return target;
}

Target with_ties_down(Target target, const Operand& x, Coordinates coordinates) {
  constexpr std::int64_t longest = 1 << 16;
  bool needed = false;
  std::vector<double> factors;
  for (std::size_t i = 0; i < x.extents.size(); ++i) {
    if (x.extents[i] > longest || target.extents[i] > longest || target.extents[i] < 1) return target;
    const auto input = static_cast<int>(x.extents[i]);
    const auto output = static_cast<int>(target.extents[i]);
    needed = needed || !rounds_exactly(coordinates, input, output, 0);
    float scale = static_cast<float>(output) / static_cast<float>(input);
    for (int tries = 0; tries < 4 && !rounds_exactly(coordinates, input, output, factor_giving(output, input, scale));
         ++tries)
      scale = std::nextafter(scale, HUGE_VALF);
    factors.push_back(factor_giving(output, input, scale));
  }
  if (needed) target.factors = factors;
  return target;
}

}  // namespace constshape::tool::onnx
