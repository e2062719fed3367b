#pragma once

// all-MiniLM-L6-v2, a small BERT that gives a sentence a vector, with the names that Hugging Face gives its layers.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace cs = constshape;

namespace minilm {

inline constexpr int positions = 128;  // As in its training.
inline constexpr int words = 30'522;
inline constexpr int width = 384;
inline constexpr cs::Axis position = cs::axis("position");

constexpr cs::Tensor norm(const cs::Name& name, cs::Tensor x) {
  return cs::layer_norm(name / "LayerNorm", x, cs::Axis::C, {.epsilon = 1e-12F});
}

constexpr cs::Tensor embeddings(const cs::Name& name, cs::Tensor tokens) {
  const auto look_up = [&](const char* table, cs::Tensor indices, int entries) {
    return cs::embedding(name / table, indices, {.entries = entries, .features = width});
  };
  const auto x = look_up("word_embeddings", tokens, words) + look_up("token_type_embeddings", tokens * 0, 2);
  return norm(name, x + look_up("position_embeddings", cs::positions_like(tokens, position), 512));
}

constexpr cs::Tensor add_and_norm(const cs::Name& name, cs::Tensor x, cs::Tensor residual) {
  return norm(name, cs::dense(name / "dense", x, {.units = width}) + residual);
}

constexpr cs::Tensor block(const cs::Name& name, cs::Tensor x, cs::Tensor is_text) {
  const auto project = [&](const char* part) { return cs::dense(name / "attention.self" / part, x, {.units = width}); };
  const auto queries = project("query");
  const auto keys = project("key");
  const auto values = project("value");
  const auto mixed =
      cs::attention(queries, keys, values, {.heads = 12, .key_mask = is_text, .masked_row = cs::MaskedRow::zeros});
  x = add_and_norm(name / "attention.output", mixed, x);
  return add_and_norm(name / "output", cs::gelu(cs::dense(name / "intermediate.dense", x, {.units = 4 * width})), x);
}

constexpr cs::Tensor sentence_vector(cs::Tensor tokens) {
  const auto is_text = tokens != 0;  // The rest is padding.
  auto x = embeddings("embeddings", tokens);
  for (int layer = 0; layer < 6; ++layer) x = block(cs::Name{"encoder.layer"} / layer, x, is_text);
  // The mean over the text, at a length of 1. The sum points the same way.
  x = cs::reduce_sum(cs::select(cs::broadcast_like(is_text, x), x, 0), position, {.keep_axes = false});
  return x / cs::broadcast_like(cs::sqrt(cs::reduce_sum(x * x, cs::Axis::C)), x);
}

using Net = cs::Network<sentence_vector, cs::Of<std::int32_t, cs::Named<cs::Along<position, positions>>>>;

static_assert(Net::parameters == 22'565'376);  // PyTorch's count, without the pooler, which this model does not use

}  // namespace minilm
