#include "kernel_check.hpp"

namespace {

template <int Filters, int Pad>
constexpr cs::Tensor three_by_three(cs::Tensor x) {
  return cs::conv("conv", x, cs::TorchDown{}, {.filters = Filters, .kernel = 3, .pad = Pad});
}

constexpr cs::Tensor with_shortcut(cs::Tensor x, cs::Tensor shortcut) {
  return cs::relu(cs::add(three_by_three<80, 1>(x), shortcut));
}

}  // namespace

TEST_CASE("Winograd: squares that overhang the output, in batches, with a residual added in place") {
  test::check_kernel<with_shortcut, cs::Nhwc<2, 11, 15, 35>, cs::Nhwc<2, 11, 15, 80>>("Winograd 4x4");
}

TEST_CASE("Winograd: squares that lie wholly on padding") {
  test::check_kernel<three_by_three<32, 9>, cs::Nhwc<1, 4, 1, 32>>("Winograd 4x4");
}

TEST_CASE("Winograd: small squares, with no padding") {
  test::check_kernel<three_by_three<64, 0>, cs::Nhwc<1, 4, 15, 48>>("Winograd 2x2");
}

TEST_CASE("NoWinograd keeps a convolution direct") {
  using Net = cs::Network<three_by_three<64, 1>, cs::Nhwc<1, 32, 32, 64>>;
  CHECK(test::last_kernel<Net> == "Winograd 4x4");
  CHECK(test::last_kernel<Net, cs::cpu::NoWinograd> == "direct");
  CHECK(cs::cpu::Engine<Net, cs::cpu::NoWinograd>::arena_bytes == 2 * 32 * 32 * 64 * 4);
}
