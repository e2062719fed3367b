#include <constshape/cpu.hpp>
#include <constshape/reference.hpp>

#include <cstdint>
#include <type_traits>
#include <vector>

#include "micro/hosted.hpp"

namespace cs = constshape;

namespace {

constexpr cs::Tensor bytes_to_bytes(cs::Tensor x) {
  return cs::to_uint8("out", cs::quantize("halved", cs::from_uint8("in", x)));
}
using Bytes = cs::Of<std::uint8_t, cs::Nc<1, 4>>;
using Net = cs::Network<bytes_to_bytes, Bytes>;

static_assert(std::is_same_v<Net::Output, Bytes>);
static_assert(cs::fault<bytes_to_bytes, cs::Nc<1, 4>>.message.contains("it takes uint8"));

}  // namespace

TEST_CASE("a uint8 edge has the scale of its int8 side, and a zero point that is 128 higher") {
  cs::Weights<Net> weights;
  weights.set_quantization<"in">({0.5F, -28});
  weights.set_quantization<"halved">({0.25F, 72});
  constexpr cs::Uint8Quantization in{0.5F, 100};
  constexpr cs::Uint8Quantization out{0.25F, 200};
  CHECK(weights.input_quantization() == in);
  CHECK(weights.quantization<"out">() == out);

  const auto check = [&](auto&& engine) {
    CHECK(engine.input_quantization() == in);
    CHECK(engine.output_quantization() == out);
    const std::uint8_t input[] = {in.quantize(-900), in.quantize(-1.25F), in.quantize(13.5F), in.quantize(900)};
    CHECK(std::vector(input, input + 4) == std::vector<std::uint8_t>{0, 97, 127, 255});
    cs::Buffer<std::uint8_t, cs::Nc<1, 4>> output;
    engine.run(cs::View<const std::uint8_t, cs::Nc<1, 4>>(input), output);
    CHECK(std::vector(output.begin(), output.end()) == std::vector<std::uint8_t>{0, 194, 254, 255});
    CHECK(out.dequantize(output[2]) == 13.5F);
  };
  check(cs::reference::Engine<Net>(weights));
  check(cs::cpu::Engine<Net>(weights));
  check(test::HostedEngine<Net>(weights));
}
