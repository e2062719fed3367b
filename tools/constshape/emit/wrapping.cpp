#include "emit/wrapping.hpp"

#include <algorithm>

namespace constshape::tool {
namespace {

/// An item or part of one, with its comma.
struct Piece {
  std::string text;
  bool starts_line = false;
  bool within_list = false;

  std::size_t width() const { return text.size() + (within_list ? 1 : 0); }
};

/// A list that no line can hold is cut at its own commas, and has lines of its own.
std::vector<Piece> pieces_of(const std::vector<std::string>& items, const std::string& closing, std::size_t room) {
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = items[i] + (i + 1 == items.size() ? closing : ",");
    const bool follows_list = !pieces.empty() && pieces.back().within_list;
    std::size_t start = 0;
    if (item.size() > room && item.find('"') == std::string::npos)
      for (std::size_t comma = 0; (comma = item.find(", ", start)) != std::string::npos; start = comma + 2)
        pieces.push_back({item.substr(start, comma + 1 - start), start == 0, start > 0});
    pieces.push_back({item.substr(start), start == 0 && follows_list, start > 0});
  }
  return pieces;
}

}  // namespace

std::string wrapped(const std::string& opening, const std::vector<std::string>& items, const std::string& closing) {
  if (items.empty()) return opening + closing + "\n";
  const std::size_t hanging = opening.find_first_not_of(' ') + 4;
  const std::vector<Piece> pieces = pieces_of(items, closing, line_width - hanging);
  const bool aligns = opening.size() + std::ranges::max(pieces, {}, &Piece::width).width() <= line_width;
  const std::string indent(aligns ? opening.size() : hanging, ' ');

  std::string text = aligns ? "" : opening + "\n";
  std::string line = (aligns ? opening : indent) + pieces[0].text;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    if (!piece.starts_line && line.size() + 1 + piece.text.size() <= line_width) {
      line += " " + piece.text;
    } else {
      text += line + "\n";
      line = indent + (piece.within_list ? " " : "") + piece.text;
    }
  }
  return text + line + "\n";
}

}  // namespace constshape::tool
