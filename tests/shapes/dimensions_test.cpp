#include <constshape/constshape.hpp>

#include <cstdint>
#include <type_traits>

namespace cs = constshape;

namespace {

using cs::Dim;
using cs::Kernel;
using cs::Stride;
using cs::Windowed;

template <std::int64_t N, class D>
constexpr bool is_dim(D /*dim*/) {
  return std::is_same_v<D, Dim<N>>;
}

static_assert(is_dim<15>(Dim<7>{} + Dim<8>{}) && is_dim<1>(Dim<8>{} - Dim<7>{}));
static_assert(is_dim<56>(Dim<7>{} * Dim<8>{}) && is_dim<112>(Dim<224>{} / Dim<2>{}));
static_assert(is_dim<112>(floor_div(Dim<225>{}, Dim<2>{})) && is_dim<113>(ceil_div(Dim<225>{}, Dim<2>{})));
static_assert(is_dim<112>(ceil_div(Dim<224>{}, Dim<2>{})));
static_assert(is_dim<4'611'686'018'427'387'904>(Dim<2'147'483'648>{} * Dim<2'147'483'648>{}));
static_assert(Dim<3>{} == 3 && Dim<3>{} < Dim<4>{} && cs::Nc<1, Dim<3>{}>::size == 3);
static_assert(cs::Dimension<Dim<1>> && !cs::Dimension<int> && !cs::Dimension<std::integral_constant<int, 1>>);

// NOLINTBEGIN(misc-redundant-expression): it sees only the values of constants

// Hana's and the standard's constants, on either side, with no header but ours.
using namespace boost::hana::literals;
using Two = std::integral_constant<unsigned, 2>;
static_assert(is_dim<112>((Dim<225>{} + 0_c - 3_c) / 2_c + 1_c) && is_dim<3>(8_c - Dim<5>{}) &&
              is_dim<3>(Dim<5>{} + -2_c));
static_assert(is_dim<6>(Dim<8>{} - Two{}) && is_dim<16>(Two{} * Dim<8>{}) && is_dim<1>(Two{} / Dim<2>{}));
static_assert(is_dim<7>(Dim<5>{} - -2_c) && is_dim<113>(ceil_div(Dim<225>{}, 2_c)) &&
              is_dim<2>(floor_div(9_c, Dim<4>{})));
static_assert(decltype(Dim<225>{} % 2_c)::value == 1 && decltype(Dim<8>{} % Dim<4>{})::value == 0);

// Comparisons are types, and mix with plain truths.
static_assert(decltype(Dim<3>{} < Dim<4>{})::value && decltype(Dim<4>{} >= 4_c)::value &&
              decltype(Two{} == Dim<2>{})::value);
static_assert(!decltype(Dim<3>{} != Dim<3>{})::value && !decltype(Dim<3>{} > Dim<3>{})::value &&
              decltype(3_c <= Dim<3>{})::value);
static_assert((Dim<3>{} > Dim<4>{} || Dim<3>{} > 2) && !(Dim<3>{} == Dim<4>{}) && -1_c < Dim<1>{});

// An index is a plain number, and stays one.
constexpr auto offset(auto row, auto column) { return row * Dim<300>{} + column + Dim<2>{}; }
static_assert(offset(2, 5) == 607 && std::is_same_v<decltype(offset(2, 5)), std::int64_t>);
static_assert(std::is_same_v<decltype(offset(std::uint64_t{}, 0U)), std::uint64_t>);
static_assert(floor_div(607, Dim<300>{}) == 2 && 607 % Dim<300>{} == 7 && floor_div(-1, Dim<300>{}) == -1);
static_assert(floor_div(Dim<7>{}, -2) == -4 && ceil_div(Dim<7>{}, -2) == -3 && cs::ceil_div(7, 2) == 4 &&
              is_dim<4>(cs::ceil_div(7_c, 2_c)));
static_assert(ceil_div(Dim<225>{}, 2) == 113 && Dim<3>{} / 2.0 == 1.5);

template <class W>
constexpr bool is_placed(std::int64_t output, std::int64_t before, std::int64_t after, std::int64_t empty = 0) {
  return W::value == output && W::pad_before == before && W::pad_after == after && W::empty_windows == empty;
}

// 10 under a window of 3 and a stride of 2 needs one pad for 5 outputs. The policies differ in where it goes.
static_assert(is_placed<Windowed<Dim<10>, cs::TfSame, Kernel<3>, Stride<2>>>(5, 0, 1));
static_assert(is_placed<Windowed<Dim<10>, cs::OnnxSameUpper, Kernel<3>, Stride<2>>>(5, 0, 1));
static_assert(is_placed<Windowed<Dim<10>, cs::OnnxSameLower, Kernel<3>, Stride<2>>>(5, 1, 0));
static_assert(is_placed<Windowed<Dim<10>, cs::Causal, Kernel<3>, Stride<2>>>(5, 2, 0));
static_assert(is_placed<Windowed<Dim<10>, cs::TfValid, Kernel<3>, Stride<2>>>(4, 0, 0));
static_assert(is_placed<Windowed<Dim<10>, cs::CaffeUp, Kernel<3>, Stride<2>>>(5, 0, 0));
static_assert(is_placed<Windowed<Dim<10>, cs::TorchUp, Kernel<3>, Stride<2>, cs::Pad<1>>>(6, 1, 1));
static_assert(is_placed<Windowed<Dim<10>, cs::TorchDown, Kernel<3>, cs::PadAfter<2>, cs::PadBefore<1>>>(11, 1, 2));
static_assert(is_placed<Windowed<Dim<10>, cs::TfSame, Kernel<3>, cs::Dilation<4>>>(10, 4, 4));

// Caffe keeps a last window that starts past the input, and PyTorch drops it.
static_assert(is_placed<Windowed<Dim<56>, cs::CaffeUp, Kernel<1>, Stride<2>>>(29, 0, 0, 1));
static_assert(is_placed<Windowed<Dim<56>, cs::TorchUp, Kernel<1>, Stride<2>>>(28, 0, 0));

// Caffe's convolution truncates -1 / 2 to 0, which leaves one output.
static_assert(Windowed<Dim<2>, cs::CaffeDown, Kernel<3>, Stride<2>, cs::As<cs::WindowOp::conv>>::value == 1);

using Transposed = cs::As<cs::WindowOp::conv_transpose>;
static_assert(is_placed<Windowed<Dim<5>, cs::TfSame, Kernel<3>, Stride<2>, Transposed>>(10, 0, 1));
static_assert(is_placed<Windowed<Dim<5>, cs::TorchDown, Kernel<1>, Stride<2>, Transposed>>(9, 0, 0, 4));
static_assert(Windowed<Dim<5>, cs::TorchDown, Kernel<3>, Stride<2>, cs::OutputPadding<1>, Transposed>::value == 12);

using Half = Windowed<Dim<225>, cs::TfSame, Stride<2>, cs::Dilation<3>, Kernel<5>>;
static_assert(Half::kernel == 5 && Half::stride == 2 && Half::dilation == 3);
static_assert(std::is_same_v<Half::Input, Dim<225>> && std::is_same_v<Half::Policy, cs::TfSame>);
static_assert(cs::Dimension<Half> && is_dim<226>(Half{} * Dim<2>{}));
static_assert(std::is_same_v<Windowed<Half, cs::TfValid, Kernel<2>>::Input, Half>);

// NOLINTEND(misc-redundant-expression)

}  // namespace
