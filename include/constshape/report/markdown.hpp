#pragma once

// Text that GitHub's Markdown shows as it is, in a paragraph or in a table.

#include <constshape/report/text.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace constshape::detail {

/// For the library's own sentences, which can hold the name of a user's policy.
inline std::string markdown_text(std::string_view text) {
  const std::string whole = shown(text);
  const auto is_letter = [&](std::size_t at) { return at < whole.size() && whole[at] >= 'a' && whole[at] <= 'z'; };
  std::string escaped;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    const bool inside_word = whole[at] == '_' && at > 0 && is_letter(at - 1) && is_letter(at + 1);
    if (!inside_word && std::string_view("\\`*_[]<>|&~$").find(whole[at]) != std::string_view::npos) escaped += '\\';
    escaped += whole[at];
  }
  return escaped;
}

inline std::string code_span(std::string_view text) {
  if (text.empty()) return {};
  std::string fence = "`";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  // A parser takes one space off each end, unless there is nothing else.
  const bool blank = text.find_first_not_of(' ') == std::string_view::npos;
  const std::string space = !blank && (fence.size() > 1 || text.front() == ' ') ? " " : "";
  return fence + space + std::string(text) + space + fence;
}

/// Only in a code span is nothing a link, a mention or an emoji. Parsers disagree about a pipe inside one, so pipes
/// go between spans.
inline std::string markdown_code(std::string_view text) {
  const std::string whole = shown(text);
  std::string spans;
  for (std::size_t start = 0; start <= whole.size();) {
    const std::size_t end = std::min(whole.find('|', start), whole.size());
    spans += code_span(whole.substr(start, end - start)) + (end < whole.size() ? "\\|" : "");
    start = end + 1;
  }
  return spans;
}

}  // namespace constshape::detail
