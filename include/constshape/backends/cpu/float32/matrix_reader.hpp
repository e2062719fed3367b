#pragma once

// Reads a matrix of any strides as vectors along its rows.

#include <constshape/backends/cpu/float32/register_tile.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// The lanes of one half of two vectors, by turns.
template <int Half, class V, int... Lane>
CONSTSHAPE_DETAIL_INLINE V interleaved(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return V{(Lane % 2 == 0 ? a : b)[Half * lanes_of<V> / 2 + Lane / 2]...};
}

template <class V, int Side>
CONSTSHAPE_DETAIL_INLINE void transpose(V (&rows)[Side]) {
  CONSTSHAPE_DETAIL_UNROLL
  for (int round = 1; round < Side; round *= 2) {
    V next[Side];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < Side / 2; ++i) {
      next[2 * i] = interleaved<0>(rows[i], rows[i + Side / 2], std::make_integer_sequence<int, Side>{});
      next[2 * i + 1] = interleaved<1>(rows[i], rows[i + Side / 2], std::make_integer_sequence<int, Side>{});
    }
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 0; i < Side; ++i) rows[i] = next[i];
  }
}

template <int Stride, int Used>
CONSTSHAPE_DETAIL_INLINE Vector read_lanes(const float* from) {
  return load<Vector, Stride, Used>(from);
}

/// As 0 and 1.
template <int Stride, int Used>
CONSTSHAPE_DETAIL_INLINE Vector read_lanes(const bool* from) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(from);
  if constexpr (Stride == 0) return splat<Vector>(*bytes);
  float values[lanes]{};
  for (std::ptrdiff_t i = 0; i < Used; ++i) values[i] = bytes[i * Stride];
  return load<Vector>(values);
}

/// Calls `visit(row, first column, Count<lanes used>, vector)`, in any order. The other lanes are finite if the matrix
/// is. One that lies by columns is transposed in registers.
template <int Rows, int Columns, int RowStride, int ColumnStride, class T, class Visit>
CONSTSHAPE_DETAIL_INLINE void read_matrix(const T* from, const Visit& visit) {
  if constexpr (lanes > 1 && RowStride == 1 && ColumnStride != 1 && ColumnStride != 0 && Rows > 1) {
    in_pieces<Columns, lanes>([&]<int Used>(std::ptrdiff_t column, Count<Used> used) {
      in_pieces<Rows, lanes>([&]<int High>(std::ptrdiff_t row, Count<High>) {
        Vector square[lanes]{};
        CONSTSHAPE_DETAIL_UNROLL
        for (int i = 0; i < Used; ++i) square[i] = read_lanes<1, High>(from + (row + (column + i) * ColumnStride));
        transpose(square);
        CONSTSHAPE_DETAIL_UNROLL
        for (int i = 0; i < High; ++i) visit(row + i, column, used, square[i]);
      });
    });
  } else {
    for (std::ptrdiff_t row = 0; row < Rows; ++row)
      in_pieces<Columns, lanes>([&]<int Used>(std::ptrdiff_t column, Count<Used> used) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        visit(row, column, used, read_lanes<ColumnStride, Used>(from + (row * RowStride + column * ColumnStride)));
      });
  }
}

/// Copies a matrix, times a factor, to rows of whole vectors.
template <int Rows, int Columns, int RowStride, int ColumnStride, int Pitch = in_whole_vectors(Columns)>
CONSTSHAPE_DETAIL_NOINLINE void pack_matrix(const float* from, float* to, float factor = 1) {
  read_matrix<Rows, Columns, RowStride, ColumnStride>(
      from, [&](std::ptrdiff_t row, std::ptrdiff_t column, int /*used*/, Vector x)
                CONSTSHAPE_DETAIL_INLINE_LAMBDA { store<1>(to + (row * Pitch + column), x * factor); });
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
