#pragma once

// What the host knows of a kernel.

#include <constshape/formulas/geometry.hpp>

#include <cstddef>
#include <vector>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

/// The widest load. Every tensor that a kernel is given starts on a multiple of it.
inline constexpr std::size_t load_bytes = 16;

struct Bytes {
  const std::byte* first = nullptr;
  std::size_t count = 0;
};

/// The one parameter of every kernel.
struct Arguments {
  Operands io;
  void* scratch = nullptr;
  Bytes upcoming;  ///< The next step's weights, which can be on their way from memory while this one runs.
};

/// Grids and blocks have one dimension: a kernel finds its coordinates by dividing by constants.
struct Launch {
  void (*kernel)(Arguments) = nullptr;
  unsigned blocks = 0;
  unsigned threads = 0;
  bool may_start_early = false;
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
