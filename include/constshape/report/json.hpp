#pragma once

// Writes JSON.

#include <constshape/io/json_string.hpp>
#include <constshape/report/text.hpp>

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

namespace constshape::detail {

/// One value, as its source.
struct Json {
  std::string source = "null";

  Json() = default;
  Json(std::string_view text) : source(json_string(text)) {}
  Json(const char* text) : source(json_string(text)) {}
  Json(bool truth) : source(truth ? "true" : "false") {}
  Json(std::signed_integral auto number) : source(std::to_string(number)) {}
  Json(double number) : source(decimal(number, 9)) {}
};

/// The items of an array or an object. They share a line, unless they are given an indent.
class JsonItems {
 public:
  explicit JsonItems(std::string_view indent = {}) : before_(indent.empty() ? "" : "\n" + std::string(indent)) {}

  void add(const Json& value) { append(value.source); }
  void add(const char* key, const Json& value) { append(json_string(key) + ": " + value.source); }

  Json array() const { return between('[', ']'); }
  Json object() const { return between('{', '}'); }

 private:
  void append(const std::string& item) { join(items_, before_.empty() ? ", " : ",", before_ + item); }

  Json between(char open, char close) const {
    const bool on_lines = !before_.empty() && !items_.empty();
    Json whole;
    whole.source = open + items_ + (on_lines ? before_.substr(0, before_.size() - 2) : "") + close;
    return whole;
  }

  std::string before_;
  std::string items_;
};

struct JsonMember {
  const char* key;
  Json value;
};

inline Json json_object(std::initializer_list<JsonMember> members, std::string_view indent = {}) {
  JsonItems items(indent);
  for (const JsonMember& member : members) items.add(member.key, member.value);
  return items.object();
}

}  // namespace constshape::detail
