#pragma once

// Int8 recurrent layers, whose gates share each word of elements as the filters of a dense layer do.

#include <constshape/backends/micro/alignment.hpp>
#include <constshape/backends/micro/dsp.hpp>
#include <constshape/backends/micro/int8_direct.hpp>
#include <constshape/primitives/int8_recurrence.hpp>

#include <cstdint>

namespace constshape::micro::detail {

/// Whether a side's rows, and the elements that they meet, are whole words if the layer's weights start on one.
constexpr bool has_whole_words(const Int8Recurrence& g, CellSide side) {
  if (side == CellSide::hidden) return g.units % 4 == 0;
  return g.features % 4 == 0 && g.in_feature == 1 && (g.steps == 1 || g.in_step % 4 == 0) &&
         (g.batch == 1 || g.in_batch % 4 == 0);
}

template <class K, KernelOptions M>
struct DspRows {
  template <CellSide S, int Length, int Stride, int Apart, int Rows>
  CONSTSHAPE_DETAIL_INLINE static void add(std::int32_t (&sums)[Rows], const std::int8_t* operand,
                                           const std::int8_t* weights, std::int32_t zero_point) {
    constexpr bool aligned = M.aligned_weights && has_whole_words(K::value(), S);
    add_run<Length, Stride, Apart, aligned>(sums, operand, weights, dsp::halves(-zero_point, -zero_point));
  }
};

/// A team of one whose narrow accesses are never joined into a word, which might not be aligned.
struct NarrowSolo {
  template <class Turn>
  CONSTSHAPE_DETAIL_INLINE void each(int count, const Turn& turn) const {
    for (int i = 0; i < count; ++i, keep_apart()) turn(i);
  }
};

template <class K, KernelOptions M>
CONSTSHAPE_DETAIL_INLINE void run_int8_recurrence(const Call& io) {
  for (int row = 0; row < K::value().batch; ++row)
    Int8Recurrence::run_row<K>(NarrowSolo{}, Int8Recurrence::UnitByUnit<K, DspRows<K, M>>{io}, row, io);
}

}  // namespace constshape::micro::detail
