// The shapes and costs of products and attention, and what they refuse.

#include "refusal.hpp"

#include <limits>

namespace {

using namespace constshape;
using enum Axis;

constexpr ShapeValue tokens{Layout::nwc, {2, 5, 12}};
constexpr ShapeValue memory{Layout::nwc, {2, 7, 12}};

constexpr ShapeValue numbered(std::initializer_list<std::int64_t> extents) { return {Layout::none, extents}; }

constexpr Tensor product(Tensor a, Tensor b) { return matmul(a, b); }
static_assert(expect_shape<Network<product, Shape<4, 2, 3>, Shape<3, 5>>::Output, Shape<4, 2, 5>>);
static_assert(expect_shape<Network<product, Nwc<4, 2, 3>, Io<3, 5>>::Output,
                           Named<Along<N, 4>, Along<W, 2>, Along<out_axis, 5>>>);
static_assert(expect_shape<Network<product, Nwc<4, 2, 3>, Ncw<4, 3, 5>>::Output, Shape<4, 2, 5>>);
static_assert(Network<product, Shape<2, 3>, Shape<4, 3, 5>>::macs == 4 * 2 * 3 * 5);

constexpr Tensor over_channels(Tensor a, Tensor b) { return contract(a, b, C); }
using Queries = Named<Along<axis("query"), 6>, Along<C, 3>, Along<N, 2>>;
static_assert(expect_shape<Network<over_channels, Ncw<2, 3, 4>, Queries>::Output,
                           Named<Along<N, 2>, Along<W, 4>, Along<axis("query"), 6>>>);

/// The arena holds the input and the output, and nothing for the heads or the scores.
constexpr Tensor packed(Tensor x) {
  const auto [q, k, v] = split<3>(x, C);
  return attention(q, k, v, {.heads = 4});
}
using Packed = Network<packed, Nwc<1, 1000, 3 * 64>>;
static_assert(Packed::macs == 2 * 1000 * 1000 * 64 && Packed::arena_bytes == 4 * 1000 * 64 * 4);

constexpr Tensor scores_by_hand(Tensor x) {
  const Tensor heads = reshape(x, Shape<10, 4, 16>{});
  return matmul(transpose(heads, {axis(1), axis(0), axis(2)}), transpose(heads, {axis(1), axis(2), axis(0)}));
}
static_assert(Network<scores_by_hand, Shape<10, 64>>::arena_bytes == (10 * 64 + 4 * 10 * 10) * 4);

TEST_CASE("products refuse") {
  CHECK_REFUSED(matmul(x, y), misfit_operand, "matmul", "the batches differ: 2 along 0 of 2x3x4, and 1 along 0",
                numbered({2, 3, 4}), numbered({1, 4, 5}));
  CHECK_REFUSED(matmul(x, y), mixed_layouts, "matmul", "3x4 meets 4. Give each two", numbered({3, 4}), numbered({4}));
  CHECK_REFUSED(matmul(x, y), mixed_layouts, "matmul", "NHWC 2x8x10x4 meets NCHW", test::image, test::planar);
  CHECK_REFUSED(matmul(x, y > 0), mixed_elements, "matmul", "float32 meets boolean");
  CHECK_REFUSED(contract(x, y, H), unknown_axis, "contract", "its second tensor, NC 2x4, has no axis H", test::image,
                test::features);
  CHECK_REFUSED(contract(x, y, C), misfit_operand, "contract", "the batches differ: 5 along W", tokens, memory);
  CHECK_REFUSED(contract(x, y, C), wrong_layout, "contract", "it matches axes by name", tokens, numbered({12}));
  CHECK_REFUSED(einsum("ij,ij", x, y), bad_option, "einsum", "the equation ij,ij must have a letter for each axis");
  CHECK_REFUSED(einsum("...i,i->", x, y), bad_option, "einsum", "the equation ...i,i-> must have a letter");
  CHECK_REFUSED(einsum("ii,i->i", x, y), bad_option, "einsum", "the equation ii,i->i repeats a letter");
  CHECK_REFUSED(einsum("abcdefg,a->a", x, y), bad_option, "einsum", "the equation abcdefg,a->a has a term of more");
  CHECK_REFUSED(einsum("ij,ij->", x, y), wrong_list_length, "einsum", "the equation ij,ij-> has 2 letters for NHWC");
}

TEST_CASE("attention refuses tensors that do not fit") {
  CHECK_REFUSED(attention(x, y, y, {.heads = 2}), wrong_layout, "attention", "its queries are NHWC 2x8x10x4");
  CHECK_REFUSED(attention(x, y, y, {.heads = 2}), wrong_layout, "attention", "its keys are NCW 2x12x7", tokens,
                {Layout::ncw, {2, 12, 7}});
  CHECK_REFUSED(attention(x, x, x, {.heads = 2}), wrong_layout, "attention", "its queries are NC 2x4", test::features);
  CHECK_REFUSED(attention(x, y, x, {.heads = 2}), misfit_operand, "attention", "there are 7 keys", tokens, memory);
  CHECK_REFUSED(attention(x, y, y, {.heads = 2}), misfit_operand, "attention", "the batches differ: 2 in", tokens,
                numbered({3, 7, 12}));
  CHECK_REFUSED(attention(x, y, y, {.heads = 2}), misfit_operand, "attention", "a head is 6 wide in the queries",
                tokens, numbered({2, 7, 6}));
}

TEST_CASE("attention refuses options that do not fit") {
  CHECK_REFUSED(attention(x, x, x, {}), missing_option, "attention", "the option .heads", tokens);
  CHECK_REFUSED(attention(x, x, x, {.heads = 3, .key_heads = 2}), indivisible, "attention",
                "heads (3) must divide by key_heads (2)", tokens);
  CHECK_REFUSED(attention(x, x, x, {.heads = 1, .scale = std::numeric_limits<float>::infinity()}), bad_option,
                "attention", "scale is infinite", tokens);
  CHECK_REFUSED(attention(x, y, y, {.heads = 1, .causal = true}), missing_option, "attention", "the option .past",
                tokens, memory);
  CHECK_REFUSED(attention(x, x, x, {.heads = 1, .past = 1}), bad_option, "attention", ".past is only for", tokens);
}

TEST_CASE("attention refuses masks that do not fit") {
  static constexpr auto nan = MaskedRow::nan;
  CHECK_REFUSED(attention(x, x, x, {.heads = 2, .mask = y, .masked_row = nan}), misfit_operand, "attention",
                "its mask, 2x5, has 2 along 0 for 5 queries", tokens, numbered({2, 5}));
  CHECK_REFUSED(attention(x, x, x, {.heads = 2, .mask = y, .masked_row = nan}), misfit_operand, "attention",
                "its mask, 2x3x5x5, has 3 along 1 for 2 heads", tokens, numbered({2, 3, 5, 5}));
  CHECK_REFUSED(attention(x, x, x, {.heads = 2, .key_mask = y, .masked_row = nan}), wrong_layout, "attention",
                "its mask is 2x5x5", tokens, numbered({2, 5, 5}));
  CHECK_REFUSED(attention(x, x, x, {.heads = 2, .key_mask = cast(y, cs::Element::int32)}), wrong_element, "attention",
                "its mask is int32", tokens, numbered({2, 5}));
  CHECK_REFUSED(attention(x, x, x, {.heads = 2, .mask = y, .key_mask = y}), bad_option, "attention",
                ".key_mask is only for", tokens);
  CHECK_REFUSED(attention(x, x, x, {.heads = 2, .mask = y, .masked_score = -1e9F}), bad_option, "attention",
                ".masked_score is only for a mask of bools", tokens, numbered({5, 5}));
}

}  // namespace
