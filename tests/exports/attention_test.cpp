// multi_head_attention, with the weights and the values that make_attention_fixtures.py records from each framework.

#include "export.hpp"

#include <constshape/cpu.hpp>
#include <support/values.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace attention_exports {
namespace {

using cs::Axis;
using cs::multi_head_attention;
using Sequences = cs::Nwc<3, 5, 12>;

constexpr cs::Tensor context_of(cs::Tensor x) { return cs::slice(x, {{Axis::W, 0, 3}, {Axis::C, 0, 7}}); }
constexpr cs::Tensor values_of(cs::Tensor x) { return cs::slice(x, {{Axis::W, 2, 5}, {Axis::C, 8, 12}}); }
constexpr cs::Tensor visible_in(cs::Tensor x) { return cs::squeeze(cs::slice(x, {{Axis::C, 0, 1}}), Axis::C) > 0; }

constexpr cs::Tensors in_pytorch(cs::Tensor x) {
  const auto y = multi_head_attention("packed", x, {.heads = 3});
  const auto visible = visible_in(x);
  return {cs::mul("last", multi_head_attention(cs::shared("packed"), y, x, {.heads = 3}), 1),
          multi_head_attention("causal", x, {.heads = 4, .causal = true, .bias = false}),
          multi_head_attention("cross", x, context_of(x), {.heads = 2}),
          multi_head_attention("apart", x, context_of(x), values_of(x), {.heads = 2}),
          multi_head_attention("padded", x, {.heads = 3, .key_mask = visible, .masked_row = cs::MaskedRow::zeros}),
          multi_head_attention("weighed", x, {.heads = 3, .key_mask = visible, .masked_row = cs::MaskedRow::nan})};
}

constexpr cs::Tensors in_keras(cs::Tensor x) {
  const auto visible = visible_in(x);
  return {multi_head_attention("plain", x, {.heads = 3}),
          multi_head_attention("causal", x, {.heads = 5, .key_width = 3, .causal = true, .bias = false}),
          multi_head_attention("cross", x, context_of(x), {.units = 9, .heads = 2, .key_width = 5, .value_width = 3}),
          multi_head_attention("apart", x, context_of(x), values_of(x), {.heads = 2}),
          multi_head_attention("grouped", x, {.heads = 4, .key_heads = 2}),
          multi_head_attention("padded", x, {.heads = 3, .key_mask = visible, .masked_score = -1e9F}),
          multi_head_attention("dropping", x, {.heads = 3, .key_mask = visible, .masked_row = cs::MaskedRow::zeros})};
}

/// The CPU engine's outputs, and the reference's layers.
template <auto Model>
void check_matches(const exported::Export& saved, std::size_t saved_layers, const std::vector<std::string>& outputs) {
  using Net = cs::Network<Model, Sequences>;
  cs::cpu::Engine<Net> engine(saved.weights<Net>());
  std::ranges::copy(saved.activation("input"), engine.input().data());
  engine.run();
  [&]<int... I>(std::integer_sequence<int, I...>) {
    (test::check_close({engine.template output<I>().data(), engine.template output<I>().size()},
                       saved.activation(outputs.at(I))),
     ...);
  }(std::make_integer_sequence<int, Net::output_count>{});

  const cs::Comparison comparison = saved.compare<Model, Sequences>();
  CHECK_MESSAGE(comparison.ok(), comparison.text());
  CHECK(comparison.layers.size() == saved_layers);
}

/// To take one block of a file for the block "mix".
cs::SourceOptions options_for(const std::string& block) {
  const auto rename = [block](const std::string& name) {
    return name.starts_with("mix") ? block + name.substr(3) : name;
  };
  return {.rename = rename, .allow_unused = {"*"}};
}

template <auto Model>
cs::LoadStatus load_block(const cs::SavedTensors& file, cs::Source source, const std::string& block) {
  cs::Weights<cs::Network<Model, Sequences>> weights;
  return cs::load_weights(weights, file, source, options_for(block));
}

template <int Heads>
constexpr cs::Tensor block_of(cs::Tensor x) {
  return multi_head_attention("mix", x, {.heads = Heads});
}

static_assert(cs::Network<block_of<3>, Sequences>::parameters == 624);  // PyTorch's count

void check_refused(const cs::LoadStatus& status, const std::string& words) {
  CHECK(!status);
  CHECK_MESSAGE(status.message().find(words) != std::string::npos, status.message());
}

}  // namespace

TEST_CASE("multi_head_attention matches PyTorch's MultiheadAttention") {
  check_matches<in_pytorch>({cs::Source::pytorch, "pytorch_attention"}, 7,
                            {"last", "causal", "cross", "apart", "padded", "weighed"});
}

TEST_CASE("multi_head_attention matches Keras's MultiHeadAttention and GroupQueryAttention") {
  check_matches<in_keras>({cs::Source::keras, "keras_attention"}, 7,
                          {"plain", "causal", "cross", "apart", "grouped", "padded", "dropping"});
}

TEST_CASE("Keras's kernels tell the heads that were trained") {
  const cs::SavedTensors file = exported::read_fixture("keras_attention_weights");
  CHECK(load_block<block_of<3>>(file, cs::Source::keras, "plain").ok());
  check_refused(load_block<block_of<4>>(file, cs::Source::keras, "plain"),
                "trained with .heads = 3 and .key_width = 4");
  check_refused(load_block<block_of<4>>(file, cs::Source::keras, "grouped"), "with .key_heads = 2 and .key_width = 3");
}

TEST_CASE("a comparison with PyTorch finds the block whose heads are wrong") {
  cs::Weights<cs::Network<block_of<4>, Sequences>> weights;
  const cs::SourceOptions options = options_for("packed");
  REQUIRE(cs::load_weights(weights, exported::read_fixture("pytorch_attention_weights"), cs::Source::pytorch, options)
              .ok());
  const cs::SavedTensors activations = exported::read_fixture("pytorch_attention_activations");
  CHECK(cs::compare(weights, activations, cs::Source::pytorch, options).first_difference == "mix");
}

TEST_CASE("the names of Keras 2's attention end in :0") {
  cs::SavedTensors file;
  for (const auto& [name, tensor] : exported::read_fixture("keras_attention_weights")) file[name + ":0"] = tensor;
  CHECK(load_block<block_of<3>>(file, cs::Source::keras, "plain").ok());
}

TEST_CASE("PyTorch's attention of another kind is refused") {
  const cs::SavedTensors file = exported::read_fixture("pytorch_attention_weights");
  check_refused(load_block<block_of<4>>(file, cs::Source::pytorch, "causal"), "no tensor \"causal.in_proj_bias\" (36)");
  check_refused(load_block<block_of<2>>(file, cs::Source::pytorch, "cross"),
                "\"cross.k_proj_weight\" is 12x7 in the file");
  check_refused(
      load_block<block_of<3>>(exported::read_fixture("pytorch_bias_kv_weights"), cs::Source::pytorch, "packed"),
      "trained with add_bias_kv");
}

}  // namespace attention_exports
