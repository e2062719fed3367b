#pragma once

// The kernel for geometries that have a formula for a run: up to a vector of bytes along the innermost loop. It is a
// specialisation of `RunFormula`, which is made from the operands, and has `compute<Used>(at)`.

#include <constshape/backends/cpu/int8/primitives.hpp>
#include <constshape/backends/cpu/sweep.hpp>
#include <constshape/primitives/geometry.hpp>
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
struct RunKernel : Kernel {
  static constexpr const char* name = "int8 formula";
  static constexpr int tasks = Sweep<K>::tasks;
  static constexpr std::int64_t scratch_bytes = vector_bytes;  // For a vector that is read from the last tensor's end.

  static void run(const Operands& io, const Share& share) {
    const RunFormula<K> formula(io);
    Sweep<K>::for_each_run(share.tasks, [&]<int Length>(Point at, Count<Length>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const int start = at[inner];
      in_pieces<Length, vector_bytes>([&]<int Used>(int first, Count<Used>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        at[inner] = start + first;
        formula.template compute<Used>(at);
      });
    });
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
