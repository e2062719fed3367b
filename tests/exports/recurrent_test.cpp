// lstm, gru and rnn, with the weights and the values that make_recurrent_fixtures.py records from each framework.

#include "export.hpp"

#include <weights/saved.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <string>

namespace recurrent_exports {
namespace {

using cs::Axis;
using cs::CellActivation;
using cs::Direction;
using cs::Source;
using Sequences = cs::Nwc<2, 5, 4>;

constexpr cs::TorchGates torch;
constexpr cs::KerasGates keras;

constexpr cs::Tensor step_of(cs::Tensor x, int step) { return cs::flatten(cs::slice(x, {{Axis::W, step, step + 1}})); }

constexpr cs::Tensors in_pytorch(cs::Tensor x) {
  constexpr cs::RecurrentOptions both{.units = 3, .direction = Direction::both};
  const auto h = step_of(x, 0);
  const auto c = step_of(x, 1);
  const auto time_first = cs::reshape(x, cs::Shape<2, 5, 4>{});
  const auto given = cs::lstm("given", x, h, c, torch, {.units = 2, .direction = Direction::both});
  const auto summary = cs::gru("summary", x, torch, {.units = 3, .direction = Direction::both, .last_only = true});
  return {
      cs::lstm("lstm", x, torch, {.units = 3}),
      cs::gru("gru", x, torch, {.units = 3}),
      cs::rnn("rnn", x, torch, {.units = 3}),
      cs::lstm("lstm_both", x, torch, both),
      cs::gru("gru_both", x, torch, both),
      cs::rnn("rnn_both", x, torch, both),
      cs::rnn("plain", time_first, torch,
              {.units = 3, .time = cs::axis(0), .bias = false, .activation = CellActivation::relu}),
      cs::gru("stack.1", cs::gru("stack.0", x, torch, both), torch, both),
      cs::mul("last_cell", given[2], 1),
      cs::dense("head", summary, {.units = 2}),
  };
}

constexpr cs::Tensor conv_of(const char* name, cs::Tensor x) {
  return cs::conv(name, x, cs::TorchDown{}, {.filters = 2, .kernel = 2});
}

/// PyTorch flattens the result of a convolution channels-first, and that of an LSTM channels-last.
constexpr cs::Tensors flattened(cs::Tensor x) {
  const auto h = step_of(x, 0);
  const auto c = step_of(x, 1);
  const auto y = cs::lstm("lstm_cell", cs::flatten(conv_of("image", x)), h, c, torch, {.units = 4})[0];
  const auto sequence = cs::lstm("after_conv", conv_of("conv", x), torch, {.units = 3});
  return {cs::dense("flat", cs::flatten(sequence), {.units = 2}),
          cs::rnn("rnn_cell", cs::gru("gru_cell", y, h, torch, {.units = 4})[0], c, torch, {.units = 4})[0]};
}

constexpr cs::Tensors all_in_pytorch(cs::Tensor x) {
  cs::Tensors all = in_pytorch(x);
  const cs::Tensors more = flattened(x);
  for (const cs::Tensor y : more) all.push_back(y);
  return all;
}

/// Each cell in each direction. `after` and `before` say where the GRUs apply their reset gates.
constexpr cs::Tensors every_cell(cs::Tensor x, const cs::AnyGates& usual, const cs::AnyGates& after,
                                 const cs::AnyGates& before) {
  constexpr const char* endings[] = {"", "_back", "_both"};
  cs::Tensors all;
  for (int i = 0; i < 3; ++i) {
    const cs::RecurrentOptions options{.units = 3, .direction = static_cast<Direction>(i)};
    all.push_back(cs::lstm(cs::Name("lstm") + endings[i], x, usual, options));
    all.push_back(cs::gru(cs::Name("gru") + endings[i], x, after, options));
    all.push_back(cs::gru(cs::Name("before") + endings[i], x, before, options));
    all.push_back(cs::rnn(cs::Name("rnn") + endings[i], x, usual, options));
  }
  return all;
}

template <CellActivation HardSigmoid>
constexpr cs::Tensors in_keras(cs::Tensor x) {
  cs::Tensors all = every_cell(x, keras, keras, cs::KerasResetBefore{});
  all.push_back(cs::lstm("stateful", x, keras, {.units = 3, .stateful = true, .activation = CellActivation::linear}));
  all.push_back(cs::gru("plain", x, keras,
                        {.units = 3,
                         .last_only = true,
                         .bias = false,
                         .activation = CellActivation::relu,
                         .gate_activation = HardSigmoid}));
  return all;
}

constexpr cs::Tensors in_onnx(cs::Tensor x) {
  return every_cell(x, cs::OnnxGates{}, cs::OnnxLinearBeforeReset{}, cs::OnnxGates{});
}

template <auto Model>
void check_matches(Source source, const std::string& name, std::size_t saved_layers) {
  const cs::Comparison comparison = exported::Export(source, name + "_recurrent").compare<Model, Sequences>();
  CHECK_MESSAGE(comparison.ok(), comparison.text());
  CHECK(comparison.layers.size() == saved_layers);
  for (const cs::LayerComparison& layer : comparison.layers) CHECK_MESSAGE(layer.error < 2e-6, layer.name);
}

/// Takes the layer `saved` of a fixture for the layer "own", and gives the loader's message.
template <auto Model, class Input = Sequences>
std::string refusal(Source source, const std::string& name, const std::string& saved) {
  cs::Weights<cs::Network<Model, Input>> weights;
  const auto rename = [&](const std::string& own) { return own.starts_with("own") ? saved + own.substr(3) : own; };
  return cs::load_weights(weights, exported::read_fixture(name + "_recurrent_weights"), source,
                          {.rename = rename, .allow_unused = {"*"}})
      .message();
}

template <class Gates, Direction Way = Direction::forward>
constexpr cs::Tensor own_gru(cs::Tensor x) {
  return cs::gru("own", x, Gates{}, {.units = 3, .direction = Way});
}

constexpr cs::Tensor from_flat_state(cs::Tensor x) {
  const auto features = cs::flatten(conv_of("image", x));
  const auto earlier = cs::state("earlier", x, cs::Nc<2, 8>{});
  const auto y = cs::lstm("own", earlier, torch, {.units = 4});
  cs::update_state(earlier, features);
  return y;
}

constexpr cs::Tensor from_flat_hidden(cs::Tensor x) {
  const auto hidden = cs::flatten(cs::slice(conv_of("image", x), {{Axis::W, 0, 2}}));
  return cs::gru("own", step_of(x, 0), hidden, torch, {.units = 4})[0];
}

constexpr cs::Tensor running_sum(cs::Tensor x) {
  const auto total = cs::state("total", x, cs::Nc<1, 2>{});
  const auto sum = cs::add("sum", total, x);
  cs::update_state(total, sum);
  return sum;
}

}  // namespace

TEST_CASE("recurrent layers match PyTorch's modules and cells") {
  check_matches<all_in_pytorch>(Source::pytorch, "pytorch", 18);
}

TEST_CASE("recurrent layers match those of Keras 3 and Keras 2") {
  check_matches<in_keras<CellActivation::hard_sigmoid_sixth>>(Source::keras, "keras", 14);
  check_matches<in_keras<CellActivation::hard_sigmoid_fifth>>(Source::keras, "keras2", 14);
}

TEST_CASE("recurrent layers match ONNX Runtime's") { check_matches<in_onnx>(Source::onnx, "onnx", 12); }

TEST_CASE("recurrent weights that do not fit the declaration are refused") {
  const auto check_says = [](const std::string& message, const char* words) {
    CHECK_MESSAGE(message.find(words) != std::string::npos, message);
  };
  CHECK(refusal<own_gru<cs::KerasGates>>(Source::keras, "keras2", "gru").empty());
  check_says(refusal<own_gru<cs::KerasGates>>(Source::pytorch, "pytorch", "gru"),
             "it has the gates of Keras, and the file is from PyTorch");
  check_says(refusal<own_gru<cs::KerasGates>>(Source::keras, "keras", "before"), "give it KerasResetBefore{}");
  check_says(refusal<own_gru<cs::KerasResetBefore>>(Source::keras, "keras", "gru"), "give it KerasGates{}");
  check_says(refusal<own_gru<cs::KerasGates>>(Source::keras, "keras", "gru_both"), "set .direction to Direction::both");
  check_says(refusal<own_gru<cs::KerasGates>>(Source::keras, "keras", "lstm"), "is 4x12 in the file");
  check_says(refusal<own_gru<cs::TorchGates, Direction::both>>(Source::pytorch, "pytorch", "gru"),
             "no tensor \"gru.weight_ih_l0_reverse\"");
}

TEST_CASE("a flatten in another order does not reach weights through a state") {
  CHECK(refusal<from_flat_state>(Source::pytorch, "pytorch", "lstm_cell").ends_with("to_layout before the flatten"));
  CHECK(refusal<from_flat_hidden>(Source::pytorch, "pytorch", "gru_cell").ends_with("to_layout before the flatten"));
}

TEST_CASE("a comparison starts from the state that was saved, or else from zeros") {
  const cs::Weights<cs::Network<running_sum, cs::Nc<1, 2>>> weights;
  cs::SavedTensors saved{{"input", test::saved({1, 2}, {1, 2})}, {"sum", test::saved({1, 2}, {11, 22})}};
  CHECK(cs::compare(weights, saved, Source::pytorch).first_difference == "sum");
  saved["total"] = test::saved({1, 2}, {10, 20});
  CHECK(cs::compare(weights, saved, Source::pytorch).ok());
  saved["total"] = test::saved({1, 3}, {10, 20, 30});
  CHECK(cs::compare(weights, saved, Source::pytorch).problem.starts_with("the state \"total\" is 1x3"));
}

}  // namespace recurrent_exports
