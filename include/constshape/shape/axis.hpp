#pragma once

#include <constshape/diagnostics/facts.hpp>
#include <constshape/diagnostics/text.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace constshape {

/// The name of an axis: batch `N`, channel `C`, depth `D`, height `H` or width `W`, or one that `axis` makes.
/// It is an integer because nvcc cannot pass a class as a template argument.
enum class Axis : std::uint64_t { N = 1, C, D, H, W };  // NOLINT(performance-enum-size): holds spelled names too

namespace detail {

// Above the enumerators come the numbered axes, then the names, spelled in base 38.
inline constexpr Axis invalid_axis{};
inline constexpr Axis bare_number{15};  ///< Stands for a number that was given in place of an axis.
inline constexpr std::uint64_t first_numbered_axis = 16;
inline constexpr std::uint64_t first_spelled_axis = 256;
inline constexpr std::string_view axis_alphabet = " abcdefghijklmnopqrstuvwxyz0123456789_";
inline constexpr std::size_t max_axis_name = 12;

constexpr std::uint64_t code(Axis axis) { return static_cast<std::uint64_t>(axis); }
constexpr bool is_numbered(Axis axis) { return code(axis) >= first_numbered_axis && code(axis) < first_spelled_axis; }
constexpr int number_of(Axis axis) { return static_cast<int>(code(axis) - first_numbered_axis); }

}  // namespace detail

/// An axis of a shape that has no layout, counted from 0.
constexpr Axis axis(int number) {
  const auto code = detail::first_numbered_axis + static_cast<std::uint64_t>(number);
  return number >= 0 && code < detail::first_spelled_axis ? Axis{code} : detail::invalid_axis;
}

/// An axis that the user names, with 1 to 12 characters from a-z, 0-9 and _.
constexpr Axis axis(std::string_view name) {
  if (name.empty() || name.size() > detail::max_axis_name) return detail::invalid_axis;
  std::uint64_t code = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    std::size_t digit = detail::axis_alphabet.size() - 1;
    while (digit > 0 && detail::axis_alphabet[digit] != name[i]) --digit;
    if (digit == 0) return detail::invalid_axis;
    code = code * detail::axis_alphabet.size() + digit;
  }
  return Axis{detail::first_spelled_axis + code};
}

/// Its name or its number.
constexpr Text<15> to_text(Axis axis) {
  Text<15> text;
  // Not by substr, which can throw, and so would bring exceptions into firmware.
  const auto letter = [](std::string_view letters, std::uint64_t i) { return std::string_view(letters.data() + i, 1); };
  if (axis >= Axis::N && axis <= Axis::W) return text << letter("?NCDHW", detail::code(axis));
  if (detail::is_numbered(axis)) return text << detail::number_of(axis);
  if (detail::code(axis) < detail::first_spelled_axis) return text << "?";
  const std::uint64_t base = detail::axis_alphabet.size();
  for (auto rest = detail::code(axis) - detail::first_spelled_axis; rest > 0; rest /= base)
    text << letter(detail::axis_alphabet, rest % base);
  return text;
}

namespace detail {
constexpr Phrase say(Axis axis, Label label = Label::axis) { return say(to_text(axis).view(), label); }
}  // namespace detail

}  // namespace constshape
