#include "tokenizer.hpp"

#include "text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace minilm {
namespace {

using CodePoint = utf8proc_int32_t;

/// With each accent apart from its letter, which is Unicode's form D.
std::vector<CodePoint> decomposed(const std::string& text) {
  const auto decompose = [&](std::vector<CodePoint>& into) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto count = utf8proc_decompose(bytes, std::ssize(text), into.data(), std::ssize(into), UTF8PROC_DECOMPOSE);
    if (count < 0) throw std::runtime_error(utf8proc_errmsg(count));
    return static_cast<std::size_t>(count);
  };
  std::vector<CodePoint> characters;
  characters.resize(decompose(characters));
  decompose(characters);
  return characters;
}

/// Chinese characters, which are written with no spaces between words. These are the blocks that BERT knew.
bool is_ideograph(CodePoint c) {
  constexpr std::pair<CodePoint, CodePoint> blocks[] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                                        {0x20000, 0x2A6DF}, {0x2A700, 0x2CEAF}, {0x2F800, 0x2FA1F}};
  return std::ranges::any_of(blocks, [c](const auto& block) { return block.first <= c && c <= block.second; });
}

enum class Kind : std::uint8_t { ignored, space, whole_word, part_of_word };

Kind kind_of(CodePoint c) {
  const std::string_view category = utf8proc_category_string(c);
  if (category.starts_with('Z') || c == '\t' || c == '\n' || c == '\r') return Kind::space;
  // Controls, formats, private characters, accents, and the mark that a failed conversion leaves.
  if (category == "Cc" || category == "Cf" || category == "Co" || category == "Mn" || c == 0xFFFD) return Kind::ignored;
  const bool is_punctuation = category.starts_with('P') || (c < 128 && std::ispunct(c) != 0);
  return is_punctuation || is_ideograph(c) ? Kind::whole_word : Kind::part_of_word;
}

/// In lower case, and without accents.
std::vector<std::u32string> words_of(const std::string& text) {
  std::vector<std::u32string> words;
  Kind previous = Kind::space;
  for (const CodePoint c : decomposed(text)) {
    const Kind kind = kind_of(c);
    if (kind == Kind::ignored) continue;
    if (kind == Kind::whole_word || (kind == Kind::part_of_word && previous != kind)) words.emplace_back();
    if (kind != Kind::space) words.back() += static_cast<char32_t>(utf8proc_tolower(c));
    previous = kind;
  }
  return words;
}

}  // namespace

Tokenizer::Tokenizer(const std::filesystem::path& vocabulary) {
  for (const std::string& line : read_lines(vocabulary)) {
    const std::vector<CodePoint> token = decomposed(line);
    numbers_[{token.begin(), token.end()}] = static_cast<std::int32_t>(size_++);
  }
  const auto number_of = [&](const std::string& token) {
    const auto found = numbers_.find({token.begin(), token.end()});
    if (found == numbers_.end()) throw std::runtime_error(vocabulary.string() + ": it lacks the token " + token);
    return found->second;
  };
  if (number_of("[PAD]") != 0) throw std::runtime_error(vocabulary.string() + ": its first line must be [PAD]");
  unknown_ = number_of("[UNK]");
  start_ = number_of("[CLS]");
  end_ = number_of("[SEP]");
}

std::vector<Tokens> Tokenizer::passages(const std::string& text, std::size_t limit) const {
  std::vector<Tokens> passages;
  for (const std::u32string& word : words_of(text)) {
    const Tokens pieces = pieces_of(word);
    if (passages.empty() || passages.back().size() + pieces.size() > limit) passages.push_back({start_, end_});
    passages.back().insert(passages.back().end() - 1, pieces.begin(), pieces.end());
  }
  return passages;
}

/// The longest token that starts the word, then the longest that goes on from there, and so on.
Tokens Tokenizer::pieces_of(const std::u32string& word) const {
  if (word.size() > longest_word) return {unknown_};
  Tokens pieces;
  for (std::size_t done = 0; done < word.size();) {
    const std::u32string mark = done > 0 ? U"##" : U"";
    std::size_t length = word.size() - done;
    while (length > 0 && !numbers_.contains(mark + word.substr(done, length))) --length;
    if (length == 0) return {unknown_};
    pieces.push_back(numbers_.at(mark + word.substr(done, length)));
    done += length;
  }
  return pieces;
}

}  // namespace minilm
