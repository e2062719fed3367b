#pragma once

// Measures the most multiply-adds that this core can do in a second.

#include <constshape/backends/cpu/kernel_entry.hpp>
#include <constshape/backends/cpu/saturate.hpp>
#include <constshape/profile/median.hpp>

#include <chrono>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA {
namespace detail {

inline double sample_peak(any_target::Saturate work) {
  const auto start = std::chrono::steady_clock::now();
  const auto macs = static_cast<double>(work());
  return macs / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace detail

/// The peak of the calling core, measured now, with the instructions that the kernels use for `float` or for
/// `std::int8_t`. Where int8 has no vector kernels, it is that of float.
template <class Element = float>
  requires std::is_same_v<Element, float> || std::is_same_v<Element, std::int8_t>
double peak_macs_per_second() {
  std::vector<double> samples(21);
  for (double& sample : samples) sample = detail::sample_peak(detail::saturate<Element>);
  return detail::median(samples);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA
