#pragma once

// The instructions of backends/cpu/int8/x86_instructions.hpp as plain loops, after their definitions in Intel's manual.
// With them a processor that lacks AVX-512 or VNNI runs everything else of those kernels.

#include <constshape/backends/cpu/int8/vectors.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

/// A vector of `T` whose elements are `element(i)`, saturated.
template <class V, class T, class Element>
V each(const Element& element) {
  T elements[sizeof(V) / sizeof(T)];
  for (int i = 0; T & to : elements)
    to = static_cast<T>(
        std::clamp<std::int64_t>(element(i++), std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  return read<V>(elements);
}

/// Each 16 bytes take `count` elements from the same 16 bytes of `a`, and then as many of `b`.
template <class V>
int packed(const V& a, const V& b, int count, int i) {
  return (i / count % 2 == 0 ? a : b)[i / (2 * count) * count + i % count];
}

inline Shorts vpackssdw(Ints a, Ints b) {
  return each<Shorts, std::int16_t>([&](int i) { return packed(a, b, 4, i); });
}
inline Bytes vpacksswb(Shorts a, Shorts b) {
  return each<Bytes, std::int8_t>([&](int i) { return packed(a, b, 8, i); });
}
inline Shorts vpaddsw(Shorts a, Shorts b) {
  return each<Shorts, std::int16_t>([&](int i) { return a[i] + b[i]; });
}
inline Longs vpmuldq(Ints a, Ints b) {
  return each<Longs, std::int64_t>([&](int i) { return std::int64_t{a[2 * i]} * b[2 * i]; });
}
inline Shorts vpmovsxbw(const std::int8_t* from) {
  return each<Shorts, std::int16_t>([&](int i) { return from[i]; });
}
inline Ints vpmovsxbd(const std::int8_t* from) {
  return each<Ints, std::int32_t>([&](int i) { return from[i]; });
}

inline Ints vpmaddwd(Ints a, Ints b) {
  const auto x = as<Shorts>(a);
  const auto y = as<Shorts>(b);
  return each<Ints, std::int32_t>([&](int i) { return x[2 * i] * y[2 * i] + x[2 * i + 1] * y[2 * i + 1]; });
}
inline void vpaddd(Ints& sum, Ints term) {
  for (int i = 0; i < lanes; ++i) sum[i] = static_cast<std::int32_t>(std::int64_t{sum[i]} + term[i]);
}
inline void vpdpbusd(Ints& sum, Ints unsigned_bytes, Ints signed_bytes) {
  const auto x = as<Bytes>(unsigned_bytes);
  const auto y = as<Bytes>(signed_bytes);
  Ints terms{};
  for (int i = 0; i < vector_bytes; ++i) terms[i / 4] += static_cast<std::uint8_t>(x[i]) * y[i];
  vpaddd(sum, terms);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
