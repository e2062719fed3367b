// Solving for the input. The expected sizes are worked out by hand, or by tracing every size at run time.

#include "refusal.hpp"

#include <cstdint>
#include <optional>

namespace {

using cs::Axis;
using cs::Name;
using cs::Tensor;

constexpr Tensor halve(Tensor x, const cs::AnyPolicy& policy = cs::TfValid{}) {
  return cs::max_pool(x, policy, {.kernel = 2, .stride = 2});
}

/// Halves n to (n - 1) / 2 + 1 and doubles it to 2n - 1, as DeepLab does. The last window needs two cells.
constexpr Tensor deeplab(Tensor x) {
  Tensor y = x;
  for (int i = 0; i < 5; ++i) y = cs::max_pool(y, cs::TorchDown{}, {.kernel = 3, .stride = 2, .pad = 1});
  y = cs::max_pool(y, cs::TorchDown{}, {.kernel = 2, .stride = 1});
  y = cs::conv_transpose("wide", y, cs::TorchDown{}, {.filters = 3, .kernel = 2});
  return x + cs::conv_transpose("up", y, cs::TorchDown{}, {.filters = 3, .kernel = 1, .stride = 32});
}

template <class Policy>
constexpr Tensor backbone(Tensor x) {
  for (int i = 0; i < 3; ++i) x = cs::conv(Name{"conv"} + i, x, Policy{}, {.filters = 8, .kernel = 3, .stride = 2});
  return x;
}

constexpr Tensor unet(Tensor x) {
  const Tensor small = halve(halve(x));
  return cs::concat({x, cs::conv_transpose("up", small, cs::TfValid{}, {.filters = 2, .kernel = 4, .stride = 4})},
                    Axis::C);
}

constexpr Tensor two_roundings(Tensor x) {
  return cs::max_pool(x, cs::TfValid{}, {.kernel = 4, .stride = 6}) +
         cs::max_pool(x, cs::TfSame{}, {.kernel = 1, .stride = 6});
}

constexpr Tensor fixed_head(Tensor x) { return cs::reshape(backbone<cs::TfSame>(x), cs::Nc<1, 4 * 4 * 8>{}); }
constexpr Tensor frames(Tensor x) { return cs::reshape(x, {cs::Layout::nwc, {1, -1, 20}}); }
constexpr Tensor shuffled(Tensor x) { return cs::space_to_depth(halve(x), {.block = 3, .order = cs::BlockOrder::dcr}); }
constexpr Tensor turned(Tensor x) {
  const Tensor y = cs::reshape(cs::to_layout(x, cs::Layout::ncw), {cs::Layout::nchw, {1, 1, -1, 1}});
  return cs::max_pool(y, cs::TfValid{}, {.kernel = {5, 1}, .stride = {5, 1}}) +
         cs::max_pool(y, cs::TfSame{}, {.kernel = {5, 1}, .stride = {5, 1}});
}

constexpr Tensor rescaled(Tensor x) {
  const Tensor small = cs::resize_bilinear(x, {.factor = 0.75, .coordinates = cs::Coordinates::half_pixel});
  return x + cs::resize_bilinear(small, {.factor = 4.0 / 3, .coordinates = cs::Coordinates::half_pixel});
}
constexpr Tensor folded(Tensor x) { return cs::reshape(x, {cs::Layout::nhwc, {1, cs::shape_of(x)[1] / 7, 7, 1}}); }

constexpr Tensor ruled(Tensor x) {
  const std::int64_t rows = cs::shape_of(x).extent(Axis::H);
  cs::require(x, rows % 7 != 3 && rows >= 12 && rows <= 300, "rows");
  return x;
}

constexpr Tensor square(Tensor x) {
  cs::require(x, cs::extent(x, Axis::H) == cs::extent(x, Axis::W), "square");
  return cs::relu(x);
}

using Image = cs::Nhwc<1, 32, 32, 3>;
using Signal = cs::Nwc<1, 100, 1>;

static_assert(cs::accepted_sizes<deeplab, Axis::H, cs::Nhwc<1, 513, 513, 3>>.text() == "32k + 1, from 33");
static_assert(cs::accepted_sizes<unet, Axis::W, cs::Nhwc<1, 30, 1081, 3>>.text() == "4k, from 4");
static_assert(cs::accepted_sizes<backbone<cs::TfValid>, Axis::H, Image>.text() == "any from 15");
static_assert(cs::accepted_sizes<fixed_head, Axis::H, Image>.text() == "25 to 32");
static_assert(cs::accepted_sizes<two_roundings, Axis::H, Image>.text() == "6k or 6k + 4 or 6k + 5, from 4");
static_assert(cs::accepted_sizes<ruled, Axis::H, Image>.text() ==
              "7k to 7k + 2 or 7k + 4 to 7k + 6, from 12 to 160 (traced from 1 to 160)");
static_assert(cs::accepted_sizes<square, Axis::H, Image>.text() == "only 32 (traced from 1 to 160)");

// A block's rule can refuse any size, so none is claimed that was not traced.
template <int Rows>
constexpr Tensor shuns(Tensor x) {
  cs::require(x, cs::extent(x, Axis::H) != Rows, "rows");
  return cs::relu(x);
}
constexpr Tensor shuns_a_length(Tensor x) {
  cs::require(x, cs::extent(cs::flatten(x), Axis::C) != 390, "length");
  return x;
}
constexpr Tensor keeps_channels(Tensor x) {
  return cs::conv("mix", x, cs::TfValid{}, {.filters = cs::extent(x, Axis::C), .kernel = 3});
}

constexpr auto nearby = cs::accepted_sizes<shuns<390>, Axis::H, Image>;
static_assert(!nearby.contains(390) && !nearby.covers(390) && nearby.covers(160) && !nearby.at_least(390));
static_assert(!nearby.between(200, 400).covers(390));
static_assert(cs::accepted_sizes<shuns<390>, Axis::W, Image>.text() == "any from 1");
static_assert(cs::accepted_sizes<keeps_channels, Axis::H, Image>.text() == "any from 3");

constexpr auto fours = cs::accepted_sizes<unet, Axis::H, Image>;
static_assert(fours.first == 4 && !fours.last && fours.period == 4 && fours.contains(1'000'000) && !fours.contains(0));
static_assert(fours.at_least(9) == 12 && fours.at_most(9) == 8 && fours.at_least(-5) == 4 && !fours.at_most(3));
static_assert(fours.between(5, 17).text() == "4k, from 8 to 16" && fours.between(5, 7).text() == "none");

template <auto Function, Axis Along, class Input>
void check_against_every_size(std::int64_t from = 1, std::int64_t to = 400) {
  constexpr cs::SizeSet sizes = cs::accepted_sizes<Function, Along, Input>;
  const cs::ShapeValue working = cs::nearest_inputs<Function, Input>.above.value_or(cs::ShapeValue{});
  for (std::int64_t size = 1; size <= 400; ++size) {
    CAPTURE(size);
    const cs::Fault fault =
        test::fault_of([](Tensor x, Tensor /*y*/) { return Function(x); }, working.with(Along, size));
    CHECK(sizes.covers(size) == (size >= from && size <= to));
    CHECK(sizes.contains(size) == (!fault && sizes.covers(size)));
  }
}

TEST_CASE("the accepted sizes are those that trace") {
  check_against_every_size<deeplab, Axis::H, cs::Nhwc<1, 513, 513, 3>>();
  check_against_every_size<unet, Axis::H, Image>();
  check_against_every_size<two_roundings, Axis::H, Image>();
  check_against_every_size<fixed_head, Axis::H, Image>();
  check_against_every_size<ruled, Axis::H, Image>(1, 160);
  check_against_every_size<shuns<200>, Axis::H, cs::Nhwc<1, 250, 4, 1>>(122, 378);
  check_against_every_size<shuns_a_length, Axis::W, Signal>(1, 228);
  check_against_every_size<shuffled, Axis::W, Image>();
  check_against_every_size<frames, Axis::W, Signal>();
  check_against_every_size<turned, Axis::W, Signal>();
  check_against_every_size<rescaled, Axis::W, Signal>();
  check_against_every_size<folded, Axis::W, cs::Nwc<1, 70, 1>>(1, 198);
}

// Three SAME halvings give ceil(n / 8), and three VALID ones (n - 7) / 8.
constexpr auto same = cs::inputs_giving<backbone<cs::TfSame>, cs::Nhwc<1, 7, 100, 8>, Image>;
static_assert(same.along(Axis::H).text() == "49 to 56" && same.along(Axis::W).text() == "793 to 800");
static_assert(same.smallest == cs::Nhwc<1, 49, 793, 3>::value && same.largest == cs::Nhwc<1, 56, 800, 3>::value);
static_assert(cs::inputs_giving<backbone<cs::TfValid>, cs::Nhwc<1, 1, 3, 8>, Image>.largest ==
              cs::Nhwc<1, 22, 38, 3>::value);
static_assert(!cs::inputs_giving<backbone<cs::TfSame>, cs::Nhwc<1, 7, 7, 9>, Image>.smallest);
static_assert(cs::inputs_giving<unet, cs::Nhwc<1, 8, 12, 5>, Image>.along(Axis::W).text() == "only 12");
static_assert(cs::inputs_giving<unet, cs::Nhwc<1, 8, 13, 5>, Image>.along(Axis::H).empty());
static_assert(cs::inputs_giving<frames, cs::Nwc<1, 49, 20>, Signal>.largest == cs::Nwc<1, 980, 1>::value);

// 60 columns are left as they are, and 120 or 121 are halved.
constexpr Tensor halves_if_long(Tensor x) { return cs::extent(x, Axis::W) > 100 ? halve(x) : cs::relu(x); }
constexpr auto sixty = cs::inputs_giving<halves_if_long, cs::Nwc<1, 60, 1>, Signal>.along(Axis::W);
static_assert(sixty.first == 60 && sixty.at_least(61) == 120 && sixty.at_least(121) == 121 && sixty.last == 121);

constexpr Tensor pooled(Tensor x) { return cs::global_avg_pool(halve(x)); }
constexpr auto any = cs::inputs_giving<pooled, cs::Nhwc<1, 1, 1, 3>, Image>;
static_assert(any.smallest == cs::Nhwc<1, 2, 2, 3>::value && !any.largest);

// A pointwise layer of 2 filters takes 6 MACs for a pixel, and a ReLU works in place.
constexpr Tensor pointwise(Tensor x) { return cs::conv("mix", x, cs::TfValid{}, {.filters = 2, .kernel = 1}); }
static_assert(cs::largest_input<pointwise, cs::Budget{.macs = 6 * 100 * 100 + 1205}, Image> ==
              cs::Nhwc<1, 100, 100, 3>::value);
static_assert(cs::largest_input<pointwise, cs::Budget{.macs = 6 * 12 * 16}, cs::Nhwc<1, 480, 640, 3>> ==
              cs::Nhwc<1, 12, 16, 3>::value);
static_assert(!cs::largest_input<pointwise, cs::Budget{.flash_bytes = 4}, Image>);
static_assert(cs::largest_input<square, cs::Budget{.ram_bytes = 12 * 50 * 50}, Image> == cs::Nhwc<1, 50, 50, 3>::value);
static_assert(cs::largest_input<fixed_head, cs::Budget{}, cs::Nhwc<1, 28, 28, 3>> == Image::value);

// The short side of a narrow input is the last to have room.
static_assert(cs::largest_input<deeplab, cs::Budget{.ram_bytes = 1 << 20}, cs::Nhwc<1, 4, 16, 3>> ==
              cs::largest_input<deeplab, cs::Budget{.ram_bytes = 1 << 20}, cs::Nhwc<1, 65, 260, 3>>.value());

constexpr cs::Budget board{.ram_bytes = 100'000};
constexpr std::int64_t side = cs::largest_input<unet, board, Image>->extent(Axis::H);
static_assert(side % 4 == 0 && cs::within_budget<cs::Network<unet, cs::Nhwc<1, side, side, 3>>, board>);
static_assert(!cs::within_budget<cs::Network<unet, cs::Nhwc<1, side + 4, side + 4, 3>>, board>);

}  // namespace
