// The tool's tests compare the LSTM with TensorFlow Lite Micro, and tests/vectors and tests/micro run the kernels.

#include <constshape/io.hpp>
#include <constshape/weights/embedding.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "int8/recurrent_networks.hpp"
#include "support/against_reference.hpp"

namespace {

using EachCell = test::cells::EachCell<true>;
using FloatCells = cs::Network<test::cells::each_cell<true>, test::cells::Sequence>;

constexpr cs::Role recur_scale = cs::role("recur_scale");
constexpr cs::Role cell_scale = cs::role("cell_scale");

// An int16 and a byte for each unit of an LSTM, and a byte for the others. Each layer's is whole words.
static_assert(EachCell::state_bytes == 2 * 36 * 3 + 2 * 8 + 12);
static_assert(EachCell::parameters == FloatCells::parameters);

/// The numbers that the int8 weights stand for.
cs::Weights<FloatCells> real_weights(const cs::Weights<EachCell>& weights) {
  cs::Weights<FloatCells> reals;
  for (const char* layer : {"lstm", "after", "before", "rnn"}) {
    const auto convert = [&](cs::Role matrix, cs::Role scale, cs::Role bias, float element_scale) {
      const auto values = weights.find<std::int8_t>(layer, matrix);
      const auto scales = weights.find(layer, scale);
      const std::size_t gates = scales.size();
      const auto units = static_cast<std::size_t>(
          std::lround(std::sqrt(weights.find<std::int8_t>(layer, cs::role("recurrent")).size() / gates)));
      const std::size_t rows = gates * units;
      const std::size_t depth = values.size() / rows;
      for (std::size_t i = 0; i < values.size(); ++i)
        reals.find(layer, matrix)[i % depth * rows + i / depth] =
            scales[i / depth / units] * static_cast<float>(values[i]);
      for (std::size_t row = 0; const std::int32_t value : weights.find<std::int32_t>(layer, bias)) {
        reals.find(layer, bias)[row] = element_scale * scales[row / units] * static_cast<float>(value);
        ++row;
      }
    };
    convert(cs::Role::weight, cs::Role::weight_scale, cs::Role::bias, weights.input_quantization().scale);
    convert(cs::role("recurrent"), recur_scale, cs::role("hidden_bias"), weights.quantization(layer).scale);
  }
  return reals;
}

template <int... Output>
void compare_run(cs::reference::Engine<EachCell>& engine, cs::reference::Engine<FloatCells>& exact, std::uint32_t seed,
                 std::integer_sequence<int, Output...> /*outputs*/) {
  const auto input = test::random_tensor<EachCell::Input>(seed);
  test::Heap<FloatCells::Input> real_input;
  std::ranges::transform(input.values, real_input.values.begin(),
                         [&](std::int8_t element) { return engine.input_quantization().dequantize(element); });
  std::tuple<test::Heap<EachCell::OutputAt<Output>>...> got;
  std::tuple<test::Heap<FloatCells::OutputAt<Output>>...> expected;
  engine.run(input, std::get<Output>(got)...);
  exact.run(real_input, std::get<Output>(expected)...);
  const auto check = [](int output, cs::Quantization out, const auto& elements, const std::vector<float>& reals) {
    float worst = 0;
    for (std::size_t i = 0; i < reals.size(); ++i)
      worst = std::max(worst, std::abs(out.dequantize(elements[i]) - reals[i]));
    // Each step rounds the hidden state, and a GRU carries that error on.
    CHECK_MESSAGE(worst <= 3 * out.scale, "output ", output, " is off by ", worst / out.scale, " steps");
  };
  (check(Output, engine.output_quantization<Output>(), std::get<Output>(got).values, std::get<Output>(expected).values),
   ...);
}

std::string refusal_after(const auto& change) {
  cs::Weights<EachCell> weights = test::random_weights<EachCell>();
  change(weights);
  return weights.check().message();
}

constexpr cs::Tensor rectified(cs::Tensor x) {
  return cs::rnn("rnn", x, cs::KerasGates{}, {.units = 2, .activation = cs::CellActivation::relu});
}
constexpr cs::Tensor given_its_state(cs::Tensor x) { return cs::gru("gru", x, x, cs::KerasGates{}, {.units = 2})[0]; }

}  // namespace

TEST_CASE("each int8 cell stays close to the float one over 200 steps") {
  cs::Weights<EachCell> weights = test::random_weights<EachCell>();
  for (int zero_point = -9; const char* layer : {"lstm", "after", "before", "rnn"})
    REQUIRE(weights.set_quantization(layer, {1.0F / 118, zero_point += 4}).ok());  // So that none saturates.
  cs::reference::Engine<EachCell> engine(weights);
  cs::reference::Engine<FloatCells> exact(real_weights(weights));
  for (std::uint32_t run = 0; run < 40; ++run) compare_run(engine, exact, run, std::make_integer_sequence<int, 4>{});
}

TEST_CASE("the weights of int8 cells come back from a file, and from their embedded form") {
  using cs::detail::WeightsAccess;
  const cs::Weights<EachCell> weights = test::random_weights<EachCell>();
  const cs::detail::Embedding embedded(WeightsAccess::stored(weights));
  const auto check = [&](const cs::Weights<EachCell>& other) {
    const cs::detail::Embedding again(WeightsAccess::stored(other));
    CHECK(again.values == embedded.values);
    CHECK(again.words == embedded.words);
    CHECK(again.weight_scales == embedded.weight_scales);
  };
  CHECK(embedded.weight_scales.size() == 9 + 6 + 6 + 2);

  cs::Weights<EachCell> restored;
  cs::detail::restore(WeightsAccess::stored(restored), embedded);
  check(restored);

  const std::string path = "int8_cells.safetensors";
  cs::Weights<EachCell> loaded;
  REQUIRE(cs::save_weights(weights, path).ok());
  REQUIRE(cs::load_weights(loaded, path).ok());
  std::filesystem::remove(path);
  check(loaded);
}

TEST_CASE("int8 cells refuse bad scales, and sums that could overflow") {
  using Weights = cs::Weights<EachCell>;
  CHECK(refusal_after([](Weights& w) { w.get<"after", recur_scale>()[2] = 0; }) ==
        R"(gru "after": its recur_scale[2] is 0, and must be finite and above 0. Load the weights, or set it with )"
        R"(role("recur_scale"))");
  for (const float scale : {0.75F, 2.0F, 0x1p-30F})
    CHECK(refusal_after([&](Weights& w) { w.get<"lstm", cell_scale>()[0] = scale; }).find("a power of two") !=
          std::string::npos);
  CHECK(refusal_after([](Weights& w) {
          w.get<"before", cs::role("hidden_bias")>()[19] = INT32_MIN;
        }).starts_with(R"(gru "before": a sum of gate 1 in its recurrent could reach)"));
  CHECK(refusal_after([](Weights& w) {
          w.get<"rnn", cs::Role::weight_scale>()[0] = 1e3F;
        }).starts_with(R"(rnn "rnn": a sum of gate 0 in its weight could reach)"));
  CHECK(refusal_after([](Weights& w) { w.set_quantization<"lstm">({1e-10F, 0}); }).ends_with("is too small"));
}

TEST_CASE("other activations, and a first state that is given, have no int8 form") {
  using Step = cs::Of<std::int8_t, cs::Nc<1, 2>>;
  const auto refusal = []<auto Function>() {
    cs::Weights<cs::Network<Function, Step>> weights;
    return std::string(weights.check().message());
  };
  CHECK(refusal.operator()<rectified>() == R"(rnn "rnn": there is no kernel for int8)");
  CHECK(refusal.operator()<given_its_state>() == R"(gru "gru": there is no kernel for int8)");
}
