#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/product/layer.hpp>

#include <utility>
#include <vector>

namespace constshape::reference::detail {

inline void sum_products(const Call& call, Array& out) {
  const auto o = call.options<ProductOp::Options>();
  ShapeValue sums(Layout::none, {1, 1, 1, 1, 1, 1});
  for (int i = 0; i < call.in().shape.rank(); ++i)
    if (const int loop = o.loop_of[0][i]; loop >= ProductOp::first_sum)
      sums[loop - ProductOp::first_sum] = call.in().shape[i];
  const auto factor = [&](int t, const Index& at, const Index& term) {
    Index from;
    for (int i = 0; i < max_rank; ++i) {
      const int loop = o.loop_of[t][i];
      from[i] = loop < ProductOp::first_sum ? at[loop] : term[loop - ProductOp::first_sum];
    }
    return call.in(t)[from];
  };
  out.fill([&](const Index& at) {
    double sum = 0;
    for_each_index(sums, [&](const Index& term) { sum += factor(0, at, term) * factor(1, at, term); });
    return sum;
  });
}

/// A square matrix fits either way round.
inline std::vector<OtherOptions> with_one_transposed(const LayerView& layer) {
  std::vector<OtherOptions> found;
  for (int t = 0; t < 2; ++t) {
    const ShapeValue& shape = layer.input_shape(t);
    const int last = shape.rank() - 1;
    if (last < 1 || shape[last] != shape[last - 1]) continue;
    auto o = layer.options<ProductOp::Options>();
    std::swap(o.loop_of[t][last], o.loop_of[t][last - 1]);
    found.emplace_back(o, t == 0 ? "the first tensor transposed" : "the second tensor transposed");
  }
  return found;
}

inline const Reference product_reference{ProductOp::id, sum_products, with_one_transposed};

}  // namespace constshape::reference::detail
