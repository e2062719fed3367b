#pragma once

// The kernel for geometries that have a formula for a run: up to a vector of bytes along the innermost loop. It is a
// specialisation of `RunFormula`, which is made from the operands, and has `compute<Used>(at)`.

#include <constshape/cpu/int8/entry.hpp>
#include <constshape/cpu/int8/primitives.hpp>
#include <constshape/formulas/geometry.hpp>
#include <constshape/shape/checked.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

/// Whether vectors pay. They do not if they would be gathered, or all but empty.
constexpr bool has_runs(const Loops& g) {
  return g.space[inner] >= 4 && g.out[inner] == 1 && (g.a[inner] == 0 || g.a[inner] == 1) && g.b[inner] <= 1;
}

template <class K, class Geometry = typename K::Geometry>
class RunFormula;

template <class Geometry>
inline constexpr bool has_run_formula = false;

template <class K>
struct RunKernel {
  static constexpr std::int64_t scratch_bytes = vector_bytes;  // For a vector that is read from the last tensor's end.
  static constexpr std::nullptr_t pack = nullptr;

  static void run(const Operands& io, const std::byte* /*packed*/, std::byte* /*scratch*/) {
    const RunFormula<K> formula(io);
    sweep<0>(formula, {});
  }

 private:
  template <int Loop>
  CONSTSHAPE_DETAIL_INLINE static void sweep(const RunFormula<K>& formula, Point at) {
    constexpr int extent = K::value().space[Loop];
    if constexpr (Loop < inner) {
      for (at[Loop] = 0; at[Loop] < extent; ++at[Loop]) sweep<Loop + 1>(formula, at);
    } else {
      in_pieces<extent, vector_bytes>([&]<int Used>(int first, Count<Used>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        at[inner] = first;
        formula.template compute<Used>(at);
      });
    }
  }
};

/// `Stride` is 1, or 0 for a broadcast.
template <int Stride>
CONSTSHAPE_DETAIL_INLINE Bytes load_run(const std::int8_t* from) {
  return Stride == 0 ? filled<Bytes>(*from) : read<Bytes>(from);
}

/// One quarter of the same, widened.
template <int Stride>
CONSTSHAPE_DETAIL_INLINE Ints load_run(const std::int8_t* from, int quarter) {
  return load_ints<Stride, lanes>(from + quarter * lanes * Stride);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
