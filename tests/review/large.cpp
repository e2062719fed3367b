// Every query on deep networks and long inputs, under the compiler's default limits. To compile is to pass.

#include "conformance/networks/keras.hpp"

namespace {

using namespace constshape;
using Kind = FindingKind;

/// 2,001 layers, of which 1,000 have a window and two notes.
constexpr Tensor deep(Tensor x) {
  for (int i = 0; i < 500; ++i) {
    const Tensor y = conv(Name{"a"} + i, x, TfSame{}, {.filters = 4, .kernel = 2});
    x = add(x, conv(Name{"b"} + i, relu(y), OnnxSameLower{}, {.filters = 4, .kernel = 2}));
  }
  return relu("last", x);
}
using Deep = Network<deep, Nhwc<1, 2160, 3840, 4>>;
static_assert(expect_clean<Deep, Forbid<Kind::uneven_pads, Kind::misaligned_branches, Kind::unread_input>,
                           Waive<"a*", Kind::uneven_pads>, Waive<"b*", Kind::uneven_pads>>);
static_assert(findings<Deep>.size() == 2000 && receptive_field<Deep, "last", Axis::H>.size == 1001);
static_assert(!within_budget<Deep, Budget{.macs = 1}> && expect_same_layers<Deep, Deep> && same_shapes<Deep, Deep>);

using DenseNet = Network<conformance::keras::densenet121, Nhwc<1, 2160, 3840, 3>>;
static_assert(findings<DenseNet>.count(Kind::misaligned_branches) == 0 && clean<DenseNet>);
static_assert(receptive_fields<DenseNet, Axis::W>.back().exact && network_facts<DenseNet>.peak_bytes > 0);

/// Eight levels of twelve convolutions each way give long tables of fields.
constexpr Tensor u_net(Tensor x, int level) {  // NOLINT(misc-no-recursion)
  const auto convolve = [&](const char* side) {
    for (int i = 0; i < 12; ++i) x = conv(Name{side} / level / i, x, TfSame{}, {.filters = 4, .kernel = 3});
  };
  convolve("down");
  if (level == 8) return x;
  const Tensor below = u_net(max_pool(x, TfValid{}, {.kernel = 2, .stride = 2}), level + 1);
  x = concat({x, resize_bilinear(below, {.factor = 2.0, .coordinates = Coordinates::half_pixel})}, Axis::C);
  convolve("up");
  return x;
}
constexpr Tensor u_net_8(Tensor x) { return u_net(x, 0); }
using UNet = Network<u_net_8, Nhwc<1, 4096, 4096, 4>>;
static_assert(findings<UNet>.empty() && receptive_fields<UNet, Axis::H>.back().stride == 1);

/// Ten minutes of sound, of which every other sample is skipped, and windows of a second.
constexpr Tensor sound(Tensor x) {
  x = conv("skip", x, TfValid{}, {.filters = 1, .kernel = 1, .stride = 2});
  for (int i = 0; i < 24; ++i) x = conv(Name{"gate"} + i, x, TfSame{}, {.filters = 1, .kernel = 3, .dilation = 1 << i});
  return avg_pool("second", x, TfValid{}, {.kernel = 24'000, .stride = 48'000});
}
using Sound = Network<sound, Ncw<1, 1, 28'800'000>>;
static_assert(findings<Sound>[0].reason().contains("at least") && findings<Sound>[1].reason().contains("14400000"));
static_assert(findings<Sound>.count(Kind::skipped_cells, "second") == 1 && clean<Sound>);

}  // namespace
