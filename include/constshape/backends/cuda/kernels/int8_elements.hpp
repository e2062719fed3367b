#pragma once

// The input is multiplied as it is stored, with its zero point as padding. That adds the zero point times the sum of
// a filter's weights, which is taken from the bias. Only the total is known to fit in 32 bits, so sums are unsigned
// and may wrap on the way.

#include <constshape/backends/cuda/int8_packing.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/primitives/int8_windows.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cuda::detail {

CONSTSHAPE_DETAIL_DEVICE WordQuad& operator+=(WordQuad& a, const WordQuad& b) {
  CONSTSHAPE_DETAIL_DEVICE_UNROLL
  for (int i = 0; i < 4; ++i) a.lanes[i] += b.lanes[i];
  return a;
}

/// Adds to each sum the dot product of the four signed bytes of `factor` and those of a word of `other`.
CONSTSHAPE_DETAIL_DEVICE void multiply_add(WordQuad& sum, std::uint32_t factor, const WordQuad& other) {
  CONSTSHAPE_DETAIL_DEVICE_UNROLL
  for (int i = 0; i < 4; ++i)
    sum.lanes[i] = static_cast<std::uint32_t>(
        dot_of_bytes(static_cast<int>(factor), static_cast<int>(other.lanes[i]), static_cast<int>(sum.lanes[i])));
}

CONSTSHAPE_DETAIL_DEVICE std::uint32_t as_byte(std::int32_t element, int lane) {
  return (static_cast<std::uint32_t>(element) & 0xFFU) << 8 * lane;
}

/// A word of `count` elements that lie `Stride` apart. If it is `Whole` and contiguous, it must be aligned.
template <std::ptrdiff_t Stride, bool Whole = true>
CONSTSHAPE_DETAIL_DEVICE std::uint32_t load_word(const std::int8_t* from, [[maybe_unused]] int count = 4) {
  if constexpr (Whole && Stride == 1) {
    return *reinterpret_cast<const std::uint32_t*>(from);
  } else {
    std::uint32_t word = 0;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < 4; ++i) word |= Whole || i < count ? as_byte(from[i * Stride], i) : 0;
    return word;
  }
}

/// As `FloatElements`, for a convolution in int8. A number is a word of an operand, a sum, or a result's element.
template <class K>
class Int8Elements {
  static constexpr int channels = loops_over_channels(K::value()) ? K::value().space[inner] : K::value().channels;
  static constexpr bool whole_words = channels % 4 == 0 && keeps_quads_aligned(K::value().a);

 public:
  using Number = std::uint32_t;
  static constexpr bool reads_quads = has_aligned_channels(K::value(), channels, sizeof(WordQuad));
  static constexpr int loads_for_quad = reads_quads ? 1 : (whole_words ? 4 : 8);
  static constexpr bool reads_words = reads_quads;

  CONSTSHAPE_DETAIL_DEVICE static const std::int8_t* input(const Operands& io) { return io.in<std::int8_t>(); }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V padding(const Operands& io) {
    return V(as_byte(ConvRecord{io.records.head}.input_zero_point(), 0) * 0x01010101U);
  }

  /// `word` says which of a tap's words starts at `from`.
  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V read(const std::int8_t* from, [[maybe_unused]] int word) {
    constexpr int stride = K::value().a[inner];
    if constexpr (lanes_of<V> == 4)
      return *reinterpret_cast<const V*>(from);
    else
      return load_word<stride, whole_words>(from, word < channels / 4 ? 4 : channels % 4);
  }

  /// The bias alone: the residual is added after rescaling.
  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V addend(const Operands& io, const Point& at) {
    const int first = Int8Filters::filter_at<K>(at);
    const auto bias = [&](int i) { return static_cast<Number>(ConvRecord{io.records.head}.bias(first + i)); };
    if constexpr (lanes_of<V> == 4)
      return {bias(0), bias(1), bias(2), bias(3)};
    else
      return bias(0);
  }

  /// The sums of the filters' weights come first among the packed weights. `quad` picks four of them.
  CONSTSHAPE_DETAIL_DEVICE static void remove_zero_point(const Operands& io, int quad, WordQuad& addends) {
    const WordQuad sums = reinterpret_cast<const WordQuad*>(io.weights)[quad];
    const auto zero_point = static_cast<Number>(ConvRecord{io.records.head}.input_zero_point());
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < 4; ++i) addends[i] -= zero_point * sums[i];
  }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V result(const Operands& io, const Point& at, V total) {
    const int first = Int8Filters::filter_at<K>(at);
    const std::uint32_t residuals = residuals_at<lanes_of<V>>(io, at);
    const auto element = [&](int i, Number sum) -> Number {
      return static_cast<std::uint8_t>(Int8Filters::result<K>(io, first + i, static_cast<std::int32_t>(sum),
                                                              static_cast<std::int8_t>(residuals >> 8 * i)));
    };
    if constexpr (lanes_of<V> == 4)
      return {element(0, total[0]), element(1, total[1]), element(2, total[2]), element(3, total[3])};
    else
      return element(0, total);
  }

  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static void write(const Operands& io, const Point& at, V results) {
    constexpr Point strides = K::value().out;
    std::int8_t* to = io.out<std::int8_t>() + dot(at, strides);
    if constexpr (lanes_of<V> == 1) {
      *to = static_cast<std::int8_t>(results);
    } else if constexpr (strides[inner] == 1) {
      *reinterpret_cast<std::uint32_t*>(to) = results[0] | results[1] << 8U | results[2] << 16U | results[3] << 24U;
    } else {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < 4; ++i) to[std::ptrdiff_t{i} * strides[inner]] = static_cast<std::int8_t>(results[i]);
    }
  }

 private:
  static constexpr bool has_residual = K::value().residual != 0;

  template <int Count>
  CONSTSHAPE_DETAIL_DEVICE static std::uint32_t residuals_at(const Operands& io, const Point& at) {
    constexpr Point strides = K::value().b;
    constexpr bool whole = Count == 4;
    if constexpr (has_residual)
      return load_word<strides[inner], whole>(io.in<std::int8_t>(1) + dot(at, strides), Count);
    return 0;
  }
};

}  // namespace constshape::cuda::detail
