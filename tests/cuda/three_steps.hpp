#pragma once

// A network for tests of the engine itself, and the reference's answers for it.

#include "cuda/support.hpp"

#include <cstdint>

namespace test {

/// Three kernels: the first alone reads the input, and the last alone writes the output, which has the input's shape.
constexpr cs::Tensor three_steps(cs::Tensor x) {
  x = cs::max_pool(cs::relu(x), cs::TfSame{}, {.kernel = 2, .stride = 1});
  return cs::conv("conv", x, cs::TfSame{}, {.filters = 8, .kernel = 1});
}

using Image = cs::Nhwc<1, 3, 3, 8>;
using ThreeSteps = cs::Network<three_steps, Image>;

using ThreeLaunches = cs::cuda::Engine<ThreeSteps, cs::cuda::LayerByLayer>;

struct Example {
  Heap<Image> input;
  Heap<Image> expected;

  explicit Example(std::uint32_t seed) : input(random_tensor<Image>(seed)) {
    cs::reference::Engine<ThreeSteps>(random_weights<ThreeSteps>()).run(input, expected);
  }

  void check(const auto& got) const { check_close({got.data(), got.size()}, expected.values); }

  void check_on_device(const cs::cuda::DeviceBuffer<float, Image>& buffer, cudaStream_t stream = nullptr) const {
    Heap<Image> got;
    require_ok(buffer.download(got, stream));
    check(got);
  }
};

}  // namespace test
