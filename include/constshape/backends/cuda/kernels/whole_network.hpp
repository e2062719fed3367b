#pragma once

// A small network as one kernel of one block, with its arena in shared memory. Between two layers there is then a
// barrier in place of a launch. Each step is a kernel that needs no barrier of its own, so teams of the block's threads
// can stand in for that kernel's blocks.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>

#include <cstddef>

namespace constshape::cuda::detail {

inline constexpr int network_threads = 512;

/// An input or an output, and its place in the arena.
template <int Offset, int Bytes>
struct ArenaPort {
  CONSTSHAPE_DETAIL_DEVICE static void read(std::byte* arena, const void* from) { copy(arena + Offset, from); }
  CONSTSHAPE_DETAIL_DEVICE static void write(const std::byte* arena, void* to) { copy(to, arena + Offset); }

 private:
  CONSTSHAPE_DETAIL_DEVICE static void copy(void* to, const void* from) {
    constexpr int quads = Bytes / static_cast<int>(load_bytes);
    for (int i = thread_index(); i < quads; i += network_threads)
      static_cast<WordQuad*>(to)[i] = static_cast<const WordQuad*>(from)[i];
    if (const int i = quads * static_cast<int>(load_bytes) + thread_index(); i < Bytes)
      static_cast<std::byte*>(to)[i] = static_cast<const std::byte*>(from)[i];
  }
};

/// A step, and where in the arena its tensors lie.
template <class Kernel, int Output, int... Inputs>
struct ArenaStep {
  CONSTSHAPE_DETAIL_DEVICE static void run(std::byte* arena, const Operands& operands) {
    if constexpr (Kernel::blocks > 0) {
      Arguments arguments{operands};
      [[maybe_unused]] int input = 0;
      ((arguments.io.inputs[input++] = arena + Inputs), ...);
      arguments.io.output = arena + Output;

      constexpr int teams = network_threads / Kernel::threads;
      const int team = thread_over(Kernel::threads);
      CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(1)
      for (int block = team; team < teams && block < Kernel::blocks; block += teams) Kernel::run(arguments, block);
      __syncthreads();
    }
  }
};

template <int ArenaBytes, class Inputs, class Steps, class Outputs>
struct WholeNetwork;

template <int ArenaBytes, class... Inputs, class... Steps, class... Outputs>
struct WholeNetwork<ArenaBytes, TypeList<Inputs...>, TypeList<Steps...>, TypeList<Outputs...>> {
  static constexpr const char* name = "whole network";
  static constexpr int threads = network_threads;
  static constexpr int blocks = 1;

  struct alignas(load_bytes) Memory {
    std::byte arena[ArenaBytes];
  };

  /// `arguments.io` has the network's inputs and outputs, each of which is touched once.
  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int /*block*/) {
    std::byte* const arena = shared_memory<Memory>().arena;
    const Operands* table = arguments.steps;
    Operands next = load_step(*table);
    int port = 0;
    (Inputs::read(arena, arguments.io.inputs[port++]), ...);
    __syncthreads();
    (Steps::run(arena, advance(table, next)), ...);
    port = 0;
    (Outputs::write(arena, arguments.io.out<void>(port++)), ...);
  }

 private:
  /// A step's operands are loaded while the one before it runs. The table ends with a spare entry.
  CONSTSHAPE_DETAIL_DEVICE static Operands advance(const Operands*& table, Operands& next) {
    const Operands current = next;
    next = load_step(*++table);
    return current;
  }
};

}  // namespace constshape::cuda::detail
