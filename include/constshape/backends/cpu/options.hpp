#pragma once

namespace constshape::cpu {

inline constexpr int max_threads = 1024;  ///< The most that an engine can have.

/// For the constructor of `Engine`.
struct EngineOptions {
  /// How many threads share each large layer, from 1 to `max_threads`. Without OpenMP an engine has only one.
  int threads = 1;
};

/// Listed after an engine's network, it keeps every convolution and dense layer direct. That is slower, and needs less
/// memory.
struct NoWinograd {};

}  // namespace constshape::cpu
