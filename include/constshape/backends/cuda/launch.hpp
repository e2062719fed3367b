#pragma once

// What the host knows of a kernel.

#include <constshape/backends/cuda/target.hpp>
#include <constshape/primitives/geometry.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

/// The widest load. Every tensor that a kernel is given starts on a multiple of it.
inline constexpr std::size_t load_bytes = 16;

/// From sm_90 on, a kernel can be launched before the last one has ended, and then waits in `await_inputs`. That hides
/// most of the launch. But blocks that are placed on a busy GPU pile up on the multiprocessors that have room.
// NOLINTNEXTLINE(performance-enum-size): Arguments are compared as bytes, so they must have no padding
enum class Start : std::uint64_t {
  after_last,
  as_last_ends,  ///< Once all of its threads have returned, so that the blocks are spread evenly.
  beside_last,   ///< Once it has its own inputs.
};

/// The one parameter of every kernel.
struct Arguments {
  Operands io;
  const Operands* steps = nullptr;  ///< If it runs several steps, all that each needs but its tensors.
  void* scratch = nullptr;          ///< The partial sums of a split.
  unsigned* arrivals = nullptr;     ///< How many parts of each of its tiles are done. All are 0 between launches.
  Start next = Start::after_last;   ///< When the next kernel may start.
};

/// Under Fp16 a step has a second output: a word that it sets if a value overflows.
inline constexpr int overflow_output = 1;

/// Grids and blocks have one dimension: a kernel finds its coordinates by dividing by constants.
struct Launch {
  void (*kernel)(Arguments) = nullptr;
  unsigned blocks = 0;
  unsigned threads = 0;
  unsigned dynamic_shared_bytes = 0;
  Start start = Start::beside_last;
};

/// What a launch runs, from its own step on.
enum class Scope : std::uint8_t { step, two_steps, network };

using Pack = std::vector<std::byte> (*)(const std::vector<float>&);

/// How to run one step of a plan.
struct KernelEntry {
  Launch launch{};  ///< It has no kernel if an earlier launch runs the step, or if there is nothing to do.
  Scope scope = Scope::step;
  std::size_t scratch_bytes = 0;
  std::size_t split_tiles = 0;
  Pack pack = nullptr;   ///< Null if the weights are read as they are.
  bool in_fp16 = false;  ///< Whether packing narrows them.
  const char* name = "";
  TileChoice tile{};
};

}  // namespace constshape::cuda::detail
