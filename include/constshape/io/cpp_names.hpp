#pragma once

#include <string>
#include <string_view>

namespace constshape::detail {

inline bool is_keyword(std::string_view word) {
  constexpr std::string_view keywords =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
      " compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype"
      " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline"
      " int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
      " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template"
      " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile"
      " wchar_t while xor xor_eq ";
  return keywords.find(" " + std::string(word) + " ") != std::string_view::npos;
}

/// Whether it has the form `weights` or `app::model::weights`, with no part that is a keyword or would hide `std`.
inline bool is_qualified_name(std::string_view name) {
  constexpr std::string_view allowed = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  while (true) {
    const std::string_view word = name.substr(0, name.find("::"));
    if (word.empty() || word.find_first_not_of(allowed) != std::string_view::npos || word[0] <= '9') return false;
    if (is_keyword(word) || word == "std") return false;
    if (word.size() == name.size()) return true;
    name.remove_prefix(word.size() + 2);
  }
}

}  // namespace constshape::detail
