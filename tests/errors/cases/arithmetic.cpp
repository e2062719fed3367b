// Arithmetic on dimensions and shapes. ../cases.py has the format.

#include <constshape/shape/expect.hpp>
#include <constshape/shape/shape_algorithms.hpp>

#include <cstdint>
#include <type_traits>

namespace cs = constshape;
using namespace boost::hana::literals;

using Photo = cs::Nhwc<1, 225, 300, 3>;

// extent_below_one: 3 5 | "3 - 5 is below 1"
namespace minus_hana_constant {
inline constexpr auto rest = cs::Dim<3>{} - 1_c;  // faulty line: 1_c => 5_c
static_assert(cs::Nc<1, rest>::size > 0);
}  // namespace minus_hana_constant

// indivisible: 9 4 | "9 / 4 is not whole"
namespace standard_constant_over_dimension {
inline constexpr auto part = std::integral_constant<int, 8>{} / cs::Dim<4>{};  // faulty line: 8 => 9
}  // namespace standard_constant_over_dimension

// indivisible: 225 2
namespace hana_function {
inline constexpr auto half = boost::hana::div(cs::Dim<224>{}, 2_c);  // faulty line: 224 => 225
}  // namespace hana_function

// extent_below_one: 8 0
namespace over_zero {
inline constexpr auto part = cs::Dim<8>{} % std::integral_constant<int, 3>{};  // faulty line: 3 => 0
}  // namespace over_zero

// extent_below_one: 3 4 | "Use ceil_div"
namespace rounded_to_nothing {
inline constexpr auto part = cs::floor_div(cs::Dim<3>{}, 2_c);  // faulty line: 2_c => 4_c
}  // namespace rounded_to_nothing

// unchecked_number: 224 2_c floor_div | "could be inexact"
namespace over_plain_number {
inline constexpr auto half = cs::Dim<224>{} / 2_c;  // faulty line: 2_c => 2
static_assert(half == 112 && cs::Nc<1, half>::size > 0);
}  // namespace over_plain_number

// unchecked_number: 3 ::value | "could be negative"
namespace index_minus_dimension {
inline std::int64_t tap(int x) { return x - cs::Dim<3>::value; }  // faulty line: ::value => {}
}  // namespace index_minus_dimension

// unchecked_number: 300 floor_div
namespace index_divided_in_place {
inline void to_row(std::int64_t& index) { index /= cs::Dim<300>::value; }  // faulty line: ::value => {}
}  // namespace index_divided_in_place

// no_kind: negative 3
namespace plus_negative_number {
inline constexpr auto rest = cs::Dim<3>{} + -1;  // faulty line: -1 => -5
}  // namespace plus_negative_number

// unchecked_number: extent 2_c | "is a plain number"
namespace shape_of_plain_number {
constexpr auto batch = cs::with_dim<cs::Axis::N>(Photo{}, 8_c);  // faulty line: 8_c => 8
static_assert(cs::expect_shape<std::remove_const_t<decltype(batch)>, cs::Nhwc<8, 225, 300, 3>>);
}  // namespace shape_of_plain_number

// wrong_list_length: 4 3 | "needs 4 dimensions, not 3"
namespace too_few_dimensions {
inline constexpr auto other = cs::shape_like(Photo{}, 1_c, 2_c, 3_c, 4_c);  // faulty line: , 4_c =>
}  // namespace too_few_dimensions

// unknown_axis: D NHWC
namespace dimension_of_no_axis {
inline constexpr auto rows = cs::dim<cs::Axis::H>(Photo{});  // faulty line: Axis::H => Axis::D
}  // namespace dimension_of_no_axis

// unknown_axis: D NHWC
namespace transform_of_no_axis {
inline constexpr auto other = cs::with_dim<cs::Axis::H>(Photo{}, 2_c);  // faulty line: Axis::H => Axis::D
}  // namespace transform_of_no_axis

// mixed_layouts: 225 8 | "have different axes"
namespace zip_of_other_axes {
inline constexpr auto sum = cs::zip_dims(boost::hana::plus, Photo{}, cs::Nchw<1, 3, 8, 8>{});  // faulty line: chw<1, 3, 8, => cw<1, 3,
}  // namespace zip_of_other_axes

// unchecked_number: 224
namespace hana_function_of_plain_number {
inline constexpr auto half = boost::hana::div(cs::Dim<224>{}, 2_c);  // faulty line: 2_c => 2
}  // namespace hana_function_of_plain_number

// unchecked_number: 3
namespace minus_enumerator {
enum Margin : std::uint8_t { margin = 5 };
inline constexpr auto rest = cs::Dim<3>{} + margin;  // faulty line: + => -
}  // namespace minus_enumerator

// unchecked_number: 225
namespace shifted_right {
inline constexpr auto half = cs::Dim<225>::value >> 1;  // faulty line: ::value => {}
}  // namespace shifted_right

// unchecked_number: extent 2_c | "is a plain number"
namespace shape_of_enumerator {
enum Batch : std::uint8_t { eight = 8 };
inline constexpr auto other = cs::with_dim<cs::Axis::N>(Photo{}, cs::Dim<eight>{});  // faulty line: cs::Dim<eight>{} => eight
}  // namespace shape_of_enumerator
