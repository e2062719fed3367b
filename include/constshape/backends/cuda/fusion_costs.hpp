#pragma once

// What decides whether layers share a launch, in cycles of one multiprocessor of an Orin. These are estimates from its
// peak rates, and were not fitted to timings. They ignore the build's target, so that a plan is the same in every file.

#include <constshape/backends/cuda/product.hpp>
#include <constshape/backends/cuda/strips.hpp>
#include <constshape/backends/cuda/target.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/int8_windows.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

/// From the end of one kernel to the first results of the next.
inline constexpr double launch_cycles = 5000;

/// For a barrier, and the first loads after it.
inline constexpr double barrier_cycles = 500;

/// From the L2 cache or beyond.
inline constexpr double bytes_per_cycle = 16;

/// To read a step's inputs and to finish its outputs, for each of those. In int8 that includes rescaling.
constexpr double cycles_per_element(bool int8) { return int8 ? 1.0 / 4 : 1.0 / 16; }

struct Precision {
  bool int8;
  bool fp16;

  constexpr bool on_tensor_cores() const { return int8 || fp16; }
  constexpr int bytes() const { return int8 ? 1 : (fp16 ? 2 : 4); }
};

template <class G>
constexpr Precision precision_of(const Target& target) {
  return {std::is_base_of_v<Int8Filters, G>, target.fp16};
}

/// Of a convolution, on a kernel of its own or within another, where its threads share no operands.
constexpr double macs_per_cycle(Precision precision, bool alone) {
  return precision.on_tensor_cores() ? (alone ? 700 : 400) : (alone ? 100 : 80);
}

inline constexpr double depthwise_macs_per_cycle = 48;

template <class G>
constexpr double cycles_for_each_output(const G& g, const Target& target, bool alone) {
  const Precision precision = precision_of<G>(target);
  const bool tiled = is_matrix_product(g) && !suits_strips(g);
  return g.products() / (tiled ? macs_per_cycle(precision, alone) : depthwise_macs_per_cycle) +
         cycles_per_element(precision.int8);
}

}  // namespace constshape::cuda::detail
