#pragma once

// Which int8 geometries have a vector kernel. The others, and all of them on other targets, run by their formulas.

#include <constshape/cpu/int8/entry.hpp>
#include <constshape/cpu/vector.hpp>

#include <cstdint>
#include <type_traits>

#if defined(CONSTSHAPE_DETAIL_INT8_LANES) && !defined(__CUDA_ARCH__)
#include <constshape/cpu/int8/conv.hpp>
#include <constshape/cpu/int8/copies.hpp>
#include <constshape/cpu/int8/depthwise.hpp>
#include <constshape/cpu/int8/maps.hpp>
#include <constshape/cpu/int8/reductions.hpp>
#endif

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// An object of the kernel's class, or void.
template <class K>
constexpr auto choose_int8_kernel() {
#if defined(CONSTSHAPE_DETAIL_INT8_LANES) && !defined(__CUDA_ARCH__)
  using G = typename K::Geometry;
  if constexpr (std::is_same_v<G, Int8Conv> || std::is_same_v<G, Int8Depthwise>) {
    if constexpr (int8::has_filter_per_channel(K::value()))
      return int8::DepthwiseKernel<K>{};
    else
      return int8::ConvKernel<K>{};
  } else if constexpr (int8::has_run_formula<G>) {
    if constexpr (int8::has_runs(K::value())) return int8::RunKernel<K>{};
  }
#endif
}

template <class K>
using Int8Kernel = decltype(choose_int8_kernel<K>());

template <class K>
inline constexpr bool has_int8_kernel = !std::is_void_v<Int8Kernel<K>>;

template <class K>
constexpr Int8Entry int8_entry() {
  return {&Int8Kernel<K>::run, Int8Kernel<K>::pack};
}

template <class K>
constexpr std::int64_t int8_scratch_bytes() {
  if constexpr (has_int8_kernel<K>)
    return Int8Kernel<K>::scratch_bytes;
  else
    return 0;
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
