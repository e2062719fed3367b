#pragma once

// Products and attention, for every engine to check against the reference.

#include <limits>

#include "support/against_reference.hpp"

namespace test::products {

using namespace cs;  // NOLINT(google-build-using-namespace)

constexpr Tensor plain(Tensor a, Tensor b) { return matmul(a, b); }

/// Both are read through views: one backwards, and one repeated and transposed.
constexpr Tensor through_views(Tensor a, Tensor b) {
  const Tensor heads = transpose(reshape(a, Shape<2, 9, 3, 7>{}), {axis(0), axis(2), axis(1), axis(3)});
  const Tensor repeated = broadcast_to(slice(b, {{axis(3), 2, 9}}), Shape<2, 3, 21, 7>{});
  return matmul(slice(heads, {{axis(2), 7, 0, -1}}), transpose(repeated, {axis(0), axis(1), axis(3), axis(2)}));
}

/// The image is kept channels-last, and its two axes are summed in another order than they lie in.
constexpr Tensor gram(Tensor x) {
  const Tensor y = conv("conv", x, TfSame{}, {.filters = 18, .kernel = 1});
  return einsum("nchw,ndwh->ncd", y, slice(y, {{Axis::C, 1}}));
}

constexpr Tensor by_name(Tensor a, Tensor b) { return contract(a, b, Axis::C); }
constexpr Tensor columns_first(Tensor a, Tensor b) { return einsum("ikb,kjb->jib", a, b); }
constexpr Tensor outer(Tensor a, Tensor b) { return einsum("i,j->ij", a, b); }
constexpr Tensor row_by_row(Tensor a, Tensor b) { return einsum("ik,ik->i", a, b); }

template <template <class...> class Engine>
void check_products(double tolerance = 1e-4) {
  using Words = Named<Along<Axis::N, 2>, Along<axis("word"), 5>, Along<Axis::C, 12>>;
  check_against_reference<Engine, Network<plain, Shape<2, 37, 70>, Shape<2, 70, 83>>>(tolerance);
  check_against_reference<Engine, Network<plain, Shape<3, 1, 40>, Shape<40, 19>>>(tolerance);
  check_against_reference<Engine, Network<plain, Shape<20, 33>, Shape<2, 33, 1>>>(tolerance);
  check_against_reference<Engine, Network<through_views, Shape<2, 9, 21>, Shape<2, 1, 21, 10>>>(tolerance);
  check_against_reference<Engine, Network<gram, Nchw<2, 3, 5, 5>>>(tolerance);
  check_against_reference<Engine, Network<by_name, Nchw<2, 12, 3, 6>, Words>>(tolerance);
  check_against_reference<Engine, Network<columns_first, Shape<17, 6, 3>, Shape<6, 5, 3>>>(tolerance);
  check_against_reference<Engine, Network<outer, Shape<5>, Shape<18>>>(tolerance);
  check_against_reference<Engine, Network<row_by_row, Shape<6, 45>, Shape<6, 45>>>(tolerance);
}

/// The three lie side by side in one tensor.
template <int Heads, bool Causal>
constexpr Tensor packed(Tensor x) {
  const auto [q, k, v] = split<3>(x, axis(2));
  return attention(q, k, v, {.heads = Heads, .causal = Causal});
}

/// The large scale makes later tiles of keys outweigh earlier ones.
constexpr Tensor grouped(Tensor q, Tensor k, Tensor v) {
  return attention(q, k, v, {.heads = 4, .key_heads = 2, .scale = 6, .causal = true, .past = 70});
}

/// Some queries see no key at all.
template <MaskedRow Row>
constexpr Tensor boolean_mask(Tensor q, Tensor k, Tensor noise) {
  const Tensor mask = (noise > 0) & broadcast_like(slice(noise, {{axis(3), 0, 1}}) > -0.5F, noise);
  return attention(q, k, k, {.heads = 2, .mask = mask, .masked_row = Row});
}

constexpr Tensor additive_mask(Tensor q, Tensor k, Tensor noise) {
  const Tensor mask = select(noise > 0, -std::numeric_limits<float>::infinity(), noise);
  return attention(q, k, k, {.heads = 1, .causal = true, .mask = mask, .masked_row = MaskedRow::zeros});
}

constexpr Tensor padded_keys(Tensor q, Tensor k, Tensor noise) {
  return attention(q, k, k, {.heads = 3, .key_mask = noise > 0, .masked_score = -2});
}

/// Every key is masked as Hugging Face does it, so all have the same weight.
constexpr Tensor lowest_mask(Tensor x, Tensor noise) {
  const Tensor mask = noise * 0 + std::numeric_limits<float>::lowest();
  return attention(x, x, x, {.heads = 2, .key_mask = mask, .masked_row = MaskedRow::nan});
}

constexpr Tensor channels_first(Tensor x) {
  const Tensor y = to_layout(x, Layout::nwc);
  return attention(y, y, y, {.heads = 2});
}

/// The last values are NaN, and only the last queries see them.
constexpr Tensor hidden_nan(Tensor x, Tensor last) {
  const Tensor values = concat({slice(x, {{axis(0), 0, 17}}), last * 0 / (last * 0)}, axis(0));
  return attention(x, x, values, {.heads = 1, .causal = true});
}

/// One feature stands for all of a head's.
constexpr Tensor repeated_features(Tensor q, Tensor k) {
  const Tensor keys = broadcast_to(k, Shape<11, 3>{});
  return attention(broadcast_to(q, Shape<1, 3>{}), keys, keys, {.heads = 1});
}

/// No query sees a key, and some values are NaN.
constexpr Tensor nan_behind_mask(Tensor x, Tensor noise) {
  return attention(x, x, sqrt(x + 0.9F), {.heads = 1, .key_mask = noise > 9, .masked_row = MaskedRow::zeros});
}

/// The keys that are NaN are hidden by floats.
constexpr Tensor hidden_nan_keys(Tensor q, Tensor k, Tensor noise) {
  const Tensor spoilt = k * broadcast_like(reshape(sqrt(noise), Shape<2, 35, 1>{}), k);
  const Tensor mask = select(noise < 0, std::numeric_limits<float>::lowest(), noise);
  return attention(q, spoilt, k, {.heads = 2, .key_mask = mask, .masked_row = MaskedRow::nan});
}

template <template <class...> class Engine>
void check_attention(double tolerance = 1e-4) {
  using Queries = Shape<2, 19, 12>;
  using Keys = Shape<2, 35, 12>;
  check_against_reference<Engine, Network<packed<2, false>, Shape<1, 150, 3 * 2 * 32>>>(tolerance);
  check_against_reference<Engine, Network<packed<3, true>, Shape<2, 133, 3 * 3 * 5>>>(tolerance);
  check_against_reference<Engine, Network<grouped, Shape<5, 32>, Shape<75, 16>, Shape<75, 14>>>(tolerance);
  check_against_reference<Engine, Network<grouped, Shape<1, 80>, Shape<71, 40>, Shape<71, 36>>>(tolerance);
  check_against_reference<Engine, Network<boolean_mask<MaskedRow::zeros>, Queries, Keys, Shape<2, 2, 19, 35>>>(
      tolerance);
  check_against_reference<Engine, Network<boolean_mask<MaskedRow::nan>, Queries, Keys, Shape<2, 1, 19, 35>>>(tolerance);
  check_against_reference<Engine, Network<additive_mask, Shape<2, 3, 21, 8>, Shape<2, 3, 21, 8>, Shape<21, 21>>>(
      tolerance);
  check_against_reference<Engine, Network<padded_keys, Queries, Keys, Shape<2, 35>>>(tolerance);
  check_against_reference<Engine, Network<lowest_mask, Queries, Shape<1, 19>>>(tolerance);
  check_against_reference<Engine, Network<channels_first, Ncw<2, 6, 17>>>(tolerance);
  check_against_reference<Engine, Network<hidden_nan, Shape<19, 8>, Shape<2, 8>>>(tolerance);
  check_against_reference<Engine, Network<grouped, Shape<1, 4>, Shape<71, 2>, Shape<71, 2>>>(tolerance);
  check_against_reference<Engine, Network<repeated_features, Shape<1, 1>, Shape<11, 1>>>(tolerance);
  check_against_reference<Engine, Network<nan_behind_mask, Shape<1, 9, 12>, Shape<1, 9>>>(tolerance);
  check_against_reference<Engine, Network<hidden_nan_keys, Queries, Keys, Shape<2, 35>>>(tolerance);
  check_against_reference<Engine, Network<hidden_nan_keys, Shape<2, 1, 12>, Keys, Shape<2, 35>>>(tolerance);
}

}  // namespace test::products
