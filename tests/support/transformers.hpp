#pragma once

// Transformers for the tests of engines and reviews. Firmware includes this, so it needs only the core headers.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace test::transformers {

using namespace constshape;  // NOLINT(google-build-using-namespace)

constexpr Tensor normalised(const Name& name, Tensor x) { return layer_norm(name, x, Axis::C, {.epsilon = 1e-6F}); }

constexpr Tensor projected(const Name& name, Tensor x, std::int64_t units) {
  return dense(name, x, {.units = units, .per_position = true});
}

/// On NWC, with its norms first.
constexpr Tensor block(const Name& name, Tensor x, std::int64_t heads, bool causal = false) {
  const std::int64_t width = extent(x, Axis::C);
  const auto [q, k, v] = split<3>(projected(name / "qkv", normalised(name / "norm1", x), 3 * width), Axis::C);
  const Tensor mixed = attention(name / "attention", q, k, v, {.heads = heads, .causal = causal});
  x = add(x, projected(name / "proj", mixed, width));
  const Tensor wide = gelu(projected(name / "fc1", normalised(name / "norm2", x), 4 * width));
  return add(x, projected(name / "fc2", wide, width));
}

/// A block of each kind, and the product of each position's features with each other's.
constexpr Tensor small(Tensor x) {
  x = block("causal", block("full", x, 2), 4, true);
  return einsum("likeness", "nic,njc->nij", x, x * 0.125F);
}

/// timm's vit_tiny_patch16_224.
constexpr Tensor vit_tiny(Tensor x) {
  x = conv("patches", x, TorchDown{}, {.filters = 192, .kernel = 16, .stride = 16});
  x = reshape(to_layout(x, Layout::nhwc), Nwc<1, 196, 192>{});
  x = concat({constant_of_shape("class", x, Nwc<1, 1, 192>{}), x}, Axis::W);
  x = add(x, constant_of_shape("positions", x, Nwc<1, 197, 192>{}));
  for (int i = 0; i < 12; ++i) x = block(Name{"blocks"} / i, x, 3);
  return dense("head", flatten(slice(normalised("norm", x), {{Axis::W, 0, 1}})), {.units = 1000});
}

using SmallInput = Nwc<1, 22, 24>;

}  // namespace test::transformers
