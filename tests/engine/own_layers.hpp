#pragma once

// Layers from outside the library that have all that its own can have, and checks of them for any engine.

#include <constshape/constshape.hpp>

#include "support/values.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace test {

/// y = weight * x + feedback * (y of the last run) + bias, for each channel.
struct Smoother {
  static constexpr const char* name = "smoother";
  static constexpr cs::Role roles[] = {cs::Role::weight, cs::role("feedback"), cs::Role::bias};

  static constexpr cs::ShapeValue shape(cs::Tensor x) { return cs::shape_of(x); }
  static constexpr cs::ShapeValue weight_shape(cs::Role /*role*/, const cs::ShapeValue& x) {
    return {cs::Layout::none, {x.extent(cs::Axis::C)}};
  }
  static constexpr cs::ShapeValue state_shape(const cs::ShapeValue& x) { return x; }
  static constexpr std::int64_t macs(const cs::ShapeValue& x, const cs::ShapeValue& /*y*/) { return 2 * x.size(); }

  template <class Out>
  CONSTSHAPE_HOST_DEVICE float element(Out /*shape*/, std::int64_t i, auto x, auto weight, auto feedback, auto bias,
                                       auto last) const {
    const std::int64_t c = Out::template coordinate<cs::Axis::C>(i);
    return last[i] = weight[c] * x[i] + feedback[c] * last[i] + bias[c];
  }
};

/// Of an Nc: its signs, and each row's sum.
struct SignsAndSums {
  static constexpr const char* name = "signs_and_sums";
  static constexpr cs::Element output_elements[] = {cs::Element::int32, cs::Element::float32};

  static constexpr std::array<cs::ShapeValue, 2> shape(cs::Tensor x) {
    return {cs::shape_of(x), cs::shape_of(x).with(cs::Axis::C, 1)};
  }

  template <int Output, class Out, class In>
  CONSTSHAPE_HOST_DEVICE auto element(Out /*shape*/, std::int64_t i, cs::View<const float, In> x) const {
    if constexpr (Output == 0) {
      return x[i] < 0 ? -1 : 1;
    } else {
      float sum = 0;
      for (int c = 0; c < In::template extent<cs::Axis::C>; ++c) sum += x(i, c);
      return sum;
    }
  }
};

/// The difference of neighbours along W, in float or in int8.
struct Slope {
  static constexpr const char* name = "slope";
  static constexpr cs::Int8Scale int8 = cs::Int8Scale::own;

  static constexpr cs::ShapeValue shape(cs::Tensor x) {
    return cs::shape_of(x).with(cs::Axis::W, cs::extent(x, cs::Axis::W) - 1);
  }
  static constexpr std::optional<cs::Footprint> footprint(cs::Axis axis) {
    return cs::Footprint{.size = axis == cs::Axis::W ? 2 : 1};
  }

  template <class Out, class T, class In>
  CONSTSHAPE_HOST_DEVICE T element(Out /*shape*/, std::int64_t i, cs::View<const T, In> x,
                                   const cs::Scales& scales) const {
    if constexpr (sizeof(T) == 1)
      return scales.output.quantize(scales.inputs[0].dequantize(x[i + 1]) - scales.inputs[0].dequantize(x[i]));
    else
      return x[i + 1] - x[i];
  }
};

constexpr cs::Tensor smoothed(cs::Tensor x) {
  return cs::custom("second", Smoother{}, cs::custom("first", Smoother{}, x));
}
using Smoothed = cs::Network<smoothed, cs::Nc<1, 2>>;

constexpr cs::Tensors signs_and_sums(cs::Tensor x) {
  const auto [signs, sums] = cs::custom("both", SignsAndSums{}, cs::mul(x, 2));
  return {cs::add(sums, 1), cs::mul(signs, 3)};
}
constexpr cs::Tensor sums_alone(cs::Tensor x) { return cs::relu(cs::custom("both", SignsAndSums{}, x)[1]); }

constexpr cs::Tensor slopes(cs::Tensor x) { return cs::custom("slope", Slope{}, x); }
constexpr cs::Tensor int8_slopes(cs::Tensor x) { return cs::dequantize(slopes(cs::quantize("x", x))); }

constexpr cs::Tensor offset(cs::Tensor x) {
  return cs::add(x, cs::constant_of_shape("offsets", x, cs::shape_of(x), cs::Element::int32));
}

template <class Net, class Engine>
std::vector<float> result_of(Engine& engine, const std::vector<float>& values) {
  const Heap<typename Net::Input> input{values};
  Heap<typename Net::Output> output;
  static_cast<void>(engine.run(input, output));
  return output.values;
}

/// `Engine` must take host memory, and run once for each call.
template <template <class...> class Engine>
void check_weights_and_state() {
  cs::Weights<Smoothed> weights;
  const std::vector<float> values{2, 3, 0.5F, -1, 1, 0, /* second */ 1, 1, 1, 0, 0, 10};
  std::copy(values.begin(), values.end(), weights.values().begin());
  CHECK(weights.template get<"first", cs::role("feedback")>()[1] == -1);

  Engine<Smoothed, Smoother> engine(weights);
  for (int round = 0; round < 2; ++round) {
    check_close(result_of<Smoothed>(engine, {1, 1}), std::vector<float>{3, 13}, 0);
    check_close(result_of<Smoothed>(engine, {2, 4}), std::vector<float>{9.5F, 19}, 0);
    static_cast<void>(engine.reset());
  }
}

template <template <class...> class Engine>
void check_several_outputs() {
  using Net = cs::Network<signs_and_sums, cs::Nc<2, 3>>;
  const Heap<Net::Input> input{{1, -2, 4, -8, 16, -32}};
  Heap<Net::OutputAt<0>> sums;
  Heap<Net::OutputAt<1>> signs;
  Engine<Net, SignsAndSums>(cs::Weights<Net>()).run(input, sums, signs);
  CHECK(sums.values == std::vector<float>{7, -47});
  CHECK(signs.values == std::vector<std::int32_t>{3, -3, 3, -3, 3, -3});

  using Part = cs::Network<sums_alone, cs::Nc<2, 3>>;
  Engine<Part, SignsAndSums> engine{cs::Weights<Part>()};
  CHECK(result_of<Part>(engine, input.values) == std::vector<float>{3, 0});
}

template <template <class...> class Engine>
void check_int8_form() {
  using Float = cs::Network<slopes, cs::Ncw<1, 1, 4>>;
  Engine<Float, Slope> in_float{cs::Weights<Float>()};
  CHECK(result_of<Float>(in_float, {1, 2.5F, -4, 30}) == std::vector<float>{1.5F, -6.5F, 34});

  using Int8 = cs::Network<int8_slopes, cs::Ncw<1, 1, 4>>;
  cs::Weights<Int8> weights;
  weights.set_quantization<"x">({0.5F, 3});
  weights.set_quantization<"slope">({0.25F, -1});
  Engine<Int8, Slope> in_int8(weights);
  CHECK(result_of<Int8>(in_int8, {1, 2.5F, -4, 30}) == std::vector<float>{1.5F, -6.5F, 32});  // The last saturates.
}

using Offset = cs::Network<offset, cs::Of<std::int32_t, cs::Nc<1, 2>>>;

inline cs::Weights<Offset> offsets() {
  cs::Weights<Offset> weights;
  weights.get<"offsets">()[0] = 16'777'217;
  weights.get<"offsets">()[1] = INT32_MIN;
  return weights;
}

template <template <class...> class Engine>
void check_integer_constant() {
  const Heap<Offset::Input> input{{2, 1}};
  Heap<Offset::Output> output;
  Engine<Offset>(offsets()).run(input, output);
  CHECK(output.values == std::vector<std::int32_t>{16'777'219, INT32_MIN + 1});
}

/// All but the state, for which an engine must run once for each call.
template <template <class...> class Engine>
void check_own_layers() {
  check_several_outputs<Engine>();
  check_int8_form<Engine>();

  check_integer_constant<Engine>();
}

}  // namespace test
