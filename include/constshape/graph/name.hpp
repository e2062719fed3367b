#pragma once

#include <constshape/diagnostics/fault.hpp>
#include <constshape/diagnostics/text.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace constshape {
namespace detail {

class Graph;

/// What follows `/` or `+` in a name: words, a letter or a number.
struct NamePart {
  const char* text = "";
  std::size_t most = SIZE_MAX;
  char digits[21]{};
  int first_digit = 20;

  constexpr NamePart(const char* string) : text(string) {}
  constexpr NamePart(std::string_view string) : text(string.data()), most(string.size()) {}

  template <std::integral Int>
  constexpr NamePart(Int index) {
    if constexpr (std::same_as<Int, char>) {
      digits[--first_digit] = index;
    } else {
      for (auto rest = static_cast<std::int64_t>(index); rest != 0 || first_digit == 20; rest /= 10)
        digits[--first_digit] = static_cast<char>('0' + (rest < 0 ? -(rest % 10) : rest % 10));
      if (static_cast<std::int64_t>(index) < 0) digits[--first_digit] = '-';
    }
  }
};

}  // namespace detail

/// The name of a layer or of a block. `Name{"stage"} / 3 / "conv"` is "stage.3.conv", and `Name{"res"} + 2 + 'a'` is
/// "res2a".
class Name {
 public:
  static constexpr std::size_t max_size = 255;  ///< In characters.

  constexpr Name() = default;
  constexpr Name(const char* text) { append(text, SIZE_MAX); }
  constexpr Name(std::string_view text) { append(text.data(), text.size()); }

  constexpr std::string_view view() const { return {chars_, size_}; }  ///< As text.

  friend constexpr Name operator+(const Name& name, const detail::NamePart& part) { return {name, part, false}; }
  friend constexpr Name operator/(const Name& name, const detail::NamePart& part) { return {name, part, true}; }
  // If a number were converted, nvcc would hand `name / (1 + 2)` on to the host's compiler without the parentheses.
  template <std::integral Int>
  friend constexpr Name operator+(const Name& name, Int number) {
    return {name, number, false};
  }
  template <std::integral Int>
  friend constexpr Name operator/(const Name& name, Int number) {
    return {name, number, true};
  }
  friend constexpr Name shared(Name name);

 private:
  friend class detail::Graph;

  constexpr Name(const Name& prefix, const detail::NamePart& part, bool dot) : Name(prefix) {
    append(".", dot && size_ > 0 ? 1 : 0);
    append(part.first_digit < 20 ? part.digits + part.first_digit : part.text, part.most);
  }

  // The hash is FNV-1a, made while copying: clang charges for every turn of a loop. One character past the limit is
  // kept, to show that the name was too long.
  constexpr void append(const char* text, std::size_t most) {
    for (; most > 0 && *text != '\0' && size_ <= max_size; --most)
      hash_ = (hash_ ^ static_cast<unsigned char>(chars_[size_++] = *text++)) * 16777619U;
  }

  char chars_[max_size + 1]{};
  std::size_t size_ = 0;
  std::uint32_t hash_ = 2166136261U;
  bool shared_ = false;
};

/// A name, and the line on which it is given to a layer. A function that wraps one layer can take this, so that errors
/// give its caller's line.
class LayerName : public Name {
 public:
  constexpr LayerName(const char* text, SourceLine at = SourceLine::here()) : Name(text), where(at) {}
  constexpr LayerName(std::string_view text, SourceLine at = SourceLine::here()) : Name(text), where(at) {}
  constexpr LayerName(const Name& name, SourceLine at = SourceLine::here()) : Name(name), where(at) {}

  /// For a layer with no name.
  constexpr LayerName(SourceLine at) : where(at) {}

  SourceLine where;  ///< Of the call.
};

/// Says that a layer reuses the weights of the earlier one of this name. Names built from it say the same, so
/// `tower(shared("left"), x)` shares a whole block.
constexpr Name shared(Name name) {
  name.shared_ = true;
  return name;
}

}  // namespace constshape
