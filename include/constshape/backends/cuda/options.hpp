#pragma once

// An engine's options. They are types, listed after the network in any order with the user's own layers.

#include <cstdint>

namespace constshape::cuda {

/// Convolutions and products multiply in fp16 on tensor cores and add in float, and the tensors between convolutions
/// are kept in fp16. Inputs and outputs stay float. A run in which a value overflows fp16 is a failure.
struct Fp16 {};

/// How many multiprocessors the GPU has, which decides tiles and splits. Any count gives right results on any GPU.
template <int Count>
struct Multiprocessors {
  static_assert(Count >= 1 && Count <= 1024, "constshape: a GPU has from 1 to 1024 multiprocessors.");
};

/// No two convolutions share a launch, and a small network does not become one kernel.
struct LayerByLayer {};

/// The tile that `tune` found fastest for the layers whose sizes give `Key`. One that does not suit them is ignored.
template <std::uint32_t Key, int... Numbers>
struct Tile {};

/// Several options as one, which is what `tune` writes.
template <class... Options>
struct Tuned {};

}  // namespace constshape::cuda
