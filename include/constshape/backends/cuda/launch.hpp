#pragma once

// What the host knows of a kernel.

#include <constshape/primitives/geometry.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

/// The widest load. Every tensor that a kernel is given starts on a multiple of it.
inline constexpr std::size_t load_bytes = 16;

/// Of a block, on every GPU from sm_72 on.
inline constexpr std::size_t max_shared_bytes = std::size_t{48} * 1024;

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
  void* scratch = nullptr;
  Start next = Start::after_last;  ///< When the next kernel may start.
};

/// Grids and blocks have one dimension: a kernel finds its coordinates by dividing by constants.
struct Launch {
  void (*kernel)(Arguments) = nullptr;
  unsigned blocks = 0;
  unsigned threads = 0;
  Start start = Start::beside_last;
};

using Pack = std::vector<std::byte> (*)(const std::vector<float>&);

/// How to run one step of a plan.
struct KernelEntry {
  Launch launches[2];  ///< The second, if there is one, adds up the partial sums that the first left in the scratch.
  std::size_t scratch_bytes = 0;
  Pack pack = nullptr;   ///< Null if the weights are read as they are.
  bool in_fp16 = false;  ///< Whether packing narrows them.
};

}  // namespace constshape::cuda::detail
