// Asynchronous copies, and stores that other blocks read, each as late as CUDA allows.
//
// A block sees another's store only if the storing thread fenced it, and then its block passed a barrier and
// incremented a count. The reading block must increment that count too, fence, and pass a barrier. Otherwise it reads
// NaN.

#include "memory_order.hpp"

#include <cuda_pipeline_primitives.h>
#include <emulator.hpp>

#include <climits>
#include <cstdint>
#include <cstring>
#include <deque>
#include <map>
#include <utility>
#include <vector>

namespace emulator {
namespace {

constexpr unsigned never = UINT_MAX;

struct Copy {
  void* to;
  std::vector<std::byte> bytes;
};

struct Store {
  uint4* to;
  uint4 value;
  unsigned fenced_at = never;  ///< How many barriers the block had passed.
};

struct Thread {
  std::vector<Copy> uncommitted;
  std::deque<std::vector<Copy>> batches;
  std::vector<Store> stores;
  const unsigned* incremented = nullptr;
};

struct Memory {
  std::map<unsigned, Thread> threads;
  std::map<const unsigned*, unsigned> acquired_at;                     ///< By the running block, for each count.
  std::map<const uint4*, std::pair<const unsigned*, uint4>> released;  ///< With the count that says so.
  std::vector<Store> of_grid;
};

Memory memory;  // NOLINT(bugprone-throwing-static-initialization): a test may die for want of memory

Thread& running() { return memory.threads[threadIdx.x]; }

bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

}  // namespace

void end_block() {
  for (const auto& [number, thread] : memory.threads) {
    bool landed = thread.uncommitted.empty();
    for (const std::vector<Copy>& batch : thread.batches) landed = landed && batch.empty();
    require(landed, "a block must wait for its asynchronous copies before it ends");
  }
  memory.threads.clear();
  memory.acquired_at.clear();
}

void end_grid() {
  for (const Store& store : memory.of_grid) *store.to = store.value;
  memory.of_grid.clear();
  memory.released.clear();
}

}  // namespace emulator

using emulator::memory;
using emulator::running;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names

void __pipeline_memcpy_async(void* to_shared, const void* from_global, std::size_t bytes) {
  emulator::require(bytes == 4 || bytes == 8 || bytes == 16, "an asynchronous copy is of 4, 8 or 16 bytes");
  emulator::require(emulator::is_aligned(to_shared, bytes) && emulator::is_aligned(from_global, bytes),
                    "an asynchronous copy must be aligned to its size");
  emulator::require(emulator::is_shared(to_shared) && !emulator::is_shared(from_global),
                    "an asynchronous copy goes from global to shared memory");
  const auto* first = static_cast<const std::byte*>(from_global);
  running().uncommitted.push_back({to_shared, {first, first + bytes}});
  std::memset(to_shared, 0xFF, bytes);
}

void __pipeline_commit() { running().batches.push_back(std::exchange(running().uncommitted, {})); }

void __pipeline_wait_prior(std::size_t batches) {
  for (auto& waiting = running().batches; waiting.size() > batches; waiting.pop_front())
    for (const emulator::Copy& copy : waiting.front()) std::memcpy(copy.to, copy.bytes.data(), copy.bytes.size());
}

void __stcg(uint4* to, uint4 value) {
  std::memset(to, 0xFF, sizeof *to);  // So that what an earlier launch left cannot pass for it.
  running().stores.push_back({to, value});
  memory.of_grid.push_back({to, value});
}

uint4 __ldcg(const uint4* from) {
  const auto found = memory.released.find(from);
  if (found == memory.released.end()) return *from;
  const auto& [count, value] = found->second;
  const auto acquired = memory.acquired_at.find(count);
  return acquired != memory.acquired_at.end() && acquired->second < emulator::barriers_passed() ? value : *from;
}

void __threadfence() {
  emulator::Thread& thread = running();
  for (emulator::Store& store : thread.stores)
    if (store.fenced_at == emulator::never) store.fenced_at = emulator::barriers_passed();
  if (thread.incremented != nullptr) memory.acquired_at.try_emplace(thread.incremented, emulator::barriers_passed());
}

unsigned atomicInc(unsigned* count, unsigned most) {
  for (const auto& [number, thread] : memory.threads)
    for (const emulator::Store& store : thread.stores)
      if (store.fenced_at < emulator::barriers_passed()) memory.released[store.to] = {count, store.value};
  running().incremented = count;
  return std::exchange(*count, *count >= most ? 0 : *count + 1);
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
