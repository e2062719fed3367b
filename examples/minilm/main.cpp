// Ranks lines of text by how near their meaning is to a query's, with weights from Hugging Face.

#include "encoder.hpp"
#include "text.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <iostream>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using minilm::Encoder;
using minilm::Tokens;
using minilm::Vector;

struct Match {
  std::size_t line;  ///< From 0.
  float similarity;
};

/// One argument names a file, and several are the lines themselves.
std::vector<std::string> lines_from(std::span<char*> arguments) {
  if (arguments.size() == 1) return minilm::read_lines(arguments[0]);
  std::vector<std::string> lines(arguments.begin(), arguments.end());
  for (std::size_t i = 0; i < lines.size(); ++i) minilm::check_utf8(lines[i], "sentence " + std::to_string(i + 1));
  return lines;
}

Vector encode_query(Encoder& encoder, const std::string& query) {
  minilm::check_utf8(query, "the query");
  const std::vector<Tokens> passages = encoder.passages(query);
  if (passages.empty()) throw std::runtime_error("the query has no words");
  if (passages.size() > 1)
    throw std::runtime_error("the query has more than " + std::to_string(minilm::positions) + " tokens. Shorten it");
  return encoder.encode(passages[0]);
}

/// The nearest first. Blank lines are left out, and a long one is as near as its nearest passage.
std::vector<Match> rank(Encoder& encoder, const Vector& query, const std::vector<std::string>& lines) {
  std::vector<Match> matches;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    std::vector<float> similarities;
    for (const Tokens& passage : encoder.passages(lines[line]))
      similarities.push_back(std::inner_product(query.begin(), query.end(), encoder.encode(passage).begin(), 0.0F));
    if (similarities.size() > 1)
      std::cerr << "note: line " << line + 1 << " has more than " << minilm::positions
                << " tokens, so it is ranked by the best of " << similarities.size() << " passages\n";
    if (!similarities.empty()) matches.push_back({line, std::ranges::max(similarities)});
  }
  std::ranges::sort(matches, {}, [](const Match& match) { return std::pair(-match.similarity, match.line); });
  return matches;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) {
    std::cerr << "usage: minilm FOLDER QUERY FILE\n       minilm FOLDER QUERY SENTENCE SENTENCE...\n";
    return 2;
  }
  const std::vector<std::string> lines = lines_from({argv + 3, argv + argc});
  Encoder encoder(argv[1]);
  const std::vector<Match> matches = rank(encoder, encode_query(encoder, argv[2]), lines);
  if (matches.empty()) throw std::runtime_error("there is no text to rank");
  for (const auto& [line, similarity] : matches)
    std::printf("%6.3f %5zu: %s\n", double{similarity}, line + 1, lines[line].c_str());
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
