#pragma once

// Winograd's minimal filtering, along one axis: `Size` outputs of a 3-tap filter from `Size + 2` products. The filter
// and the inputs are taken as polynomials and evaluated at some points, the last of which is infinity.

#include <constshape/backends/cpu/vector.hpp>

#include <cstddef>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <int Size>
struct Winograd;

template <>
struct Winograd<2> {
  static constexpr float points[] = {0, 1, -1};

  CONSTSHAPE_DETAIL_INLINE static void transform_inputs(const Vector (&d)[4], Vector (&to)[4]) {
    to[0] = d[0] - d[2];
    to[1] = d[2] + d[1];
    to[2] = d[2] - d[1];
    to[3] = d[3] - d[1];
  }

  CONSTSHAPE_DETAIL_INLINE static void transform_products(const Vector (&m)[4], Vector (&to)[2]) {
    to[0] = m[0] + (m[1] + m[2]);
    to[1] = m[3] + (m[1] - m[2]);
  }
};

template <>
struct Winograd<4> {
  // Points that are each other's reciprocals keep every factor near 1, and so round less than the usual 1 and 2.
  static constexpr float a = 2.0F / 3;
  static constexpr float b = 1.5F;
  static constexpr float points[] = {0, a, -a, b, -b};

  CONSTSHAPE_DETAIL_INLINE static void transform_inputs(const Vector (&d)[6], Vector (&to)[6]) {
    const Vector even_a = d[4] - b * b * d[2];
    const Vector odd_a = d[3] - b * b * d[1];
    const Vector even_b = d[4] - a * a * d[2];
    const Vector odd_b = d[3] - a * a * d[1];
    to[0] = d[0] + d[4] - (a * a + b * b) * d[2];
    to[1] = even_a + a * odd_a;
    to[2] = even_a - a * odd_a;
    to[3] = even_b + b * odd_b;
    to[4] = even_b - b * odd_b;
    to[5] = d[1] + d[5] - (a * a + b * b) * d[3];
  }

  CONSTSHAPE_DETAIL_INLINE static void transform_products(const Vector (&m)[6], Vector (&to)[4]) {
    const Vector even_a = m[1] + m[2];
    const Vector odd_a = m[1] - m[2];
    const Vector even_b = m[3] + m[4];
    const Vector odd_b = m[3] - m[4];
    to[0] = m[0] + even_a + even_b;
    to[1] = a * odd_a + b * odd_b;
    to[2] = a * a * even_a + b * b * even_b;
    to[3] = m[5] + a * a * a * odd_a + b * b * b * odd_b;
  }
};

/// The filter's value at each point, over that point's distances from the others. At 0 and at infinity that is a tap
/// itself, since the inputs' transform has the sign.
template <int Size>
CONSTSHAPE_DETAIL_INLINE void transform_filter(const Vector (&taps)[3], Vector (&to)[Size + 2]) {
  to[0] = taps[0];
  CONSTSHAPE_DETAIL_UNROLL
  for (int i = 1; i <= Size; ++i) {
    const float x = Winograd<Size>::points[i];
    double distances = 1;
    CONSTSHAPE_DETAIL_UNROLL
    for (int j = 0; j <= Size; ++j) distances *= i == j ? 1 : double{x} - double{Winograd<Size>::points[j]};
    to[i] = (taps[0] + x * (taps[1] + x * taps[2])) * static_cast<float>(1 / distances);
  }
  to[Size + 1] = taps[2];
}

/// Transforms the weights along both axes, from [tap][channel][filter] to
/// [block][point][channel][filter of the block].
template <int Size>
CONSTSHAPE_DETAIL_NOINLINE void pack_winograd(const float* weights, std::ptrdiff_t channels, int filters, int block,
                                              float* to) {
  constexpr int span = Size + 2;
  for (int first = 0; first < filters; first += block) {
    const int count = block < filters - first ? block : filters - first;
    for (std::ptrdiff_t c = 0; c < channels; ++c) {
      for (int f = 0; f < count; f += lanes) {
        const auto tap = [&](int i) { return load<Vector>(weights + ((i * channels + c) * filters + first + f)); };
        Vector columns[3][span];
        for (int x = 0; x < 3; ++x) transform_filter<Size>({tap(x), tap(3 + x), tap(6 + x)}, columns[x]);
        for (int y = 0; y < span; ++y) {
          Vector row[span];
          transform_filter<Size>({columns[0][y], columns[1][y], columns[2][y]}, row);
          for (int x = 0; x < span; ++x) store<1>(to + (((y * span + x) * channels + c) * count + f), row[x]);
        }
      }
    }
    to += channels * count * span * span;
  }
}

/// The transformed weights hold the four corners of each 3x3 filter as they are. These are its other taps.
inline constexpr int cross_taps[] = {1, 3, 4, 5, 7};

/// Copies those to [block][tap of the cross][channel][filter of the block].
CONSTSHAPE_DETAIL_NOINLINE inline void pack_cross(const float* weights, std::ptrdiff_t channels, int filters, int block,
                                                  float* to) {
  for (int first = 0; first < filters; first += block) {
    const int count = block < filters - first ? block : filters - first;
    for (const int tap : cross_taps)
      for (std::ptrdiff_t c = 0; c < channels; ++c, to += count)
        CONSTSHAPE_DETAIL_MEMCPY(to, weights + ((tap * channels + c) * filters + first),
                                 static_cast<std::size_t>(count) * 4);
  }
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
