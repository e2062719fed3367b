// Rows with a pitch, and parts of views.

#include <boost/hana/integral_constant.hpp>
#include <cstdint>
#include <type_traits>

#include "views/support.hpp"

namespace {

using cs::Axis;
using cs::Pitch;
using test::Floats;
using test::listed;
using test::refusal;

TEST_CASE("rows lie a pitch apart, in every plane and image") {
  Floats memory = test::counting(40);
  CHECK(listed(cs::StridedView<float, cs::Nhwc<2, 2, 2, 2>>(memory.data(), Pitch{20})) ==
        Floats{0, 1, 2, 3, 5, 6, 7, 8, 10, 11, 12, 13, 15, 16, 17, 18});
  CHECK(listed(cs::StridedView<float, cs::Nchw<1, 2, 2, 3>>(memory.data(), Pitch{std::size_t{16}})) ==
        Floats{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14});
  const cs::StridedView<float, cs::Shape<3, 2>> matrix(memory, Pitch{boost::hana::int_c<28>});
  CHECK(listed(matrix) == Floats{0, 1, 7, 8, 14, 15});
  CHECK(matrix.strides()[0] == 7);
  CHECK(&matrix(2, 1) == &memory[15]);
}

TEST_CASE("a pitch is checked against the row, the element and the container") {
  using Rows = cs::StridedView<float, cs::Nhwc<1, 3, 2, 2>>;
  Floats memory(14);
  CHECK(Rows::try_from(memory.data(), Pitch{16}));
  CHECK(Rows::try_from(memory, Pitch{20}));  // The last row has no padding.
  CHECK(refusal(Rows::try_from(memory.data(), Pitch{12})).starts_with("the pitch is 12 bytes, and a row has 16."));
  CHECK(refusal(Rows::try_from(memory, Pitch{-16})).starts_with("the pitch is -16 bytes, and a row has 16."));
  CHECK(refusal(Rows::try_from(memory.data(), Pitch{18})) ==
        "the pitch is 18 bytes, and must be a multiple of the 4 of an element.");
  CHECK(refusal(Rows::try_from(memory, Pitch{24})) == "the container has 14 elements, and rows at this pitch need 16.");
  CHECK(!Rows::try_from(memory, Pitch{SIZE_MAX - 3}));
  CHECK(!Rows::try_from(memory, Pitch{PTRDIFF_MAX - 3}));
  test::check_aborts("the pitch is 4 bytes", [&] { static_cast<void>(Rows(memory.data(), Pitch{4})); });
  test::check_aborts("need 16", [&] { static_cast<void>(Rows(memory, Pitch{24})); });
}

// A part is a View wherever its type proves it contiguous.
using Batch = cs::View<const float, cs::Nhwc<2, 4, 5, 3>>;
using Planes = cs::Buffer<std::int8_t, cs::Nchw<1, 3, 4, 5>>;
static_assert(
    std::is_same_v<decltype(cs::image_view(std::declval<Batch>(), 1)), cs::View<const float, cs::Nhwc<1, 4, 5, 3>>>);
static_assert(std::is_same_v<decltype(cs::channel_view(std::declval<Batch>(), 1)),
                             cs::StridedView<const float, cs::Nhwc<2, 4, 5, 1>>>);
static_assert(std::is_same_v<decltype(cs::channel_view(std::declval<Planes&>(), 1)),
                             cs::View<std::int8_t, cs::Nchw<1, 1, 4, 5>>>);
static_assert(std::is_same_v<decltype(cs::crop_view<2, 5>(std::declval<const Planes&>(), 1, 0)),
                             cs::StridedView<const std::int8_t, cs::Nchw<1, 3, 2, 5>>>);
static_assert(!cs::Typed<cs::StridedView<float, cs::Nc<1, 4>>> &&
              std::is_trivially_copyable_v<cs::StridedView<float, cs::Nc<1, 4>>>);

constexpr int through_a_crop() {
  Planes planes;
  cs::channel_view(cs::crop_view<2, 2>(planes, 1, 3), 2)(0, 0, 1, 1) = 9;
  return planes(0, 2, 2, 4);
}
static_assert(through_a_crop() == 9);

TEST_CASE("a part has the elements that plain loops find") {
  const Floats memory = test::counting(120);
  const Batch batch(memory);
  const auto by_loops = [](int n0, int n1, int y0, int y1, int x0, int x1, int c0, int c1) {
    Floats values;
    for (int n = n0; n < n1; ++n)
      for (int y = y0; y < y1; ++y)
        for (int x = x0; x < x1; ++x)
          for (int c = c0; c < c1; ++c) values.push_back(static_cast<float>(n * 60 + y * 15 + x * 3 + c));
    return values;
  };
  CHECK(listed(cs::image_view(batch, 1)) == by_loops(1, 2, 0, 4, 0, 5, 0, 3));
  CHECK(listed(cs::channel_view(batch, boost::hana::int_c<2>)) == by_loops(0, 2, 0, 4, 0, 5, 2, 3));
  CHECK(listed(cs::subview<Axis::C, 2>(batch, 1U)) == by_loops(0, 2, 0, 4, 0, 5, 1, 3));
  for (int top = 0; top <= 2; ++top)
    for (int left = 0; left <= 2; ++left)
      CHECK(listed(cs::crop_view<2, 3>(batch, top, left)) == by_loops(0, 2, top, top + 2, left, left + 3, 0, 3));
  CHECK(listed(cs::image_view(cs::channel_view(cs::crop_view<1, 2>(cs::crop_view<3, 3>(batch, 1, 1), 2, 1), 1), 1)) ==
        by_loops(1, 2, 3, 4, 2, 4, 1, 2));

  const cs::StridedView<const float, cs::Nhwc<1, 4, 4, 3>> pitched(memory, Pitch{60});
  CHECK(listed(cs::crop_view<2, 2>(pitched, 2, 1)) == by_loops(0, 1, 2, 4, 1, 3, 0, 3));
}

TEST_CASE("a part that does not fit is refused with its axis") {
  const Floats memory(120);
  const Batch batch(memory);
  CHECK(cs::try_crop_view<2, 3>(batch, 2, 2));
  CHECK(refusal(cs::try_crop_view<2, 3>(batch, 3, 2)) == "along H, the part starts at 3, and fits only from 0 to 2.");
  CHECK(refusal(cs::try_crop_view<2, 3>(batch, 0, -1)) == "along W, the part starts at -1, and fits only from 0 to 2.");
  CHECK(!cs::try_subview<Axis::C, 1>(batch, SIZE_MAX));
  CHECK(!cs::try_subview<Axis::C, 1>(batch, std::int64_t{1} << 32));
  test::check_aborts("along N, the part starts at 2", [&] { static_cast<void>(cs::image_view(batch, 2)); });
  test::check_aborts("along C, the part starts at 3", [&] { static_cast<void>(cs::channel_view(batch, 3)); });
  test::check_aborts("along W, the part starts at 3", [&] { static_cast<void>(cs::crop_view<2, 3>(batch, 0, 3)); });

  constexpr Axis time = cs::axis("time");
  const cs::View<const float, cs::Named<cs::Along<time, 12>, cs::Along<cs::axis("mel"), 10>>> audio(memory);
  CHECK(refusal(cs::try_subview<time, 4>(audio, 9)) == "along time, the part starts at 9, and fits only from 0 to 8.");
}

TEST_CASE("copy_elements gathers, scatters and takes containers") {
  Floats memory = test::counting(12);
  const cs::View<float, cs::Nhwc<1, 2, 2, 3>> image(memory);
  Floats plane(4);
  cs::copy_elements(cs::channel_view(image, 1), plane);
  CHECK(plane == Floats{1, 4, 7, 10});
  cs::copy_elements(Floats{-1, -2, -3, -4}, cs::channel_view(image, 2));
  cs::copy_elements(cs::channel_view(image, 2), cs::channel_view(image, 0));
  CHECK(memory == Floats{-1, 1, -1, -2, 4, -2, -3, 7, -3, -4, 10, -4});
  test::check_aborts("argument 2: the container has 4 elements, and the shape has 12",
                     [&] { cs::copy_elements(image, plane); });
}

}  // namespace
