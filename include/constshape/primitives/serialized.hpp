#pragma once

#include <constshape/shape/host_device.hpp>

#include <cstddef>
#include <type_traits>

namespace constshape::detail {

/// The bytes of a value with no padding, as ints. A node can hold those, and nvcc can put them in a kernel's name.
template <class T>
struct Serialized {
  static constexpr std::size_t word_bytes = sizeof(int);
  static constexpr std::size_t count = sizeof(T) / word_bytes;  // 0 for an empty type.
  int words[count == 0 ? 1 : count]{};
};

template <class T>
constexpr Serialized<T> serialize(const T& value) {
  if constexpr (std::is_empty_v<T>)
    return {};
  else
    return CONSTSHAPE_DETAIL_BIT_CAST(Serialized<T>, value);
}

template <class T>
CONSTSHAPE_HOST_DEVICE constexpr T deserialize([[maybe_unused]] const Serialized<T>& words) {
  if constexpr (std::is_empty_v<T>)
    return {};
  else
    return CONSTSHAPE_DETAIL_BIT_CAST(T, words);
}

}  // namespace constshape::detail
