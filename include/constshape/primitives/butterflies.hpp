#pragma once

// The short Fourier transforms that a long one is made of, and the roots of unity between them.

#include <constshape/primitives/constant_math.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/table.hpp>

namespace constshape::detail {

template <class V>
struct Complex {
  V re;
  V im;

  CONSTSHAPE_DETAIL_FORMULA Complex operator+(const Complex& z) const { return {re + z.re, im + z.im}; }
  CONSTSHAPE_DETAIL_FORMULA Complex operator-(const Complex& z) const { return {re - z.re, im - z.im}; }
  CONSTSHAPE_DETAIL_FORMULA Complex operator*(float scale) const { return {re * scale, im * scale}; }
  CONSTSHAPE_DETAIL_FORMULA Complex operator*(const Complex& z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }

  CONSTSHAPE_DETAIL_FORMULA Complex conjugate() const { return {re, -im}; }
  CONSTSHAPE_DETAIL_FORMULA Complex over_i() const { return {im, -re}; }
};

/// exp(-2 pi i * power * n / Parts), for each n below `Count` and each power from 1 to `Powers`.
template <int Parts, int Count, int Powers = 1>
struct Roots {
  static constexpr auto make() {
    FixedTable<float, 2 * Powers * Count> table;
    for (int power = 1; power <= Powers; ++power)
      for (int n = 0; n < Count; ++n) {
        table.at[(2 * power - 2) * Count + n] = static_cast<float>(cos_of_turns(power * n, Parts));
        table.at[(2 * power - 1) * Count + n] = static_cast<float>(sin_of_turns(-power * n, Parts));
      }
    return table;
  }

  /// Those from `n` on. A vector with more lanes than there are roots repeats them.
  template <class V>
  CONSTSHAPE_DETAIL_FORMULA static Complex<V> at(int n, int power = 1) {
    const float* row = constant_table<Roots>().at + n + (2 * power - 2) * Count;
    constexpr std::make_integer_sequence<int, lanes_of<V>> lanes{};
    if constexpr (Count < lanes_of<V>)
      return {repeated<V>(row, lanes), repeated<V>(row + Count, lanes)};
    else
      return {load<V>(row), load<V>(row + Count)};
  }

 private:
  template <class V, int... Lane>
  CONSTSHAPE_DETAIL_FORMULA static V repeated(const float* row, std::integer_sequence<int, Lane...> /*lanes*/) {
    return V{row[Lane % Count]...};
  }
};

inline constexpr int largest_butterfly = 7;

/// Replaces 2, 4 or an odd number of values with their transform.
template <int Radix, class V>
CONSTSHAPE_DETAIL_FORMULA void butterfly(Complex<V>* x) {
  using Z = Complex<V>;
  if constexpr (Radix == 2) {
    const Z first = x[0];
    x[0] = first + x[1];
    x[1] = first - x[1];
  } else if constexpr (Radix == 4) {
    const Z even[] = {x[0] + x[2], x[0] - x[2]};
    const Z odd[] = {x[1] + x[3], (x[1] - x[3]).over_i()};
    x[0] = even[0] + odd[0];
    x[1] = even[1] + odd[1];
    x[2] = even[0] - odd[0];
    x[3] = even[1] - odd[1];
  } else if constexpr (Radix > 1) {
    // Values at opposite places meet the same cosine, and sines of opposite signs.
    const Z first = x[0];
    Z sums[largest_butterfly / 2];
    Z differences[largest_butterfly / 2];
    CONSTSHAPE_DETAIL_UNROLL
    for (int j = 0; j < Radix / 2; ++j) {
      sums[j] = x[1 + j] + x[Radix - 1 - j];
      differences[j] = (x[Radix - 1 - j] - x[1 + j]).over_i();
      x[0] = x[0] + sums[j];
    }
    CONSTSHAPE_DETAIL_UNROLL
    for (int k = 1; k <= Radix / 2; ++k) {
      Z even = first;
      Z odd{};
      CONSTSHAPE_DETAIL_UNROLL
      for (int j = 0; j < Radix / 2; ++j) {
        const Complex<float> root = Roots<Radix, Radix>::template at<float>((j + 1) * k % Radix);
        even = even + sums[j] * root.re;
        odd = j == 0 ? differences[j] * root.im : odd + differences[j] * root.im;
      }
      x[k] = even + odd;
      x[Radix - k] = even - odd;
    }
  }
}

}  // namespace constshape::detail
