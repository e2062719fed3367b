// The public queries on products and attention, against sums done by hand.

#include "support/transformers.hpp"

#include <doctest/doctest.h>

namespace product_queries {
namespace {

using namespace constshape;  // NOLINT(google-build-using-namespace)
using Kind = FindingKind;

// 22 positions of 24 features. A block has dense layers of 12 x 24 x 24 weights, and two products of 22 x 22 x 24.
using Small = Network<test::transformers::small, test::transformers::SmallInput>;
constexpr std::int64_t one_product = std::int64_t{22} * 22 * 24;
constexpr std::int64_t all_macs = 2 * (std::int64_t{22} * 12 * 24 * 24 + 2 * one_product) + one_product;
static_assert(Small::macs == all_macs && layer_facts<Small, "causal.attention">.macs == 2 * one_product);
static_assert(layer_facts<Small, "likeness">.macs == one_product);
static_assert(within_budget<Small, Budget{.macs = all_macs}> && !within_budget<Small, Budget{.macs = all_macs - 1}>);
static_assert(findings<Small>.empty() && portable<Small, Framework::keras, Framework::pytorch>);

template <bool Causal>
constexpr Tensor residual(Tensor x) {
  return add("sum", x, attention("mixed", x, x, x, {.heads = 2, .causal = Causal}));
}
using Words = Nwc<1, 10, 8>;
using Full = Network<residual<false>, Words>;
using Ordered = Network<residual<true>, Words>;
static_assert(receptive_field<Full, "sum", Axis::W> == ReceptiveField{10, 0, 0});
static_assert(receptive_field<Ordered, "sum", Axis::W> == ReceptiveField{10, 1, -9});
static_assert(findings<Ordered>.empty() && !same_layers<Full, Ordered>);

// Attention costs 16 MACs for each pair of positions.
static_assert(largest_input<residual<false>, Budget{.macs = 16 * 50 * 50}, Words>->extent(Axis::W) == 50);

/// The keys are pooled, so their cells do not line up with the queries', and need not.
constexpr Tensor fewer_keys(Tensor x) {
  const Tensor pooled = avg_pool(x, TfValid{}, {.kernel = 2, .stride = 2});
  return attention(x, pooled, pooled, {.heads = 1});
}
static_assert(findings<Network<fewer_keys, Words>>.count(Kind::misaligned_branches) == 0);

constexpr Tensor running_sum(Tensor x) { return x + cumsum(x, Axis::W); }
static_assert(findings<Network<running_sum, Words>>.count(Kind::misaligned_branches) == 0);

/// Batches that are out of line are found, though their axes lie in different places.
constexpr Tensor shifted_batches(Tensor x) {
  const Tensor later = to_layout(slice(x, {{Axis::W, 1, 10}}), Layout::ncw);
  return contract(slice(x, {{Axis::W, 0, 9}}), later, Axis::C);
}
static_assert(findings<Network<shifted_batches, Words>>.count(Kind::misaligned_branches) == 1);

template <int Past>
constexpr Tensor cached(Tensor queries, Tensor keys) {
  return attention(queries, keys, keys, {.heads = 1, .causal = true, .past = Past});
}
static_assert(findings<Network<cached<7>, Nwc<1, 3, 8>, Words>>.empty());

TEST_CASE("keys that a causal layer hides from every query are unread") {
  constexpr auto found = findings<Network<cached<0>, Nwc<1, 3, 8>, Words>>;
  REQUIRE(found.size() == 1);
  CHECK(found[0].text().contains("7 of the 10 cells of input 1 along W. The first are 3 to 9."));
}

constexpr Tensor over_channels(Tensor a, Tensor b) { return contract(a, b, Axis::C); }
constexpr Tensor as_matrices(Tensor a, Tensor b) { return matmul(a, b); }
constexpr Tensor as_letters(Tensor a, Tensor b) { return einsum("ik,kj->ij", a, b); }
constexpr Tensor by_rows(Tensor a, Tensor b) { return einsum("ik,jk->ij", a, b); }
template <auto Function>
using OfSquares = Network<Function, Shape<4, 4>, Shape<4, 4>>;
static_assert(same_layers<OfSquares<as_matrices>, OfSquares<as_letters>>);
static_assert(!same_layers<OfSquares<as_matrices>, OfSquares<by_rows>>);
static_assert(same_layers<Network<over_channels, Nchw<1, 4, 4, 4>, Nc<1, 4>>,
                          Network<over_channels, Nhwc<1, 4, 4, 4>, Nc<1, 4>>>);

/// Its mask is for 4 keys, which an input of 8 or 9 gives.
constexpr Tensor fixed_mask(Tensor x) {
  x = avg_pool(x, TfValid{}, {.kernel = 2, .stride = 2});
  return attention(x, x, x,
                   {.heads = 1, .key_mask = constant_of_shape("mask", x, Shape<1, 4>{}), .masked_row = MaskedRow::nan});
}

constexpr Tensor fixed_matrix(Tensor x) {
  return einsum("nwc,wv->nvc", avg_pool(x, TfValid{}, {.kernel = 2, .stride = 2}),
                constant_of_shape("mix", x, Shape<4, 4>{}));
}

TEST_CASE("an error in a product or in attention offers the input that works") {
  CHECK_MESSAGE((fault<fixed_mask, Words>.message.contains("input size that works is 9")),
                (fault<fixed_mask, Words>.message.view()));
  CHECK_MESSAGE((fault<fixed_matrix, Words>.message.contains("input size that works is 9")),
                (fault<fixed_matrix, Words>.message.view()));
}

}  // namespace
}  // namespace product_queries
