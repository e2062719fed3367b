#pragma once

// Names and figures as people read them.

#include <constshape/diagnostics/printable.hpp>
#include <constshape/diagnostics/utf8.hpp>
#include <constshape/report/unicode_widths.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace constshape::detail {

/// The whole of `text`, with controls and broken UTF-8 written as \xNN.
inline std::string shown(std::string_view text) { return printable(text, SIZE_MAX); }

/// The columns that a character takes in a terminal: none for an accent, two for an ideograph.
inline int display_width(char32_t code) {
  const auto is_in = [&](std::span<const char32_t> runs) {
    return (std::upper_bound(runs.begin(), runs.end(), code) - runs.begin()) % 2 == 1;
  };
  return code < 0x80 ? 1 : (is_in(zero_width_runs) ? 0 : (is_in(double_width_runs) ? 2 : 1));
}

/// Removes the first character of `text`, or the first byte if that is broken, and returns its width.
inline int take_character(std::string_view& text) {
  const Utf8Character character = first_utf8_character(text).value_or(Utf8Character{U'?', 1});
  text.remove_prefix(character.size);
  return display_width(character.code);
}

inline int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty()) width += take_character(text);
  return width;
}

/// `text` in at most `columns`. The middle goes, since names differ most at their ends.
inline std::string shortened(std::string_view text, int columns) {
  std::string whole = shown(text);
  int excess = display_width(whole) - columns;
  if (excess <= 0) return whole;
  std::string_view tail = whole;
  for (int width = 0; width < columns / 3;) width += take_character(tail);
  const std::string head = whole.substr(0, whole.size() - tail.size());
  while (excess >= 0 && !tail.empty()) excess -= take_character(tail);
  return head + "\u2026" + std::string(tail);
}

/// Adds `part` to a list, unless it is empty.
inline void join(std::string& list, std::string_view separator, std::string_view part) {
  if (!list.empty() && !part.empty()) list += separator;
  list += part;
}

/// "1,234,567"
inline std::string grouped(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > (count < 0 ? 4U : 3U); end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

/// "1 output", "2 outputs"
inline std::string counted(std::int64_t count, std::string_view noun) {
  return grouped(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

/// With at most `places` decimals. printf would follow the program's locale.
inline std::string decimal(double value, int places) {
  const auto point = static_cast<std::size_t>(places);
  const double scaled = std::round(std::abs(value) * std::pow(10.0, places));
  std::string digits = std::to_string(scaled);
  digits.erase(digits.find_first_not_of("0123456789"));
  if (digits.size() <= point) digits.insert(0, point + 1 - digits.size(), '0');
  digits.insert(digits.size() - point, ".");
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.back() == '.') digits.pop_back();
  return value < 0 && scaled > 0 ? "-" + digits : digits;
}

/// To about three digits, in the first unit that keeps it below `step`.
inline std::string in_units(std::int64_t count, double step, std::initializer_list<const char*> units) {
  auto value = static_cast<double>(count);
  const auto* unit = units.begin();
  for (; std::round(value) >= step && unit + 1 != units.end(); ++unit) value /= step;
  return decimal(value, value < 10 ? 2 : (value < 100 ? 1 : 0)) + *unit;
}

/// "1.58 G"
inline std::string short_count(std::int64_t count) { return in_units(count, 1000, {"", " k", " M", " G", " T", " P"}); }

/// "26.7 MiB"
inline std::string short_bytes(std::int64_t bytes) {
  return in_units(bytes, 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB"});
}

/// 0 if there is no whole.
inline double fraction(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// "22.7%"
inline std::string percentage(std::int64_t part, std::int64_t whole) {
  const std::string digits = decimal(100 * fraction(part, whole), 1);
  return part > 0 && digits == "0" ? "<0.1%" : digits + (digits.find('.') == std::string::npos ? ".0%" : "%");
}

}  // namespace constshape::detail
