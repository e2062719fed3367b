#pragma once

// A table of strings, as aligned text or as Markdown.

#include <constshape/report/markdown.hpp>
#include <constshape/report/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace constshape::detail {

enum class Content : std::uint8_t {
  text,    ///< The library's own.
  name,    ///< Holds the user's, and so any bytes.
  number,  ///< Aligned to the right.
};

struct Column {
  std::string heading;
  Content content;
  std::vector<std::string> cells{};
};

/// Its columns are of one length.
using Table = std::vector<Column>;

inline Table without_empty_columns(Table table) {
  std::erase_if(table, [](const Column& column) {
    return std::all_of(column.cells.begin(), column.cells.end(), [](const std::string& cell) { return cell.empty(); });
  });
  return table;
}

/// The heading, then the cells, all of one width.
inline std::vector<std::string> aligned(const Column& column, bool markdown) {
  std::vector<std::string> cells{column.heading};
  int width = markdown ? 3 : 0;
  for (const std::string& cell : column.cells)
    cells.push_back(markdown ? (column.content == Content::name ? markdown_code(cell) : markdown_text(cell))
                             : shown(cell));
  for (const std::string& cell : cells) width = std::max(width, display_width(cell));
  for (std::string& cell : cells)
    cell.insert(column.content == Content::number ? 0 : cell.size(),
                static_cast<std::size_t>(width - display_width(cell)), ' ');
  return cells;
}

inline std::string as_text(const Table& table) {
  std::vector<std::string> lines(table.empty() ? 0 : table[0].cells.size() + 1);
  for (const Column& column : table)
    for (auto line = lines.begin(); const std::string& cell : aligned(column, false)) *line++ += cell + "  ";
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
}

inline std::string as_markdown(const Table& table) {
  std::vector<std::string> lines(table.empty() ? 0 : table[0].cells.size() + 2);
  for (const Column& column : table) {
    std::vector<std::string> cells = aligned(column, true);
    const std::string rule(static_cast<std::size_t>(display_width(cells[0])) - 1, '-');
    cells.insert(cells.begin() + 1, rule + (column.content == Content::number ? ":" : "-"));
    for (auto line = lines.begin(); const std::string& cell : cells) *line++ += "| " + cell + " ";
  }
  std::string text;
  for (const std::string& line : lines) text += line + "|\n";
  return text;
}

}  // namespace constshape::detail
