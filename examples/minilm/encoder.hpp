#pragma once

#include "network.hpp"
#include "tokenizer.hpp"

#include <constshape/cpu.hpp>

#include <filesystem>
#include <string>
#include <vector>

extern template class cs::cpu::Engine<minilm::Net>;  // encoder.cpp has its kernels.

namespace minilm {

/// It has a length of 1, so the product of two is the cosine of their angle.
using Vector = cs::Buffer<float, Net::Output>;

/// Turns text into vectors that lie near each other if their meanings do.
class Encoder {
 public:
  /// The folder holds model.safetensors and vocab.txt.
  explicit Encoder(const std::filesystem::path& folder);

  /// UTF-8 text, in parts that fit the network.
  std::vector<Tokens> passages(const std::string& text) const { return tokenizer_.passages(text, positions); }

  Vector encode(Tokens passage);

 private:
  Tokenizer tokenizer_;
  cs::cpu::Engine<Net> engine_;
};

}  // namespace minilm
