#pragma once

// Which int8 geometries have a vector kernel. The others, and all of them on other targets, run by their formulas.
//
// The tensors of a vector kernel must lie in an arena that goes on to its scratch memory, because it reads whole
// vectors even where it needs only their first lanes. It writes no more than its output and that scratch memory.

#include <constshape/backends/cpu/vector.hpp>

#include <type_traits>

#if defined(CONSTSHAPE_DETAIL_INT8_LANES) && !defined(CONSTSHAPE_DETAIL_DEVICE_PASS)
#define CONSTSHAPE_DETAIL_INT8_KERNELS
#include <constshape/backends/cpu/int8/conv.hpp>
#include <constshape/backends/cpu/int8/copies.hpp>
#include <constshape/backends/cpu/int8/depthwise.hpp>
#include <constshape/backends/cpu/int8/maps.hpp>
#include <constshape/backends/cpu/int8/recurrence.hpp>
#include <constshape/backends/cpu/int8/reductions.hpp>
#endif

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// An object of the kernel's class, or void.
template <class K>
constexpr auto choose_int8_kernel() {
#ifdef CONSTSHAPE_DETAIL_INT8_KERNELS
  using G = typename K::Geometry;
  if constexpr (std::is_same_v<G, Int8Conv> || std::is_same_v<G, Int8Depthwise>) {
    if constexpr (int8::has_filter_per_channel(K::value()))
      return int8::DepthwiseKernel<K>{};
    else
      return int8::ConvKernel<K>{};
  } else if constexpr (std::is_same_v<G, Int8Recurrence>) {
    return int8::RecurrenceKernel<K>{};
  } else if constexpr (int8::has_run_formula<G>) {
    if constexpr (int8::has_runs(K::value())) return int8::RunKernel<K>{};
  }
#endif
}

template <class K>
using Int8Kernel = decltype(choose_int8_kernel<K>());

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
