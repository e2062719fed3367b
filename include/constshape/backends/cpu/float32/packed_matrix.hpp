#pragma once

// A matrix that is packed in blocks of vectors, and its product with a few rows of values.

#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/shape/checked.hpp>

#include <cstddef>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// The narrowest vector that holds so many floats, if one does. Narrower ones are no slower, and need no masks.
constexpr int lanes_for(int floats) { return lanes < 8 || floats > 8 ? lanes : (floats > 4 ? 8 : 4); }

/// It has `Terms` rows of `Vectors` vectors of `Lanes`, and a register tile has at most `MostRows` rows of values.
template <int Lanes, int Terms, int Vectors, int MostRows>
struct PackedMatrix {
  using V = Floats<Lanes>;

  static constexpr int most_sums = MostRows == 1 ? registers / 2 : registers * 3 / 4;
  static constexpr int block =
      divide_up(Vectors, divide_up(Vectors, static_cast<int>(larger(1, most_sums / MostRows))));
  static constexpr int blocks = divide_up(Vectors, block);
  static constexpr std::ptrdiff_t floats = std::ptrdiff_t{Terms} * Vectors * Lanes;

  /// `weight(term, column)` gives each value.
  static void pack(float* to, const auto& weight) {
    for (int first = 0; first < Vectors; first += block)
      for (int term = 0; term < Terms; ++term)
        for (int column = first * Lanes; column < smaller(first + block, Vectors) * Lanes; ++column)
          *to++ = weight(term, column);
  }

  /// Calls `finish(row, vector, start(row, vector) + the products)`. A row's values are `Stride` apart. A caller that
  /// goes `backwards` every other time starts with the blocks that are still in the cache.
  template <int Rows, int RowStride, int Stride, class Start, class Finish>
  CONSTSHAPE_DETAIL_INLINE static void multiply(const float* weights, const float* values, const Start& start,
                                                const Finish& finish, bool backwards = false) {
    for (int turn = 0; turn < blocks; ++turn) {
      const int index = backwards && blocks > 1 ? blocks - 1 - turn : turn;
      in_pieces<Vectors, block>(
          {index, index + 1}, [&]<int Width>(int first, Count<Width>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
            in_pieces<Rows, MostRows>([&]<int Height>(int top, Count<Height>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
              multiply_tile<Height, Width, RowStride, Stride>(
                  weights + std::ptrdiff_t{first} * Terms * Lanes, values + std::ptrdiff_t{top} * RowStride,
                  [&](int row, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { return start(top + row, first + v); },
                  [&](int row, int v, V sum) CONSTSHAPE_DETAIL_INLINE_LAMBDA { finish(top + row, first + v, sum); });
            });
          });
    }
  }

 private:
  template <int Rows, int Width, int RowStride, int Stride, class Start, class Finish>
  CONSTSHAPE_DETAIL_INLINE static void multiply_tile(const float* weights, const float* values, const Start& start,
                                                     const Finish& finish) {
    // A small tile keeps several sums for each result, so that a multiply-add need not wait for the last.
    constexpr auto parts = static_cast<int>(larger(1, smaller(Terms / 2, 12 / (Rows * Width))));
    V sums[parts][Rows][Width]{};
    const auto add = [&](int part, std::ptrdiff_t term) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      each<Rows, Width>([&](std::ptrdiff_t row, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        sums[part][row][v] += values[row * RowStride + term * Stride] * load<V>(weights + (term * Width + v) * Lanes);
      });
    };
    each<Rows, Width>([&](int row, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { sums[0][row][v] = start(row, v); });
    constexpr int whole = Terms / parts * parts;
    CONSTSHAPE_DETAIL_UNROLL_BY(2, 2)
    for (int term = 0; term < whole; term += parts)
      each<1, parts>([&](int /*row*/, int part) CONSTSHAPE_DETAIL_INLINE_LAMBDA { add(part, term + part); });
    each<1, Terms - whole>([&](int /*row*/, int part) CONSTSHAPE_DETAIL_INLINE_LAMBDA { add(part, whole + part); });
    each<Rows, Width>([&](int row, int v)
                          CONSTSHAPE_DETAIL_INLINE_LAMBDA { finish(row, v, total<0, parts>(sums, row, v)); });
  }

  template <int Rows, int Width>
  CONSTSHAPE_DETAIL_INLINE static void each(const auto& visit) {
    if constexpr (Width > 0) {
      CONSTSHAPE_DETAIL_UNROLL
      for (int i = 0; i < Rows * Width; ++i) visit(i / Width, i % Width);
    }
  }

  /// By halves, which keeps the chain of additions short.
  template <int First, int End>
  CONSTSHAPE_DETAIL_INLINE static V total(const auto& sums, int row, int v) {
    if constexpr (End - First == 1)
      return sums[First][row][v];
    else
      return total<First, (First + End) / 2>(sums, row, v) + total<(First + End) / 2, End>(sums, row, v);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
