#pragma once

#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/primitives/fft.hpp>
#include <constshape/primitives/team.hpp>

#include <cstddef>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// Compilers take a lane at a time, so as to set errno. That would cost twice as much as the transform.
template <class V>
CONSTSHAPE_DETAIL_INLINE V root_of_lanes(V x) {
  // NOLINTBEGIN(portability-no-assembler)
#if !defined(CONSTSHAPE_DETAIL_GNU_EXTENSIONS) || defined(CONSTSHAPE_DETAIL_ANY_LANES) || \
    !(defined(__SSE2__) || defined(__aarch64__))
  x = square_root(x);
#elif defined(__AVX__)
  __asm__("vsqrtps %0, %0" : "+x"(x));
#elif defined(__SSE2__)
  __asm__("sqrtps %0, %0" : "+x"(x));
#else
  __asm__("fsqrt %0.4s, %0.4s" : "+w"(x));
#endif
  // NOLINTEND(portability-no-assembler)
  return x;
}

struct TargetVectors {
  static constexpr int lanes = detail::lanes;
  template <int Lanes>
  using Of = Floats<Lanes>;

  template <class V>
  CONSTSHAPE_DETAIL_INLINE static V root(V x) {
    if constexpr (lanes_of<V> == 1)
      return square_root(x);
    else
      return root_of_lanes(x);
  }
};

/// A task is a frame, and the vectors lie within it, so one frame at a time is as quick as many.
template <class K>
struct FftKernel : Kernel {
  static constexpr const char* name = "fft";
  static constexpr int tasks = K::value().tasks();

  static void run(const Operands& operands, const Share& share) {
    const Operands io = operands;
    alignas(64) float work[static_cast<std::size_t>(K::value().work_floats())];
    for (int frame = share.tasks.first; frame < share.tasks.end; ++frame)
      Fft<ForTarget<K>, TargetVectors>::run(Solo{}, frame, io, work);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
