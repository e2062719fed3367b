#pragma once

#include <constshape/diagnostics/printable.hpp>
#include <constshape/diagnostics/utf8.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace constshape::detail {

/// A parser gets `text` back exactly, but for a byte of broken UTF-8, which becomes the four characters \xNN.
inline std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto character = first_utf8_character(text);
    const std::string_view bytes = text.substr(0, character ? character->size : 1);
    if (!character) {
      quoted += "\\" + printable(bytes, SIZE_MAX);
    } else if (is_control_character(character->code)) {
      quoted += "\\u";
      for (const unsigned shift : {12U, 8U, 4U, 0U}) quoted += "0123456789abcdef"[character->code >> shift & 15U];
    } else {
      quoted.append(bytes == "\"" || bytes == "\\" ? "\\" : "").append(bytes);
    }
    text.remove_prefix(bytes.size());
  }
  return quoted + "\"";
}

/// Text as a JSON string that reads back exactly, or nothing if it is not UTF-8.
inline std::optional<std::string> exact_json_string(std::string_view text) {
  std::string_view rest = text;
  while (const auto character = first_utf8_character(rest)) rest.remove_prefix(character->size);
  return rest.empty() ? std::optional(json_string(text)) : std::nullopt;
}

}  // namespace constshape::detail
