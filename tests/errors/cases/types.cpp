// Dimensions, shapes and views. Each case includes as little as it can, to be quick. ../cases.py has the format.

#include <constshape/shape/shape_algorithms.hpp>
#include <constshape/shape/view.hpp>

#include <boost/hana/unpack.hpp>
#include <cstdint>

namespace cs = constshape;

// extent_below_one: 0 "at least 1" | "a dimension is 0" "Check its arithmetic"
namespace zero_dimension {
using Width = cs::Dim<7>;  // faulty line: 7 => 0
static_assert(decltype(Width{} * cs::Dim<2>{})::value > 0);
}  // namespace zero_dimension

// overflow: 4294967296 smaller | "4294967296 * 4294967296 overflows 64 bits"
namespace dimension_overflows {
constexpr cs::Dim<std::int64_t{1} << 32> side;
constexpr auto area = side * cs::Dim<2>{};  // faulty line: cs::Dim<2>{} => side
static_assert(cs::Nc<1, area>::size > 0);
}  // namespace dimension_overflows

// indivisible: 225 2 ceil_div | "225 / 2 is not whole"
namespace inexact_division {
constexpr auto half = cs::Dim<224>{} / cs::Dim<2>{};  // faulty line: 224 => 225
static_assert(cs::Nc<1, half>::size > 0);
}  // namespace inexact_division

// extent_below_one: -2 W Check | "the extent along W is -2 in NHWC 1x8x-2x3"
namespace negative_extent_in_use {
using Image = cs::Nhwc<1, 8, 10 - 2, 3>;  // faulty line: 10 => 0
static_assert(cs::expect_shape<Image, cs::Nhwc<1, 8, 8, 3>> && Image{} == cs::Nhwc<1, 8, 8, 3>{});
static_assert(boost::hana::unpack(Image{}, [](auto... dims) { return sizeof...(dims); }) == 4);
inline float corner(float (&pixels)[192], cs::Buffer<float, cs::Nhwc<1, 8, 8, 3>>& other) {
  const cs::View<float, Image> view = other;
  return cs::View<float, Image>(pixels)(0, 7, 7, 2) + view[0] + cs::Buffer<float, Image>{}[0];
}
}  // namespace negative_extent_in_use

// overflow: 4000000000 smaller | "the number of elements in NCHW 1x4000000000x4000000000x3 overflows"
namespace too_many_elements {
using Image = cs::Nchw<1, 4'000'000'000, 4, 3>;  // faulty line: 4, => 4'000'000'000,
static_assert(Image::size > 0);
}  // namespace too_many_elements

// malformed_shape: "at most 6 axes"
namespace seven_axes {
using Block = cs::Shape<2, 2, 2, 2, 2, 2>;  // faulty line: <2 => <2, 2
static_assert(Block::extent<cs::axis(5)> == 2);
}  // namespace seven_axes

// malformed_shape: distinct | "(time, time) 49x10 is malformed"
namespace axis_named_twice {
using Audio = cs::Named<cs::Along<cs::axis("time"), 49>, cs::Along<cs::axis("mel"), 10>>;  // faulty line: mel => time
static_assert(Audio::extent<cs::axis("mel")> == 10 && Audio::size == 490);
}  // namespace axis_named_twice

// unknown_axis: H NWC | "NWC 1x49x10 has no axis H" "name one of those"
namespace absent_axis {
static_assert(cs::Nwc<1, 49, 10>::extent<cs::Axis::W> > 0);  // faulty line: ::W => ::H
}  // namespace absent_axis

// unexpected_shape: 113 112 H Correct | "NHWC 1x113x150x3 where NHWC 1x112x150x3 is expected: along H it has 113"
namespace unexpected_extent {
static_assert(cs::expect_shape<cs::Nhwc<1, 113, 150, 3>, cs::Nhwc<1, 113, 150, 3>>);  // faulty line: 113, 150, 3>> => 112, 150, 3>>
}  // namespace unexpected_extent

// unexpected_shape: NCHW NHWC | "its axes are NCHW, not NHWC"
namespace unexpected_layout {
using Features = cs::Nhwc<1, 8, 8, 8>;  // fault: Nhwc => Nchw
static_assert(cs::expect_shape<Features, cs::Nhwc<1, 8, 8, 8>>);  // faulty line
}  // namespace unexpected_layout

// wrong_view: 15 16 W Declare | "along W it has 15, not 16"
namespace view_of_another_shape {
inline void fill(cs::View<float, cs::Nchw<1, 3, 20, 16>> view) { view[0] = 1; }
inline void call(cs::Buffer<float, cs::Nchw<1, 3, 20, 16>>& buffer) {  // fault: 16 => 15
  fill(buffer);  // faulty line
}
}  // namespace view_of_another_shape

// wrong_view: uint8 float32 | "the view is uint8 where float32 is expected"
namespace view_of_another_type {
inline float first(cs::Buffer<float, cs::Nc<1, 4>>& buffer) {  // fault: <float => <std::uint8_t
  return cs::View<const float, cs::Nc<1, 4>>(buffer)[0];  // faulty line
}
}  // namespace view_of_another_type

// wrong_view: const | "is const, and is written to. Drop the const"
namespace view_of_a_constant_array {
inline void clear(float (&values)[4]) {  // fault: (float => (const float
  cs::View<float, cs::Nc<1, 4>>{values}[0] = 0;  // faulty line
}
}  // namespace view_of_a_constant_array

// wrong_view: 783 784 | "the container has 783 elements" "Size it with Shape::size"
namespace view_of_a_short_array {
inline float first(float (&pixels)[784]) {  // fault: 784 => 783
  return cs::View<float, cs::Nhwc<1, 28, 28, 1>>(pixels)[0];  // faulty line
}
}  // namespace view_of_a_short_array

// wrong_list_length: 3 4 "Give one for each" | "3 coordinates for the 4 axes of NHWC 1x28x28x1"
namespace too_few_coordinates {
inline float centre(cs::View<float, cs::Nhwc<1, 28, 28, 1>> image) {
  return image(0, 14, 14, 0);  // faulty line: (0, => (
}
}  // namespace too_few_coordinates
