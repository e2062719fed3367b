// The trained example, on real pictures.

#include <constshape/cpu.hpp>
#include <constshape/io.hpp>

#include "cuda/support.hpp"
#include "fashion_mnist/inputs.hpp"
#include "fashion_mnist/network.hpp"

#include <algorithm>
#include <string>

TEST_CASE("Fashion-MNIST gets the CPU's predictions") {
  using fashion::Net;
  const std::string folder = CONSTSHAPE_SOURCE_DIR "/examples/fashion_mnist/data";
  cs::Weights<Net> weights;
  REQUIRE(cs::load_weights(weights, folder + "/weights.safetensors", cs::Source::keras).ok());
  cs::cpu::Engine<Net> cpu(weights);
  cs::cuda::Engine<Net> gpu(weights);
  cs::cuda::Engine<Net, cs::cuda::Fp16> gpu_fp16(weights);

  const auto prediction = [](const auto& logits) { return std::ranges::max_element(logits) - logits.begin(); };
  constexpr std::size_t pictures = 200;
  const fashion::TestSet set = fashion::read_test_set(folder);
  for (std::size_t i = 0; i < pictures; ++i) {
    INFO("picture ", i);
    test::Heap<Net::Input> input;
    std::ranges::transform(set.pictures.at(i), input.data(),
                           [](std::uint8_t grey) { return static_cast<float>(grey) / 255; });
    test::Heap<Net::Output> expected;
    test::Heap<Net::Output> got;
    cpu.run(input, expected);

    test::require_ok(gpu.run(input, got));
    test::check_close(got.values, expected.values);
    CHECK(prediction(got.values) == prediction(expected.values));

    test::require_ok(gpu_fp16.run(input, got));
    CHECK(test::relative_error(got.values, expected.values) < 1e-2);
    CHECK(prediction(got.values) == prediction(expected.values));
  }
}
