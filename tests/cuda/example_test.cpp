// The last lesson's hand-written kernel, with the lesson's grid.

#include "cuda/support.hpp"
#include "lessons/shrink.hpp"

#include <emulator.hpp>

#include <algorithm>

namespace {
constexpr cs::Tensor blur(cs::Tensor x) {
  return cs::depthwise_conv("blur", x, cs::TfSame{}, {.kernel = 3, .stride = 2, .bias = false});
}
}  // namespace

TEST_CASE("the hand-written kernel is a SAME convolution") {
  using shrink::Image;
  using shrink::Small;
  using Net = cs::Network<blur, Image>;
  cs::Weights<Net> weights;
  std::ranges::fill(weights.values(), 1.0F / 9);
  const auto image = test::random_tensor<Image>(1);
  test::Heap<Small> expected;
  cs::reference::Engine<Net>(weights).run(image, expected);

  cs::cuda::DeviceBuffer<float, Image> in;
  cs::cuda::DeviceBuffer<float, Small> out;
  test::require_ok(in.upload(image));
  emulator::launch(shrink::grid, shrink::block, [&] { shrink::blur_and_halve<Image, Small>(in, out); });
  test::Heap<Small> got;
  test::require_ok(out.download(got));
  test::check_close(got.values, expected.values);
}
