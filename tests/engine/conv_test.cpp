// Convolutions chosen to reach each path of the direct kernel.

#include "kernel_check.hpp"

namespace {

template <class Input, class Policy, class... Options>
void check() {
  using Net = cs::Network<test::layer<cs::detail::ConvRule<Policy>, Options...>, Input>;
  CHECK((test::last_kernel<Net> == "direct" || test::last_kernel<Net> == "pointwise"));
  test::check_against_reference<test::TaskByTask, Net>();
}

using cs::Filters, cs::Kernel, cs::Stride, cs::Dilation, cs::Pad, cs::Groups;

}  // namespace

TEST_CASE("rows with border tiles and inner tiles of both sizes") {
  check<cs::Nhwc<1, 4, 59, 5>, cs::TfSame, Filters<16>, Kernel<3>>();
  check<cs::Nhwc<1, 9, 61, 3>, cs::TorchDown, Filters<64>, Kernel<7>, Stride<2>, Pad<3>>();
}

TEST_CASE("filters that fill no whole block or vector") {
  check<cs::Nhwc<1, 3, 7, 4>, cs::TfSame, Filters<1>, Kernel<3>>();
  check<cs::Nhwc<2, 3, 7, 4>, cs::TfSame, Filters<151>, Kernel<3>>();
  check<cs::Nchw<1, 6, 5, 9>, cs::TfSame, Filters<3 * 37>, Kernel<2>, Groups<3>>();
}

TEST_CASE("borders too wide to be given code of their own") {
  check<cs::Nwc<1, 100, 3>, cs::Causal, Filters<9>, Kernel<40>>();
  check<cs::Ncw<1, 3, 200>, cs::TfSame, Filters<20>, Kernel<3>, Dilation<90>>();
}

TEST_CASE("windows that lie wholly on padding give the bias") {
  check<cs::Nhwc<1, 2, 2, 3>, cs::TorchDown, Filters<8>, Kernel<2>, Pad<3, 20>>();
  check<cs::Nhwc<1, 2, 2, 3>, cs::TorchDown, Filters<8>, Kernel<2>, Dilation<5>, Pad<4>>();
}

TEST_CASE("Caffe's window that hangs over the input") {
  check<cs::Nchw<1, 2, 2, 2>, cs::CaffeDown, Filters<4>, Kernel<3>, Stride<2>>();
}

TEST_CASE("1x1 convolutions, whose rows are joined") {
  check<cs::Nhwc<2, 7, 7, 24>, cs::TfValid, Filters<40>, Kernel<1>>();
  check<cs::Nchw<1, 300, 18, 18>, cs::TfValid, Filters<5>, Kernel<1>>();
  check<cs::Nhwc<1, 300007, 1, 1>, cs::TfValid, Filters<2>, Kernel<1>>();
  check<cs::Nhwc<1, 7, 7, 8>, cs::TfValid, Filters<8>, Kernel<1>, Stride<2>>();
}

TEST_CASE("many channels are summed in equal parts") {
  check<cs::Nwc<1, 9, 500>, cs::TfSame, Filters<20>, Kernel<3>>();
}

TEST_CASE("weights of several panels, which cut across groups") {
  check<cs::Nhwc<1, 3, 5, 900>, cs::TfSame, Filters<3 * 40>, Kernel<3, 1>, Groups<3>>();
}
