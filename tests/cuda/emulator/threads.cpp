// Runs a grid, one block at a time, with a fiber for each thread.

#include <sanitizer/asan_interface.h>
#include <emulator.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>
#include <vector>

#include "fiber.hpp"
#include "memory_order.hpp"
#include "poisoned.hpp"

namespace emulator {
namespace {

constexpr unsigned warp_size = 32;
constexpr std::size_t max_exchange_bytes = 64;

/// Why a thread is not running, and on which line of the kernel.
struct Wait {
  enum class For : std::uint8_t { block, warp, inputs, next_block };

  For what = For::next_block;
  int line = 0;

  bool operator==(const Wait&) const = default;
};

void serve_kernels();

struct Thread {
  Fiber fiber{&serve_kernels};
  dim3 index;
  Wait wait;
  unsigned exchanges = 0;
  bool has_inputs = false;
};

struct Machine {  // NOLINT(bugprone-random-generator-seed): the same shuffles every time
  Fiber scheduler;
  std::deque<Thread> threads;
  Thread* running = nullptr;
  const std::function<void()>* kernel = nullptr;
  const Pending* pending = nullptr;
  Allocation shared;
  std::size_t shared_bytes = 0;
  std::size_t most_shared_bytes = 0;
  unsigned barriers = 0;  ///< That the block has passed.
  int votes[2]{};         ///< At the next barrier and the last, by turns.
  /// Warps take turns at these. A lane may be one exchange ahead of another, so there are two.
  alignas(max_exchange_bytes) std::byte mailboxes[2][warp_size * max_exchange_bytes]{};
  std::mt19937 random;
};

Machine machine;  // NOLINT(bugprone-throwing-static-initialization): a test may die for want of memory

void suspend(Wait wait) {
  machine.running->wait = wait;
  machine.running->fiber.switch_to(machine.scheduler);
}

void serve_kernels() {
  for (;;) {
    (*machine.kernel)();
    suspend({Wait::For::next_block});
  }
}

std::vector<unsigned> in_order(unsigned count) {
  std::vector<unsigned> indices(count);
  std::iota(indices.begin(), indices.end(), 0U);
  if (order == Order::backwards) std::reverse(indices.begin(), indices.end());
  if (order == Order::shuffled) std::shuffle(indices.begin(), indices.end(), machine.random);
  return indices;
}

dim3 coordinates(unsigned index, dim3 extents) {
  return {index % extents.x, index / extents.x % extents.y, index / extents.x / extents.y};
}

void hide_pending(bool hidden) {
  for ([[maybe_unused]] const auto memory : *machine.pending) {
    if (hidden) ASAN_POISON_MEMORY_REGION(memory.data(), memory.size());
    if (!hidden) ASAN_UNPOISON_MEMORY_REGION(memory.data(), memory.size());
  }
}

/// Runs a warp until all of it is at a barrier or has returned.
Wait run_warp(unsigned first, unsigned size) {
  const std::vector<unsigned> lanes = in_order(size);
  bool& has_inputs = machine.threads[first].has_inputs;
  for (;;) {
    if (!has_inputs) hide_pending(true);
    for (const unsigned lane : lanes) {
      machine.running = &machine.threads[first + lane];
      threadIdx = machine.running->index;
      machine.scheduler.switch_to(machine.running->fiber);
      require(machine.running->wait == machine.threads[first + lanes[0]].wait,
              "the lanes of a warp diverged at a barrier or a shuffle");
    }
    if (!has_inputs) hide_pending(false);
    const Wait wait = machine.running->wait;
    has_inputs = has_inputs || wait.what == Wait::For::inputs;
    require(has_inputs || wait.what != Wait::For::next_block, "a kernel that starts early must wait for its inputs");
    require(size == warp_size || wait.what != Wait::For::warp, "a shuffle must stay within a whole warp");
    if (wait.what == Wait::For::block || wait.what == Wait::For::next_block) return wait;
  }
}

void run_block(dim3 block) {
  const unsigned size = block.x * block.y * block.z;
  if (machine.threads.size() < size) machine.threads.resize(size);
  for (unsigned i = 0; i < size; ++i) {
    machine.threads[i].index = coordinates(i, block);
    machine.threads[i].exchanges = 0;
    machine.threads[i].has_inputs = machine.pending->empty();
  }
  machine.barriers = 0;
  for (bool done = false; !done; ++machine.barriers) {
    machine.votes[machine.barriers % 2] = 0;
    std::vector<Wait> waits;
    for (const unsigned warp : in_order((size + warp_size - 1) / warp_size)) {
      waits.push_back(run_warp(warp * warp_size, std::min(warp_size, size - warp * warp_size)));
      require(waits.back() == waits.front(), "the warps of a block diverged at a barrier");
    }
    done = waits.front().what == Wait::For::next_block;
  }
  end_block();
  machine.shared.reset();
}

}  // namespace

void launch(dim3 grid, dim3 block, const std::function<void()>& kernel, const Pending& pending,
            std::size_t dynamic_shared_bytes) {
  machine.most_shared_bytes = std::max<std::size_t>(dynamic_shared_bytes, 48 << 10);
  machine.kernel = &kernel;
  machine.pending = &pending;
  counts.early_starts += pending.empty() ? 0 : 1;
  for (const unsigned index : in_order(grid.x * grid.y * grid.z)) {
    blockIdx = coordinates(index, grid);
    run_block(block);
  }
  end_grid();
  machine.kernel = nullptr;
  machine.pending = nullptr;
}

void* shared_memory(std::size_t bytes) {
  if (!machine.shared) machine.shared = poisoned(machine.shared_bytes = bytes);
  require(bytes == machine.shared_bytes, "a kernel must keep its shared memory in one type");
  require(bytes <= machine.most_shared_bytes, "a launch must ask for shared memory beyond 48 KiB");
  return machine.shared.get();
}

bool is_shared(const void* address) {
  const auto start = reinterpret_cast<std::uintptr_t>(machine.shared.get());
  return machine.shared && reinterpret_cast<std::uintptr_t>(address) - start < machine.shared_bytes;
}

unsigned barriers_passed() { return machine.barriers; }

const void* exchange(const void* value, std::size_t bytes) {
  require(bytes <= max_exchange_bytes, "a lane can exchange at most 64 bytes");
  std::byte* mailbox = machine.mailboxes[machine.running->exchanges++ % 2];
  std::memcpy(mailbox + lane() * bytes, value, bytes);
  suspend({Wait::For::warp});
  return mailbox;
}

void require(bool condition, const char* rule) {
  if (condition) return;
  std::fprintf(stderr, "CUDA emulator: %s (block %u, thread %u)\n", rule, blockIdx.x, threadIdx.x);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names
void __syncthreads(int line) { emulator::suspend({emulator::Wait::For::block, line}); }

int __syncthreads_or(int predicate, int line) {
  int& votes = emulator::machine.votes[emulator::machine.barriers % 2];
  votes |= predicate;
  __syncthreads(line);
  return votes;
}

void __syncwarp(int line) { emulator::suspend({emulator::Wait::For::warp, line}); }

void cudaGridDependencySynchronize() {
  if (!emulator::machine.pending->empty()) emulator::suspend({emulator::Wait::For::inputs});
}

void cudaTriggerProgrammaticLaunchCompletion() { emulator::counts.triggers += blockIdx.x + threadIdx.x == 0 ? 1 : 0; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
