// The shapes, receptive fields and faults of lookups, running sums and rotary embeddings.

#include "refusal.hpp"

#include <cstdint>

namespace {

using cs::axis, cs::Axis;

constexpr Axis time_axis = axis("time");
using Sentence = cs::Named<cs::Along<Axis::N, 2>, cs::Along<time_axis, 5>>;
template <class Shape>
using Indices = cs::Of<std::int32_t, Shape>;

constexpr cs::Tensor whole(cs::Tensor x) { return cs::cast(x, cs::Element::int32); }
constexpr cs::Tensor words(cs::Tensor ids) { return cs::embedding("words", ids, {.entries = 9, .features = 4}); }

template <Axis Along>
constexpr cs::Tensor picked(cs::Tensor x, cs::Tensor indices) {
  return cs::gather("picked", x, indices, Along);
}

template <Axis Along, class Input, class Picks>
using Picked = cs::Network<picked<Along>, Input, Indices<Picks>>;

static_assert(cs::expect_shape<cs::Network<words, Indices<cs::Shape<2, 5>>>::Output, cs::Shape<2, 5, 4>>);
static_assert(cs::expect_shape<cs::Network<words, Indices<Sentence>>::Output,
                               cs::Named<cs::Along<Axis::N, 2>, cs::Along<time_axis, 5>, cs::Along<Axis::C, 4>>>);
static_assert(cs::expect_shape<Picked<axis(1), cs::Shape<3, 7, 4>, Sentence>::Output, cs::Shape<3, 2, 5, 4>>);
static_assert(cs::expect_shape<Picked<Axis::W, cs::Nwc<3, 7, 4>, cs::Shape<2>>::Output, cs::Nwc<3, 2, 4>>);

constexpr cs::Tensor history(cs::Tensor x) {
  return cs::cumsum("later", cs::cumsum("earlier", x, Axis::W, {.exclusive = true}), Axis::H, {.reverse = true});
}
using History = cs::Network<history, cs::Nhwc<1, 4, 6, 2>>;
static_assert(cs::receptive_field<History, "earlier", Axis::W> == cs::ReceptiveField{5, 1, -5, true});
static_assert(cs::receptive_field<History, "later", Axis::H> == cs::ReceptiveField{4, 1, 0, true});

// The indices' axis is the second of the result, and the data's H is any of its rows.
constexpr cs::Tensor by_row(cs::Tensor indices, cs::Tensor x) {
  return cs::max_pool("pool", cs::gather(x, indices, Axis::H), cs::TfSame{}, {.kernel = {3, 5}, .stride = 1});
}
using ByRow = cs::Network<by_row, Indices<cs::Named<cs::Along<Axis::H, 9>>>, cs::Nhwc<1, 4, 6, 2>>;
static_assert(cs::receptive_field<ByRow, "pool", Axis::H>.size == 3);
static_assert(cs::receptive_field<Picked<Axis::H, cs::Nhwc<1, 4, 6, 2>, cs::Shape<3>>, "picked", Axis::H>.size == 4);
static_assert(cs::receptive_field<Picked<Axis::H, cs::Nhwc<1, 4, 6, 2>, cs::Shape<3>>, "picked", Axis::W>.size == 1);

constexpr cs::ShapeValue tokens{cs::Layout::none, {2, 5}};
constexpr cs::ShapeValue rows{cs::Layout::none, {2, 5, 24}};
constexpr cs::RotaryOptions three_heads{.heads = 3, .pairs = cs::Pairs::halves};

}  // namespace

TEST_CASE("a lookup refuses indices that it cannot take") {
  CHECK_REFUSED(words(x), wrong_element, "words", "its indices are float32, and must be int32", tokens);
  CHECK_REFUSED(words(whole(x)), wrong_layout, "words", "it adds the axis C", test::features);
  CHECK_REFUSED(cs::embedding("e", whole(x), {.entries = 9}), missing_option, "e", "the option .features", tokens);
  CHECK_REFUSED(cs::embedding("e", cs::positions_like(x, axis(1)), {.entries = 4, .features = 2}), out_of_range, "e",
                "it looks up 5 positions, and has only 4 entries", tokens);
  CHECK_REFUSED(picked<Axis::H>(x, y), wrong_element, "picked", "its indices are float32");
  CHECK_REFUSED(picked<Axis::D>(x, whole(y)), unknown_axis, "picked", "its input, NHWC 2x8x10x4, has no axis D");
  CHECK_REFUSED(picked<Axis::H>(x, whole(y)), mixed_layouts, "picked", "the axes of its indices, 2x5, cannot",
                test::image, tokens);
  CHECK_REFUSED(cs::one_hot("hot", whole(x), {.depth = 3}), missing_option, "hot", "the option .out_of_range", tokens);
}

TEST_CASE("a rotary embedding refuses a table that does not fit") {
  const cs::ShapeValue longer{cs::Layout::none, {6, 4}};
  const cs::ShapeValue wider{cs::Layout::none, {5, 8}};
  CHECK_REFUSED(cs::rotary("r", x, {y, y}, three_heads), misfit_operand, "r", "its table, 6x4, does not fit", rows,
                longer);
  CHECK_REFUSED(cs::rotary("r", x, {y, y}, three_heads), misfit_operand, "r",
                "its table has 8 angles for each position, and a head of 8 features has only 4 pairs", rows, wider);
  CHECK_REFUSED(cs::rotary("r", x, {y, x}, three_heads), misfit_operand, "r", "its cosines are 5x8", rows, wider);
  CHECK_REFUSED(cs::rotary("r", x, {whole(y), y}, three_heads), wrong_element, "r", "its table is int32", rows, wider);
  CHECK_REFUSED(cs::rotary("r", x, {y, y}, three_heads), wrong_layout, "r", "it turns the last axis", test::planar);
  CHECK_REFUSED(cs::rotary("r", x, {y, y}, {.heads = 3}), missing_option, "r", "the option .pairs", rows, wider);
  CHECK_REFUSED(cs::rotary("r", x, {y, y}, {.heads = 5, .pairs = cs::Pairs::halves}), indivisible, "r",
                "features (24) must divide by .heads (5)", rows, wider);
  CHECK_REFUSED(cs::rotary_table(x, {.features = 7, .base = 10}).cos, indivisible, "rotary_table", ".features (7)");
  CHECK_REFUSED(cs::rotary_table(x, {.features = 8}).cos, missing_option, "rotary_table", "the option .base");
  CHECK_REFUSED(cs::rotary_table(x, {.features = 8, .base = 0}).cos, bad_option, "rotary_table", ".base must be above");
}
