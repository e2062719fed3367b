// Views of containers, of rows with a pitch, and of parts. ../cases.py has the format.

#include <constshape/micro.hpp>

#include <array>
#include <boost/hana/integral_constant.hpp>
#include <cstdint>
#include <list>
#include <span>
#include <vector>

namespace cs = constshape;
using namespace boost::hana::literals;

using Image = cs::Nhwc<1, 48, 64, 3>;
using Row = cs::Nc<1, 10>;
constexpr cs::Tensor rectified(cs::Tensor x) { return cs::relu(x); }
using Engine = cs::micro::Engine<cs::Network<rectified, Row>>;

// no_view: temporary | "the container is a temporary, and would die before its view. Give it a name first"
namespace temporary_vector {
inline float first(std::vector<float>& values) {
  const cs::View<const float, Row> view{values};  // faulty line: values => std::vector(values)
  return view[0];
}
}  // namespace temporary_vector

// no_view: temporary | "the buffer is a temporary"
namespace crop_of_a_temporary {
inline float first(const cs::Buffer<float, Image>& image) {
  return cs::crop_view<8, 8>(image, 0, 0)[0];  // faulty line: (image => (cs::Buffer<float, Image>{}
}
}  // namespace crop_of_a_temporary

// no_view: temporary | "the buffer is a temporary"
namespace strided_view_of_a_temporary {
inline float first(const cs::Buffer<float, Row>& row) {
  const cs::StridedView<const float, Row> view = row;  // faulty line: = row => = cs::Buffer<float, Row>{}
  return view[0];
}
}  // namespace strided_view_of_a_temporary

// no_view: temporary | "the buffer is a temporary"
namespace whole_view_of_a_temporary {
inline float first(const cs::Buffer<float, Row>& row) {
  const auto view = row.view();  // faulty line: row.view => cs::Buffer<float, Row>{}.view
  return view[0];
}
}  // namespace whole_view_of_a_temporary

// no_view: temporary | "the buffer is a temporary"
namespace temporary_assigned_to_a_view {
inline void point(cs::View<const float, Row>& view, const cs::Buffer<float, Row>& row) {
  view = row;  // faulty line: = row => = cs::Buffer<float, Row>{}
}
}  // namespace temporary_assigned_to_a_view

// wrong_view: float64 float32 | "the container holds float64 where float32 is expected"
namespace vector_of_doubles {
inline float first(std::vector<float>& values) {  // fault: <float> => <double>
  return cs::View<float, Row>(values)[0];  // faulty line
}
}  // namespace vector_of_doubles

// wrong_view: 9 10 | "the container has 9 elements, and the shape has 10"
namespace short_span {
inline bool fits(std::span<float, 10> values) {  // fault: 10 => 9
  return bool{cs::StridedView<float, Row>::try_from(values)};  // faulty line
}
}  // namespace short_span

// no_view: eigen.hpp | "this is not a container of elements in memory"
namespace view_of_a_list {
inline float first(std::vector<float>& values) {  // fault: vector => list
  return cs::View<float, Row>(values)[0];  // faulty line
}
}  // namespace view_of_a_list

// no_view: pointer View | "argument 1 is a pointer, which has no size"
namespace run_on_a_pointer {
inline void run(Engine& engine, const std::vector<float>& in, std::vector<float>& out) {
  engine.run(in, out);  // faulty line: (in => (in.data()
}
}  // namespace run_on_a_pointer

// wrong_view: 12 10 | "argument 2: the container has 12 elements, and the shape has 10"
namespace run_into_a_long_array {
inline void run(Engine& engine, const std::vector<float>& in, std::array<float, 10>& out) {  // fault: 10 => 12
  engine.run(in, out);  // faulty line
}
}  // namespace run_into_a_long_array

// wrong_view: const | "argument 2 is const, and is written to"
namespace run_into_a_constant_vector {
inline void run(Engine& engine, std::vector<float>& out) {  // fault: std::vector => const std::vector
  engine.run(out, out);  // faulty line
}
}  // namespace run_into_a_constant_vector

// no_view: strided StridedView | "the view is strided, and contiguous elements are expected"
namespace crop_for_a_view {
inline float first(cs::StridedView<const float, cs::Nhwc<1, 8, 8, 3>> patch) { return patch[0]; }  // fault: StridedView => View
inline float call(cs::View<float, Image> image) {
  return first(cs::crop_view<8, 8>(image, 4, 4));  // faulty line
}
}  // namespace crop_for_a_view

// wrong_view: 256 768 | "the pitch is 256 bytes, and a row has 768. Give it in bytes"
namespace pitch_in_elements {
inline float first(float* pixels) {
  return cs::StridedView<float, Image>(pixels, cs::Pitch{1024_c})[0];  // faulty line: 1024 => 256
}
}  // namespace pitch_in_elements

// wrong_view: 12000 12224 | "the container has 12000 elements, and rows at this pitch need 12224"
namespace rows_beyond_an_array {
inline float first(float (&pixels)[12224]) {  // fault: 12224 => 12000
  return cs::StridedView<float, Image>(pixels, cs::Pitch{1024_c})[0];  // faulty line
}
}  // namespace rows_beyond_an_array

// wrong_view: Pitch | "For padded rows, write StridedView(data, Pitch{bytes})"
namespace bare_pitch {
inline float first(float* pixels, int pitch) {
  return cs::StridedView<float, Image>(pixels, cs::Pitch{pitch})[0];  // faulty line: cs::Pitch{pitch} => pitch
}
}  // namespace bare_pitch

// wrong_view: float32 | "data must point to non-const float32"
namespace rows_of_no_type {
inline float first(float* pixels) {  // fault: float* => void*
  return cs::StridedView<float, Image>(pixels, cs::Pitch{1024})[0];  // faulty line
}
}  // namespace rows_of_no_type

// wrong_view: span | "for a pointer and a size, write View(std::span(data, size))"
namespace pointer_and_size {
inline float first(float* values, std::size_t size) {
  return cs::View<float, Row>(std::span(values, size))[0];  // faulty line: std::span(values, size) => values, size
}
}  // namespace pointer_and_size

// no_kind: deleted
namespace pointer_to_bytes {
inline float first(float* values) {  // fault: float* => std::uint8_t*
  return cs::View<float, Row>(values)[0];  // faulty line
}
}  // namespace pointer_to_bytes

// out_of_range: 50 48 H | "along H, the part has 50, and NHWC 1x48x64x3 only 48"
namespace crop_too_large {
inline float first(cs::View<float, Image> image, int left) {
  return cs::crop_view<40, 40>(image, 0, left)(0, 1, 2, 0);  // faulty line: <40 => <50
}
}  // namespace crop_too_large

// out_of_range: 3 2 C | "along C, the part starts at 3, and fits only from 0 to 2"
namespace channel_out_of_range {
inline void run(Engine& engine, cs::View<float, cs::Nc<1, 3>> row) {
  cs::copy_elements(cs::channel_view(row, 2_c), cs::channel_view(engine.input(), 0));  // faulty line: 2_c => 3_c
}
}  // namespace channel_out_of_range

// wrong_list_length: 1 2 | "there are 1 starts for the 2 extents of the crop"
namespace crop_with_one_start {
inline float first(cs::View<float, Image> image) {
  return cs::crop_view<8, 8>(image, 4, 4)[0];  // faulty line: 4, 4 => 4
}
}  // namespace crop_with_one_start

// wrong_list_length: 3 2 | "there are 3 extents for the 2 spatial axes of NHWC 1x48x64x3"
namespace crop_with_channels {
inline float first(cs::View<float, Image> image) {
  return cs::crop_view<8, 8>(image, 4, 4)[0];  // faulty line: 8, 8 => 8, 8, 3
}
}  // namespace crop_with_channels

// unknown_axis: H | "NC 1x20 has no axis H"
namespace subview_along_no_axis {
inline void run(Engine& engine, cs::View<float, cs::Nc<1, 20>> row) {
  engine.run(cs::subview<cs::Axis::C, 10>(row, 4), engine.input());  // faulty line: ::C => ::H
}
}  // namespace subview_along_no_axis

// no_view: "no static shape" | "Make a View or a StridedView of it first"
namespace crop_of_a_vector {
inline float first(std::vector<float>& pixels) {
  return cs::crop_view<8, 8>(cs::View<float, Image>(pixels), 4, 4)[0];  // faulty line: cs::View<float, Image>(pixels) => pixels
}
}  // namespace crop_of_a_vector

// wrong_view: 8 9 W | "argument 2 is NHWC 1x8x9x3 where NHWC 1x8x8x3 is expected"
namespace copy_to_another_shape {
inline void copy(cs::View<float, Image> image) {
  cs::copy_elements(cs::crop_view<8, 8>(image, 0, 0), cs::crop_view<8, 8>(image, 9, 9));  // faulty line: 8>(image, 9 => 9>(image, 9
}
}  // namespace copy_to_another_shape

// no_view: 2 temporary | "what is written to it would be lost"
namespace result_in_a_temporary_container {
std::vector<float>& scores();  // fault: float>& => float>
inline void run(Engine& engine) { engine.run(engine.input(), scores()); }  // faulty line
}  // namespace result_in_a_temporary_container

// no_view: 2 temporary | "what is written to it would be lost"
namespace result_in_a_temporary_buffer {
cs::Buffer<float, Row>& scores();  // fault: Row>& => Row>
inline void run(Engine& engine) { engine.run(engine.input(), scores()); }  // faulty line
}  // namespace result_in_a_temporary_buffer
