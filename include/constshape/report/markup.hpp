#pragma once

// HTML and SVG. A string becomes markup only by being escaped, so no name can become a tag.

#include <constshape/report/text.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace constshape::detail {

class Markup {
 public:
  Markup() = default;
  Markup(const char* text) : Markup(std::string_view(text)) {}
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(std::string_view text) {
    for (const char c : shown(text)) {
      if (c == '&' || c == '<' || c == '>' || c == '"')
        source_ += "&#" + std::to_string(int{c}) + ";";
      else
        source_ += c;
    }
  }

  /// Only for the library's own literals.
  static Markup verbatim(std::string_view source) {
    Markup markup;
    markup.source_ = source;
    return markup;
  }

  Markup& operator+=(const Markup& more) {
    source_ += more.source_;
    return *this;
  }

  friend Markup operator+(Markup markup, const Markup& more) {
    markup += more;
    return markup;
  }

  const std::string& source() const { return source_; }

 private:
  std::string source_;
};

/// It refers to its text, so it serves only as an argument. One with empty text is left out.
struct Attribute {
  const char* name;
  std::string_view text{};
  std::int64_t number = 0;
  bool is_number = false;

  Attribute(const char* key, std::string_view value) : name(key), text(value) {}
  Attribute(const char* key, std::integral auto value) : name(key), number(value), is_number(true) {}
};

inline Markup tag(const std::string& name, std::initializer_list<Attribute> attributes, const Markup& content = {}) {
  std::string start = "<" + name;
  for (const Attribute& attribute : attributes) {
    const std::string value = attribute.is_number ? std::to_string(attribute.number) : Markup(attribute.text).source();
    if (!value.empty()) start += " " + std::string(attribute.name) + "=\"" + value + "\"";
  }
  return Markup::verbatim(start + ">" + content.source() + "</" + name + ">");
}

/// Ends a line of the source, so that stored reports differ by lines.
inline Markup line(const Markup& content) { return content + Markup::verbatim("\n"); }

struct Rectangle {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

inline Markup tooltip(std::string_view text) { return text.empty() ? Markup() : tag("title", {}, text); }

inline Markup svg_rect(std::string_view style, const Rectangle& r, int radius = 0, std::string_view tip = {}) {
  return tag("rect",
             {{"class", style}, {"x", r.x}, {"y", r.y}, {"width", r.width}, {"height", r.height}, {"rx", radius}},
             tooltip(tip));
}

inline Markup svg_text(std::string_view style, int x, int y, std::string_view text) {
  return tag("text", {{"class", style}, {"x", x}, {"y", y}}, text);
}

/// One command of a path, such as "M0 10".
inline std::string path_step(char command, std::initializer_list<int> numbers) {
  std::string list;
  for (const int number : numbers) join(list, " ", std::to_string(number));
  return command + list;
}

inline Markup svg_path(std::string_view style, std::string_view steps) {
  return tag("path", {{"class", style}, {"d", steps}});
}

inline Markup svg(std::string_view style, int width, int height, std::string_view description, const Markup& content) {
  return tag("svg",
             {{"xmlns", "http://www.w3.org/2000/svg"},
              {"class", style},
              {"width", width},
              {"height", height},
              {"viewBox", "0 0 " + std::to_string(width) + " " + std::to_string(height)},
              {"aria-label", description}},
             line({}) + content);
}

}  // namespace constshape::detail
