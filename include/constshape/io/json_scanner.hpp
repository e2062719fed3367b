#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <constshape/diagnostics/utf8.hpp>
#include <constshape/io/header_scanner.hpp>
#include <constshape/io/limits.hpp>
#include <constshape/weights/failure.hpp>

namespace constshape::detail {

/// Strict JSON (RFC 8259). The caller asks for the values that it expects, so no tree is built and nothing recurses.
class JsonScanner : public HeaderScanner {
 public:
  using HeaderScanner::HeaderScanner;

  /// Calls `read_value(key)` for each member of an object.
  template <class ReadValue>
  void object(ReadValue read_value) {
    sequence("{", "}", [&] {
      const std::string name = key();
      if (ok()) read_value(name);
    });
  }

  /// Calls `read_element()` for each element of an array.
  template <class ReadElement>
  void array(ReadElement read_element) {
    sequence("[", "]", read_element);
  }

  std::string string() {
    std::string text;
    if (!accept("\"")) fail_expecting("a string");
    while (ok() && !take("\"")) {
      if (take("\\")) {
        append_utf8(text, escape());
      } else if (const auto character = first_utf8_character(rest()); character && character->code >= 0x20) {
        text += rest().substr(0, character->size);
        advance(character->size);
      } else {
        fail_expecting("UTF-8 text or the end of the string");
      }
    }
    return text;
  }

  /// Checks a value of any kind and discards it.
  void skip_value() {
    std::string closers;  // One for each array or object that is open.
    do {
      if (closers.ends_with('}')) key();
      if (enter_or_skip(closers)) continue;
      while (!closers.empty() && !accept(",")) {
        expect({&closers.back(), 1});
        closers.pop_back();
      }
    } while (ok() && !closers.empty());
  }

 private:
  template <class ReadItem>
  void sequence(std::string_view opener, std::string_view closer, ReadItem read_item) {
    expect(opener);
    if (!ok() || accept(closer)) return;
    do read_item();
    while (accept(","));
    expect(closer);
  }

  std::string key() {
    std::string name = string();
    expect(":");
    return name;
  }

  /// The character that the text after a backslash stands for.
  char32_t escape() {
    if (take("u")) return unicode_escape();
    constexpr std::string_view letters = R"("\/bfnrt)";
    constexpr std::u32string_view meanings = U"\"\\/\b\f\n\r\t";
    for (std::size_t i = 0; i < letters.size(); ++i) {
      if (take(letters.substr(i, 1))) return meanings[i];
    }
    fail_expecting("a JSON escape");
    return 0;
  }

  char32_t unicode_escape() {
    const char32_t first = utf16_unit();
    if (!is_high_surrogate(first) && !is_low_surrogate(first)) return first;
    const char32_t second = take("\\u") ? utf16_unit() : 0;
    if (is_high_surrogate(first) && is_low_surrogate(second))
      return 0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF));
    fail("a string has half of a surrogate pair");
    return 0;
  }

  char32_t utf16_unit() {
    const std::string_view digits = rest().substr(0, 4);
    std::uint16_t unit = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data() == 4) {
      advance(4);
    } else {
      fail_expecting("four hexadecimal digits");
    }
    return unit;
  }

  /// Enters an array or object that has contents and returns true, or skips any other value.
  bool enter_or_skip(std::string& closers) {
    if (!next_is("[") && !next_is("{")) {
      skip_scalar();
      return false;
    }
    if (closers.size() == file_limits::json_depth) {
      fail(compose({"the JSON is nested more than ", file_limits::json_depth, " levels deep"}));
      return false;
    }
    const std::string_view closer = next_is("[") ? "]" : "}";
    advance(1);
    if (accept(closer)) return false;
    closers += closer;
    return true;
  }

  void skip_scalar() {
    if (next_is("\"")) {
      string();
    } else if (!take("true") && !take("false") && !take("null")) {
      skip_number();
    }
  }

  void skip_number() {
    take("-");
    if (!take("0")) skip_digits("a JSON value");
    if (take(".")) skip_digits("a fraction");
    if (take("e") || take("E")) {
      if (!take("+")) take("-");
      skip_digits("an exponent");
    }
  }

  void skip_digits(const char* what) {
    if (take_all("0123456789").empty()) fail_expecting(what);
  }
};

}  // namespace constshape::detail
