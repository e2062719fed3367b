#include <constshape/constshape.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

namespace cs = constshape;

namespace {

using cs::Along;
using cs::Axis;
using cs::Layout;

constexpr Axis frame = cs::axis("frame");
constexpr Axis mel = cs::axis("mel");

static_assert(cs::to_text(cs::axis("abcdefghij_9")) == "abcdefghij_9" && cs::to_text(cs::axis(3)) == "3");
static_assert(cs::to_text(cs::axis("____________")) == "____________" && cs::to_text(Axis::H) == "H");
static_assert(cs::axis("h") != Axis::H && cs::axis("0") != cs::axis(0) && cs::axis("ab") != cs::axis("ba"));

template <class S>
constexpr bool is(Layout layout, const char* text, std::int64_t size) {
  return cs::StaticShape<S> && S::layout == layout && cs::to_text(S{}) == text && S::size == size;
}

using Audio = cs::Named<Along<frame, 49>, Along<mel, 10>>;
static_assert(is<cs::Nc<2, 3>>(Layout::nc, "NC 2x3", 6));
static_assert(is<cs::Ncw<2, 3, 5>>(Layout::ncw, "NCW 2x3x5", 30));
static_assert(is<cs::Nwc<2, 3, 5>>(Layout::nwc, "NWC 2x3x5", 30));
static_assert(is<cs::Nchw<2, 3, 5, 7>>(Layout::nchw, "NCHW 2x3x5x7", 210));
static_assert(is<cs::Nhwc<2, 3, 5, 7>>(Layout::nhwc, "NHWC 2x3x5x7", 210));
static_assert(is<cs::Ncdhw<2, 3, 5, 7, 11>>(Layout::ncdhw, "NCDHW 2x3x5x7x11", 2310));
static_assert(is<cs::Ndhwc<2, 3, 5, 7, 11>>(Layout::ndhwc, "NDHWC 2x3x5x7x11", 2310));
static_assert(is<cs::Shape<1, 2, 3, 4, 5, 6>>(Layout::none, "1x2x3x4x5x6", 720));
static_assert(is<cs::Shape<>>(Layout::none, "a scalar", 1));
static_assert(is<Audio>(Layout::named, "(frame, mel) 49x10", 490));
static_assert(cs::Nchw<64, 1024, 1024, 1024>::size == 68'719'476'736);
static_assert(std::is_same_v<cs::Named<Along<Axis::N, 2>, Along<Axis::C, 3>>, cs::Nc<2, 3>>);
static_assert(!cs::StaticShape<int> && !cs::StaticShape<cs::ShapeValue> && !cs::StaticShape<cs::Dim<1>>);

using Planar = cs::Nchw<2, 3, 5, 7>;
using Packed = cs::Nhwc<2, 5, 7, 3>;
static_assert(Planar::rank == 4 && Planar::position<Axis::C> == 1 && Packed::position<Axis::C> == 3);
static_assert(Planar::extent<Axis::H> == 5 && Packed::extent<Axis::H> == 5);
static_assert(Planar::stride<Axis::C> == 35 && Planar::stride<Axis::W> == 1 && Packed::stride<Axis::W> == 3);
static_assert(Planar::index(1, 2, 3, 4) == 200 && Planar::coordinate<Axis::H>(200) == 3);
static_assert(Audio::extent<mel> == 10 && Audio::stride<frame> == 10 && cs::Shape<4, 6>::extent<cs::axis(1)> == 6);
static_assert(Planar{} == Planar{} && Planar{} != Packed{} && Planar{} != cs::Nhwc<2, 3, 5, 7>{});
static_assert(cs::expect_shape<Planar, Planar> && cs::expect_shape<cs::Of<float, Planar>, Planar>);

using Bytes = cs::Of<std::uint8_t, Packed>;
static_assert(std::is_same_v<cs::ElementOf<Bytes>, std::uint8_t> && std::is_same_v<cs::ShapeOf<Bytes>, Packed>);
static_assert(std::is_same_v<cs::ElementOf<Packed>, float> && Bytes::size == 210);

// Shapes as values.
constexpr cs::ShapeValue planar{Layout::nchw, {2, 3, 5, 7}};
static_assert(planar == Planar::value && planar.extent(Axis::W) == 7 && planar.extent(Axis::D) == 0);
static_assert(planar.with(Axis::C, 9) == cs::Nchw<2, 9, 5, 7>::value && !planar.with(Axis::D, 9).well_formed());
static_assert(cs::ShapeValue{{frame, 49}, {mel, 10}} == Audio::value);
static_assert(cs::ShapeValue{{mel, 49}, {frame, 10}} != Audio::value);
static_assert(!cs::ShapeValue(Layout::nchw, {2, 3, 5}).well_formed());
static_assert(!cs::ShapeValue(Layout::nc, {2, 3, 5}).well_formed());
static_assert(!cs::ShapeValue(Layout::none, {1, 1, 1, 1, 1, 1, 1}).well_formed());
static_assert(!cs::ShapeValue{{frame, 2}, {cs::axis(1), 2}}.well_formed());
static_assert(!cs::ShapeValue{{cs::axis("Time"), 2}, {mel, 2}}.well_formed());
static_assert(!cs::ShapeValue{{cs::axis("thirteen_long"), 2}, {mel, 2}}.well_formed());
static_assert(!cs::ShapeValue{{cs::axis(-1), 2}, {mel, 2}}.well_formed());

using Grid = cs::Shape<2, 3>;
static_assert(sizeof(cs::View<float, Grid>) == sizeof(float*) && std::is_trivially_copyable_v<cs::View<float, Grid>>);
static_assert(sizeof(cs::Buffer<std::int16_t, Grid>) == 12);
static_assert(cs::Typed<cs::Buffer<float, Grid>&> && !cs::Typed<std::vector<float>>);
// Memory of no static size becomes a view only when the user asks for one.
static_assert(!std::is_convertible_v<float*, cs::View<float, Grid>>);
static_assert(!std::is_convertible_v<std::vector<float>&, cs::View<float, Grid>>);
static_assert(!std::is_constructible_v<cs::View<float, Grid>, const float*>);

constexpr float through_a_view() {
  cs::Buffer<float, Grid> buffer;
  buffer.view()(1, 0) = 4;
  return buffer[3];
}
static_assert(through_a_view() == 4);

TEST_CASE("a buffer starts at zero, and is indexed in memory order") {
  cs::Buffer<int, Packed> buffer;
  CHECK(std::accumulate(buffer.begin(), buffer.end(), 0) == 0);
  std::iota(buffer.begin(), buffer.end(), 0);
  CHECK(buffer(0, 0, 0, 1) == 1);
  CHECK(buffer(0, 1, 0, 0) == 21);
  CHECK(buffer(1, 4, 6, 2) == 209);
}

TEST_CASE("a view shares the memory that it is made from") {
  cs::Buffer<float, Grid> buffer;
  const cs::View<float, Grid> view = buffer;
  const cs::View<const float, Grid> read_only = view;
  view(1, 2) = 7;
  CHECK(buffer[5] == 7);
  CHECK(read_only[5] == 7);
  CHECK(read_only.end() - read_only.begin() == 6);

  float plain[6]{};
  std::array<float, 6> array{};
  std::span<float, 6> span(array);
  std::vector<float> vector(6);
  CHECK(cs::View<float, Grid>(plain).data() == plain);
  CHECK(cs::View<const float, Grid>(array).data() == array.data());
  CHECK(cs::View<float, Grid>(span).data() == array.data());
  CHECK(cs::View<float, Grid>(std::span<float, 6>(array)).data() == array.data());
  CHECK(cs::View<float, Grid>(vector.data()).data() == vector.data());
}

}  // namespace
