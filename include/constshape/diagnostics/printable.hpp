#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <constshape/diagnostics/utf8.hpp>

namespace constshape::detail {

/// A message cuts off a longer name or path.
inline constexpr std::size_t shown_name_bytes = 200;
inline constexpr std::size_t shown_path_bytes = 4096;

/// Whether a character could command a terminal, break a line, reorder the text around it or spoil an XML file.
inline bool is_control_character(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x061C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

/// Untrusted text, fit for a message: cut off near `limit` bytes, with controls and broken UTF-8 written as \xNN.
inline std::string printable(std::string_view text, std::size_t limit) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string shown;
  while (!text.empty() && shown.size() < limit) {
    const auto character = first_utf8_character(text);
    if (character && !is_control_character(character->code)) {
      shown += text.substr(0, character->size);
      text.remove_prefix(character->size);
    } else {
      const auto byte = static_cast<unsigned char>(text.front());
      shown += {'\\', 'x', hex[byte / 16U], hex[byte % 16U]};
      text.remove_prefix(1);
    }
  }
  return text.empty() ? shown : shown + "...";
}

/// A name from a file, printable and in quotation marks.
inline std::string printable_name(std::string_view name) { return '"' + printable(name, shown_name_bytes) + '"'; }

}  // namespace constshape::detail
