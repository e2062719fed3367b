#pragma once

// An engine's options. They are types, listed after the network in any order with the user's own layers.

#include <type_traits>

namespace constshape::cuda {

/// Convolutions and products multiply in fp16 on tensor cores, and add in fp32. Tensors in memory stay float.
struct Fp16 {};

/// How many multiprocessors the GPU has, which decides tiles and splits. Any count gives right results on any GPU.
template <int Count>
struct Multiprocessors {
  static_assert(Count >= 1 && Count <= 1024, "constshape: a GPU has from 1 to 1024 multiprocessors.");
};

namespace detail {

struct Target {
  int multiprocessors = 16;  ///< Jetson AGX Orin.
  bool fp16 = false;
  bool mma = true;
};

/// An option for tests: the kernels that a GPU before sm_80 gets.
struct WithoutMma {};

template <class Option>
inline constexpr int multiprocessors_in = 0;

template <int Count>
inline constexpr int multiprocessors_in<Multiprocessors<Count>> = Count;

template <class... Options>
constexpr Target target_of() {
  static_assert(((multiprocessors_in<Options> > 0 ? 1 : 0) + ... + 0) <= 1,
                "constshape: Multiprocessors is listed twice. Keep one.");
  constexpr int given = (multiprocessors_in<Options> + ... + 0);
  return {given > 0 ? given : Target{}.multiprocessors, (std::is_same_v<Options, Fp16> || ...),
          !(std::is_same_v<Options, WithoutMma> || ...)};
}

}  // namespace detail
}  // namespace constshape::cuda
