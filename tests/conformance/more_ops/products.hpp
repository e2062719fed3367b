#pragma once

// Products and attention, as record_products.py recorded them.

#include "conformance/ops/declarer.hpp"

#include <limits>

namespace conformance {

void product_ops(auto& visit) {
  const Declarer op{visit, "more_ops/fixtures/pytorch_", Source::pytorch};
  op("products", Inputs<Shape<2, 3, 5>, Shape<2, 4, 5>>{}, [](Tensor a, Tensor b) {
    const Tensor turned = transpose(b, {axis(0), axis(2), axis(1)});
    const Tensor rows = reshape(a, {{Axis::N, 2}, {axis("row"), 3}, {Axis::C, 5}});
    const Tensor columns = reshape(b, {{Axis::N, 2}, {axis("column"), 4}, {Axis::C, 5}});
    Tensors results;
    for (const Tensor x : Tensors{matmul(a, turned), matmul(a, squeeze(split<2>(turned, axis(0))[0], axis(0))),
                                  contract(rows, columns, {Axis::N, Axis::C}), einsum("bik,bjk->kji", a, b)})
      results.push_back(reshape(x, {Layout::none, {-1}}));
    return concat(results, axis(0));
  });
  op("fused_attention", Inputs<Shape<2, 5, 12>, Shape<2, 7, 6>, Shape<2, 7, 10>, Shape<2, 4, 5, 7>>{},
     [](Tensor q, Tensor k, Tensor v, Tensor noise) {
       return concat(
           {attention(q, k, v, {.heads = 4, .key_heads = 2}),
            attention(q, k, v, {.heads = 4, .key_heads = 2, .scale = 0.1F, .causal = true, .past = 0}),
            attention(q, k, v, {.heads = 4, .key_heads = 2, .causal = true, .past = 2}),
            attention(q, k, v, {.heads = 4, .key_heads = 2, .mask = noise > 2, .masked_row = MaskedRow::zeros}),
            attention(q, k, v, {.heads = 4, .key_heads = 2, .mask = noise, .masked_row = MaskedRow::zeros})},
           axis(0));
     });
  op("spelt_attention", Inputs<Shape<6, 3, 8>, Shape<6, 4, 8>, Shape<6, 4>>{}, [](Tensor q, Tensor k, Tensor noise) {
    const Tensor seen = noise >= 2.5F;
    const Tensor added = select(seen, 0, std::numeric_limits<float>::lowest());
    return concat({attention(q, k, k, {.heads = 2, .key_mask = seen, .masked_row = MaskedRow::nan}),
                   attention(q, k, k, {.heads = 2, .key_mask = seen, .masked_score = -1e9F}),
                   attention(q, k, k, {.heads = 2, .key_mask = added, .masked_row = MaskedRow::nan})},
                  axis(0));
  });
}

}  // namespace conformance
