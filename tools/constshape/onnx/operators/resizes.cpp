#include <algorithm>

#include "onnx/operators/operators.hpp"
#include "onnx/operators/resize_target.hpp"

namespace constshape::tool::onnx {
namespace {

struct Sampling {
  bool linear = false;
  Coordinates coordinates = Coordinates::asymmetric;
  Rounding rounding = Rounding::floor;
};

/// The library resizes the spatial axes of an image, so two axes that stay as they are serve as its batch and channels.
// NOLINTNEXTLINE(misc-no-recursion): each call adds an axis that stays, and two are enough.
Operand resized(Call& call, const Operand& x, Target target, const Sampling& sampling) {
  if (target.extents == x.extents) return x;
  Positions order;
  for (const int axis : {0, 1, x.rank() - 1, 2, 3, 4})
    if (order.size() < 2 && axis < x.rank() && x.extent(axis) == target.extents[static_cast<std::size_t>(axis)] &&
        std::ranges::count(order, axis) == 0)
      order.push_back(axis);
  if (order.size() < 2) {
    if (x.rank() >= 5) throw Refusal("it resizes more than three axes");
    const Extents extents = target.extents;
    target.extents.insert(target.extents.begin(), 1);
    if (!target.factors.empty()) target.factors.insert(target.factors.begin(), 1);
    return call.step.reshape(resized(call, call.step.reshape(x, with_unit_axes(x, {0})), target, sampling), extents);
  }
  Extents sizes;
  std::vector<double> by;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axis == order[0] || axis == order[1]) continue;
    order.push_back(axis);
    sizes.push_back(target.extents[static_cast<std::size_t>(axis)]);
    if (!target.factors.empty()) by.push_back(target.factors[static_cast<std::size_t>(axis)]);
  }
  const PerAxis size = by.empty() ? per_axis(sizes) : PerAxis{};
  const Factors factor = by.empty() ? Factors{} : factors(by);
  const Value image =
      call.layer.floats(call.step.transpose(call.step.cast(x, sampling.linear ? x.type : Type::float32), order));
  const Value y = sampling.linear
                      ? call.builder.resize_bilinear(call.layer.name(), image, {size, factor, {}, sampling.coordinates})
                      : call.builder.resize_nearest(call.layer.name(), image,
                                                    {size, factor, {}, sampling.coordinates, sampling.rounding});
  return call.step.cast(call.step.transpose(call.layer.result(Type::float32, y), inverse(order)), x.type);
}

/// Upsample, and Resize in opset 10. Its nearest neighbour is the one below when it enlarges, and else the one above.
Operand old_resize_op(Call& call) {
  const bool linear = call.choice("mode", {"nearest", "linear", "bilinear"}) > 0;
  const Operand& x = call.input(0);
  Target target = target_of(call, x, true);
  if (linear) return resized(call, x, target, {.linear = true});
  Target shrunk = target;
  for (std::size_t i = 0; i < x.extents.size(); ++i) {
    shrunk.extents[i] = std::min(x.extents[i], target.extents[i]);
    (target.factors[i] < 1 ? target : shrunk).factors[i] = 1;
  }
  return resized(call, resized(call, x, shrunk, {.rounding = Rounding::ceil}), target, {});
}

Operand resize_op(Call& call) {
  if (call.node.opset < 11) return old_resize_op(call);
  constexpr Coordinates coordinates[] = {Coordinates::half_pixel,           Coordinates::asymmetric,
                                         Coordinates::align_corners,        Coordinates::pytorch_half_pixel,
                                         Coordinates::half_pixel_symmetric, Coordinates::tf_half_pixel_for_nn};
  constexpr Rounding roundings[] = {Rounding::half_down, Rounding::half_up, Rounding::floor, Rounding::ceil};
  const Sampling sampling{
      call.choice("mode", {"nearest", "linear"}) == 1,
      coordinates[call.choice("coordinate_transformation_mode",
                              {"half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel",
                               "half_pixel_symmetric", "tf_half_pixel_for_nn"})],
      roundings[call.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})]};
  // These matter to a cubic resize or a crop alone.
  call.ignore({"cubic_coeff_a", "exclude_outside", "extrapolation_value"});
  call.ignore(1);
  const bool antialias = call.flag("antialias");
  const Operand& x = call.input(0);
  Target target = target_of(call, x, false);
  if (!sampling.linear && sampling.rounding == Rounding::half_down && target.factors.empty() &&
      (sampling.coordinates == Coordinates::half_pixel || sampling.coordinates == Coordinates::asymmetric))
    target = with_ties_down(target, x, sampling.coordinates);
  if (antialias && sampling.linear && !std::ranges::equal(target.extents, x.extents, std::greater_equal{}))
    throw Refusal("antialias is 1, and it shrinks");
  return resized(call, x, target, sampling);
}

}  // namespace

Operand enlarged(Call& call, const Operand& x, const Extents& repeats) {
  const Target target = by_scales(x, positions_from(0, x.rank()), {repeats.begin(), repeats.end()});
  return resized(call, x, target, {false, Coordinates::half_pixel, Rounding::half_up});
}

Operators resizes() { return {{"Resize", resize_op}, {"Upsample", old_resize_op}}; }

}  // namespace constshape::tool::onnx
