#pragma once

#include <constshape/diagnostics/copy.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace constshape {

/// A constexpr string of at most `Capacity` characters. What does not fit is dropped.
template <std::size_t Capacity>
class Text {
 public:
  constexpr Text() = default;
  constexpr explicit Text(std::string_view text) { *this << text; }

  constexpr Text& operator<<(std::string_view text) {
    const std::size_t count = text.size() < Capacity - size_ ? text.size() : Capacity - size_;
    const char* chars = text.data();
    detail::copy_n(chars, static_cast<int>(count), chars_ + size_);
    size_ += count;
    return *this;
  }

  constexpr Text& operator<<(std::int64_t number) {
    char digits[20]{};
    std::size_t first = sizeof digits;
    for (auto rest = number; rest != 0 || first == sizeof digits; rest /= 10)
      digits[--first] = static_cast<char>('0' + (rest < 0 ? -(rest % 10) : rest % 10));
    return *this << (number < 0 ? "-" : "") << std::string_view(digits + first, sizeof digits - first);
  }

  constexpr operator std::string_view() const { return view(); }
  constexpr std::string_view view() const { return {chars_, size_}; }  ///< All of it.
  constexpr const char* c_str() const { return chars_; }
  constexpr std::size_t size() const { return size_; }

  /// Whether `part` occurs in it.
  constexpr bool contains(std::string_view part) const {
    for (std::size_t at = 0; at + part.size() <= size_; ++at)
      if (view().substr(at, part.size()) == part) return true;
    return false;
  }

  friend constexpr bool operator==(const Text& text, std::string_view other) { return text.view() == other; }

 private:
  char chars_[Capacity + 1]{};
  std::size_t size_ = 0;
};

/// For any std::ostream, with no need to include it here. It is no friend, since nvcc 12.2 would lose its constraint.
template <class Stream, std::size_t Capacity>
  requires requires { typename Stream::char_type; }
Stream& operator<<(Stream& out, const Text<Capacity>& text) {
  out << text.view();
  return out;
}

namespace detail {

/// A string as a template argument.
template <std::size_t Size>
struct Literal {
  char chars[Size]{};

  constexpr Literal(const char (&text)[Size]) : Literal(std::string_view(text, Size - 1)) {}
  constexpr explicit Literal(std::string_view text) {
    for (std::size_t i = 0; i < text.size(); ++i) chars[i] = text[i];
    chars[Size - 1] = '\0';  // Unless this is written, clang can print the array as numbers.
  }
  constexpr std::string_view view() const { return {chars, Size - 1}; }
};

}  // namespace detail
}  // namespace constshape
