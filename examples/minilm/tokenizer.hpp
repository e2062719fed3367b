#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

namespace minilm {

using Tokens = std::vector<std::int32_t>;

/// The WordPiece tokenizer of an uncased BERT. Unlike Hugging Face's, it reads "[SEP]" in a text as ordinary text.
class Tokenizer {
 public:
  /// In characters. A longer word is unknown, so a passage needs room for this many tokens and two more.
  static constexpr std::size_t longest_word = 100;

  /// A token's number is that of its line in the file, from 0.
  explicit Tokenizer(const std::filesystem::path& vocabulary);

  std::size_t size() const { return size_; }

  /// UTF-8 text, divided between words into as many passages of at most `limit` tokens as it needs. Each starts with
  /// [CLS] and ends with [SEP]. There are none if it has no word.
  std::vector<Tokens> passages(const std::string& text, std::size_t limit) const;

 private:
  Tokens pieces_of(const std::u32string& word) const;

  std::unordered_map<std::u32string, std::int32_t> numbers_;
  std::size_t size_ = 0;
  std::int32_t unknown_ = 0;
  std::int32_t start_ = 0;
  std::int32_t end_ = 0;
};

}  // namespace minilm
