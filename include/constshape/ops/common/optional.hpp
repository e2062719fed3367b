#pragma once

#include <optional>
#include <type_traits>

namespace constshape::detail {

/// An option that may be left out. Once nvcc has weighed a constructor template of std::optional for an overloaded
/// layer, it gives a line of that header as the caller's. So this has constructors of its own.
template <class T>
struct Optional : std::optional<T> {
  constexpr Optional() = default;
  constexpr Optional(std::nullopt_t /*none*/) {}
  constexpr Optional(const T& value) : std::optional<T>(value) {}

  template <class Number>
    requires(std::is_arithmetic_v<T> && std::is_arithmetic_v<Number>)
  constexpr Optional(Number number) : std::optional<T>(static_cast<T>(number)) {}

  template <class U>
  constexpr Optional(const std::optional<U>& other) : std::optional<T>(other) {}
};

}  // namespace constshape::detail
