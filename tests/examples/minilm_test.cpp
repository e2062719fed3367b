// The MiniLM example's tokens and vectors, beside those that record_minilm.py saves from Hugging Face.

#include <constshape/io.hpp>
#include <minilm/encoder.hpp>
#include <support/values.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace {

template <class T>
std::vector<T> values_of(const cs::SavedTensor& tensor) {
  std::vector<T> values;
  REQUIRE(cs::to_values(tensor, values).ok());
  return values;
}

}  // namespace

TEST_CASE("MiniLM's tokens and vectors are Hugging Face's") {
  cs::SavedTensors saved;
  REQUIRE(cs::read_safetensors(CONSTSHAPE_SOURCE_DIR "/tests/examples/minilm.safetensors", saved).ok());
  REQUIRE(saved.size() == 36);
  minilm::Encoder encoder(MODEL_FOLDER);
  for (std::size_t i = 0; i < saved.size() / 3; ++i) {
    const std::vector<std::uint8_t> bytes = values_of<std::uint8_t>(saved.at(std::to_string(i) + ".text"));
    const std::string text(bytes.begin(), bytes.end());
    INFO(text);
    const minilm::Tokens tokens = values_of<std::int32_t>(saved.at(std::to_string(i) + ".tokens"));
    CHECK(encoder.passages(text) == std::vector<minilm::Tokens>{tokens});
    const minilm::Vector vector = encoder.encode(tokens);
    test::check_close(vector, values_of<float>(saved.at(std::to_string(i) + ".vector")), 1e-5);
  }
}

TEST_CASE("a long text is divided between words, and loses no token") {
  const minilm::Tokenizer tokenizer(MODEL_FOLDER "/vocab.txt");
  std::string text;
  for (int i = 0; i < 125; ++i) text += "a ";
  minilm::Tokens first(127, 1037);  // The lines of vocab.txt: [CLS], 125 times "a", and [SEP].
  first.front() = 101;
  first.back() = 102;
  const minilm::Tokens second{101, 19204, 4697, 102};  // "token" and "##ize"
  CHECK(tokenizer.passages(text + "tokenize", 128) == std::vector{first, second});
  CHECK(tokenizer.passages(" \t", 128).empty());
}
