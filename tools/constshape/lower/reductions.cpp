// Layers that reduce axes, or work along one.

#include <algorithm>

#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

/// Where the axes of `x` lie once some are dropped.
Positions order_without(const Operand& x, const Positions& dropped) {
  Positions order;
  for (const int axis : in_order(x.order.size())) {
    const auto earlier = std::ranges::count_if(dropped, [&](int other) { return x.place(other) < x.place(axis); });
    if (std::ranges::count(dropped, axis) == 0) order.push_back(x.place(axis) - static_cast<int>(earlier));
  }
  return order;
}

}  // namespace

Operand lower(const Site& site, const Reduce& op) {
  const Operand x = site.reals();
  const Axes axes = x.axes(op.axes);
  const bool pools = x.are_spatial(op.axes) && (op.reduction == Reduction::mean || op.reduction == Reduction::max);
  const bool keep = op.keep_axes;
  Operand y = site.call(x, {pools ? "" : spell(axes), keep ? "" : "{.keep_axes = false}"}, [&](const LayerName& own) {
    switch (op.reduction) {
      case Reduction::sum: return reduce_sum(own, x.tensor, axes, {keep});
      case Reduction::mean:
        return pools ? global_avg_pool(own, x.tensor, {keep}) : reduce_mean(own, x.tensor, axes, {keep});
      case Reduction::max:
        return pools ? global_max_pool(own, x.tensor, {keep}) : reduce_max(own, x.tensor, axes, {keep});
      case Reduction::min: return reduce_min(own, x.tensor, axes, {keep});
      default: return reduce_prod(own, x.tensor, axes, {keep});
    }
  });
  if (!keep) y.order = order_without(x, op.axes);
  return y;
}

Operand lower(const Site& site, const ArgMax& op) {
  using O = ArgmaxOptions;
  const Operand x = site.reals();
  Operand y = site.call(
      x, {spell(x.axis(op.axis)), Designated(op.options)("keep_axes", &O::keep_axes)("nan_wins", &O::nan_wins).text()},
      [&](const LayerName& own) { return argmax(own, x.tensor, x.axis(op.axis), op.options); });
  if (!op.options.keep_axes) y.order = order_without(x, {op.axis});
  return y;
}

Operand lower(const Site& site, const Softmax& op) {
  const Operand x = site.reals();
  return site.call(x, {spell(x.axis(op.axis))},
                   [&](const LayerName& own) { return softmax(own, x.tensor, x.axis(op.axis)); });
}

}  // namespace constshape::tool::ir
