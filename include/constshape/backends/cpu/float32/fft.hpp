#pragma once

#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/primitives/fft.hpp>
#include <constshape/primitives/team.hpp>

#include <cstddef>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

struct TargetVectors {
  static constexpr int lanes = detail::lanes;
  template <int Lanes>
  using Of = Floats<Lanes>;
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
