#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/slips.hpp>

#include <cstdint>

namespace constshape {

/// For `cumsum`.
struct CumsumOptions {
  bool exclusive = false;  ///< Whether each element is left out of its own sum.
  bool reverse = false;    ///< Whether the sums run from the end.
};

namespace detail {

struct CumsumOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("cumsum");
  static constexpr Traits traits{.in_place = true};

  struct Options {
    int exclusive = 0;
    int reverse = 0;
  };

  /// As a causal window that is as long as the row.
  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const std::int64_t last = layer.node.shape[position] - 1;
    if (!has(layer.node.axes, position) || last == 0) return same_cell(position);
    const auto o = layer.options<Options>();
    return o.reverse != 0 ? sliding(position, 1, 1, o.exclusive, last) : sliding(position, 1, 1, -last, -o.exclusive);
  }

  static constexpr bool has_kernel(const LayerView& layer) {
    return layer.node.element == Element::float32 || layer.node.element == Element::int32;
  }
};

}  // namespace detail

/// The running sums along one axis, in float or in int32.
constexpr Tensor cumsum(const LayerName& name, Tensor x, Axis axis, CumsumOptions options = {}) {
  detail::Draft layer(name, "cumsum", detail::operator_of<detail::CumsumOp>, x);
  if (!layer.select(axis)) return x;
  layer.add_options(detail::CumsumOp::Options{options.exclusive ? 1 : 0, options.reverse ? 1 : 0});
  return layer.commit();
}

// The same, with no name.
constexpr Tensor cumsum(Tensor x, Axis axis, CumsumOptions options = {}, SourceLine at = SourceLine::here()) {
  return cumsum(at, x, axis, options);
}

CONSTSHAPE_DETAIL_SLIPS(cumsum, .example = "cumsum(x, Axis::W)", .takes_axis = true)

}  // namespace constshape
