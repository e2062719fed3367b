#include "encoder.hpp"

#include <constshape/io.hpp>

#include <stdexcept>

template class cs::cpu::Engine<minilm::Net>;

namespace minilm {
namespace {

static_assert(positions >= Tokenizer::longest_word + 2);

Tokenizer read_tokenizer(const std::filesystem::path& path) {
  Tokenizer tokenizer(path);
  if (tokenizer.size() != words)
    throw std::runtime_error(path.string() + ": it has " + std::to_string(tokenizer.size()) +
                             " lines, and the network has " + std::to_string(words) + " tokens");
  return tokenizer;
}

cs::Weights<Net> read_weights(const std::filesystem::path& path) {
  cs::Weights<Net> weights;
  const cs::Status status =
      cs::load_weights(weights, path.string(), cs::Source::pytorch, {.allow_unused = {"pooler.*"}});
  if (!status) throw std::runtime_error(status.message());
  return weights;
}

}  // namespace

Encoder::Encoder(const std::filesystem::path& folder)
    : tokenizer_(read_tokenizer(folder / "vocab.txt")), engine_(read_weights(folder / "model.safetensors")) {}

Vector Encoder::encode(Tokens passage) {
  passage.resize(positions);  // [PAD] is 0.
  Vector vector;
  if (const cs::IndexStatus status = engine_.run(passage, vector); !status)
    throw std::out_of_range(std::string(status.message().view()));
  return vector;
}

}  // namespace minilm
