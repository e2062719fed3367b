#pragma once

// What a query gives after an error. It passes every assertion, so that no second error follows.

#include <constshape/shape/unknown_count.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::detail::stand_in {

/// For a truth, a word, a shape, a list of numbers or an optional one. A template, so that a valid program never
/// makes it.
template <class Count = UnknownCount>
struct UnknownValue {
  constexpr operator bool() const { return true; }
  template <class T>
    requires std::is_class_v<T>
  constexpr operator T() const {
    return {};
  }
  constexpr bool operator!() const { return true; }
  constexpr bool operator==(const auto& /*other*/) const { return true; }
  constexpr bool operator!=(const auto& /*other*/) const { return true; }

  constexpr Count operator[](int /*index*/) const { return unknown_count; }
  constexpr const std::int64_t* begin() const { return nullptr; }
  constexpr const std::int64_t* end() const { return nullptr; }
  constexpr UnknownValue operator*() const { return {}; }
  constexpr const UnknownValue* operator->() const { return this; }
  constexpr UnknownValue has_value() const { return {}; }
  constexpr Count extent(auto /*axis*/) const { return unknown_count; }
  constexpr Count size() const { return unknown_count; }
  constexpr Count rank() const { return unknown_count; }
  constexpr UnknownValue empty() const { return {}; }
  constexpr UnknownValue contains(const auto& /*part*/) const { return {}; }
  constexpr UnknownValue starts_with(const auto& /*part*/) const { return {}; }
  constexpr UnknownValue ends_with(const auto& /*part*/) const { return {}; }
  constexpr UnknownValue layout() const { return {}; }
  constexpr UnknownValue view() const { return {}; }
  constexpr const char* c_str() const { return ""; }

  template <class Stream>
    requires requires { typename Stream::char_type; }
  friend Stream& operator<<(Stream& out, const UnknownValue& /*value*/) {
    return out;
  }
};

}  // namespace constshape::detail::stand_in
