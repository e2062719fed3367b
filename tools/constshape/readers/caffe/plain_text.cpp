#include "readers/caffe/plain_text.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/library.hpp"
#include "core/refusal.hpp"

namespace constshape::tool::caffe {
namespace {

constexpr std::u32string_view double_quotes = U"\"\u201C\u201D\u201E\u201F\u2033\u00AB\u00BB\uFF02";
constexpr std::u32string_view single_quotes = U"'\u2018\u2019\u201A\u2032";
constexpr std::u32string_view spaces =
    U" \t\v\f\x1A\u00A0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000";
constexpr std::u32string_view invisible = U"\uFEFF\u00AD\u200B\u200C\u200D\u200E\u200F\u2060";
constexpr std::u32string_view line_ends = U"\n\r\u0085\u2028\u2029";
constexpr std::u32string_view dashes = U"\u2010\u2011\u2013\u2212";

bool among(std::u32string_view set, char32_t c) { return set.find(c) != std::u32string_view::npos; }

[[noreturn]] void refuse_encoding(std::string_view read) {
  throw Refusal(
      at_line(static_cast<int>(std::ranges::count(read, '\n')) + 1) +
      "the file is not in UTF-8. Windows often saves text as UTF-16 or in a code page; save it again as UTF-8");
}

std::u32string decoded(std::string bytes) {
  std::u32string text(bytes.size(), U'\0');
  char* from = bytes.data();
  auto* to = reinterpret_cast<char*>(text.data());
  std::size_t unread = std::min(bytes.size(), bytes.find('\0'));  // No text has a null character.
  std::size_t room = text.size() * sizeof(char32_t);
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("WCHAR_T", "UTF-8"), iconv_close);
  iconv(converter.get(), &from, &unread, &to, &room);
  if (from != bytes.data() + bytes.size()) refuse_encoding({bytes.data(), from});
  text.resize(text.size() - room / sizeof(char32_t));
  return text;
}

class Cleaner {
 public:
  explicit Cleaner(std::u32string_view text) : rest_(text) {}

  std::string clean() {
    while (!rest_.empty()) {
      if (rest_.starts_with(U'#') || rest_.starts_with(U"//"))
        rest_.remove_prefix(std::min(rest_.find_first_of(line_ends), rest_.size()));
      else if (rest_.starts_with(U"```"))
        skip_fence();
      else if (among(double_quotes, rest_[0]) || among(single_quotes, rest_[0]))
        copy_string();
      else if (is_word_character(rest_[0]))
        copy_word();
      else
        copy_mark(take());
    }
    if (!open_.empty()) refuse(open_.front(), "this { is never closed. A } is missing, or the file is cut short");
    return text_;
  }

 private:
  static bool is_word_character(char32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  }

  [[noreturn]] static void refuse(int line, const std::string& cause) { throw Refusal(at_line(line) + cause); }

  char32_t take() {
    const char32_t c = rest_[0];
    rest_.remove_prefix(rest_.starts_with(U"\r\n") ? 2 : 1);
    return c;
  }

  /// A word after it is the name of a language if it ends the line. Anything else there belongs to the network.
  void skip_fence() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(U'`'), rest_.size()));
    const auto* const word_end = std::ranges::find_if_not(rest_, is_word_character);
    const auto* const next = std::find_if_not(word_end, rest_.end(), [](char32_t c) { return among(spaces, c); });
    if (next == rest_.end() || among(line_ends, *next)) rest_ = {next, rest_.end()};
  }

  void copy_word() {
    const bool is_type = word_ == "type" && rest_[0] >= 'A' && rest_[0] <= 'Z';
    for (word_.clear(); !rest_.empty() && is_word_character(rest_[0]);) word_ += static_cast<char>(take());
    text_ += is_type ? '"' + word_ + '"' : word_;
    word_end_ = text_.size();
  }

  void copy_string() {
    if (word_ == "param") text_.insert(word_end_, "_name");
    word_.clear();
    const char32_t opening = take();
    std::u32string_view closing = among(double_quotes, opening) ? double_quotes : single_quotes;
    // A plain string may hold curly quotes.
    const std::size_t end = rest_.find_first_of(std::u32string{closing[0], U'\n', U'\r'});
    if (opening == closing[0] && end != std::u32string_view::npos && rest_[end] == opening)
      closing = closing.substr(0, 1);

    text_ += '"';
    for (bool escaped = false;;) {
      if (rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r')
        refuse(line_, "a string has no closing quotation mark");
      const char32_t c = take();
      if (!escaped && among(closing, c)) break;
      if (!escaped && c == '"') text_ += '\\';
      append_utf8(text_, c == U'\u00A0' ? U' ' : c);
      escaped = !escaped && c == '\\';
    }
    text_ += '"';
  }

  void copy_mark(char32_t c) {
    // Each message costs protobuf a few hundred bytes.
    constexpr int most_messages = 200'000;
    if (among(line_ends, c)) {
      text_ += '\n';
      ++line_;
    } else if (among(spaces, c)) {
      text_ += ' ';
    } else if (among(dashes, c)) {
      text_ += '-';
    } else if (c > ' ' && c < 0x7F) {
      text_ += static_cast<char>(c);
      if (c != ':') word_.clear();
      if ((c == '{' || c == '<') && ++messages_ > most_messages) refuse(line_, "the file has too many layers");
      if (c == '}' && open_.empty()) refuse(line_, "this } closes nothing. There is one too many, or a { is missing");
      if (c == '{') open_.push_back(line_);
      if (c == '}') open_.pop_back();
    } else if (!among(invisible, c)) {
      std::string character;
      append_utf8(character, c);
      refuse(line_, "the character " + quote(character) + " cannot stand outside a string or a comment");
    }
  }

  std::u32string_view rest_;
  std::string text_;
  std::string word_;  ///< The last one, while only spaces and a colon have followed.
  std::size_t word_end_ = 0;
  std::vector<int> open_;  ///< The line of each brace.
  int line_ = 1;
  int messages_ = 0;
};

}  // namespace

std::string plain_text(std::string_view bytes) {
  constexpr std::size_t most_bytes = 8 << 20;
  if (bytes.size() > most_bytes) throw Refusal("the file is larger than the 8 MB that a prototxt may be");
  return Cleaner(decoded(std::string(bytes))).clean();
}

}  // namespace constshape::tool::caffe
