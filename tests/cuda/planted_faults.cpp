// Shows that the emulator can fail. A few small kernels are run sound, or with the fault that the argument names.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/runtime.hpp>

#include <cuda_pipeline_primitives.h>
#include <mma.h>
#include <emulator.hpp>

#include <cstddef>
#include <cstdio>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>

namespace {

namespace kernels = constshape::cuda::detail;

constexpr int threads = 64;
constexpr int blocks = 2;
constexpr int turns = 2;

std::string_view fault;

/// In each turn, a thread adds what its mirror image in the block has just written.
void add_mirror_images(float* out) {
  float* values = kernels::shared_memory<float[threads]>();
  const int thread = kernels::thread_index();
  float* const own = out + kernels::block_index() * threads + thread;
  if (fault == "write_before_inputs_are_ready") *own = 0;
  if (fault == "no_wait_for_inputs") return;
  kernels::await_inputs({});
  float sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    if (fault != "unwritten_shared" || kernels::block_index() == 0) values[thread] = static_cast<float>(thread * turn);
    if (fault != "no_barrier_before_reading") __syncthreads();
    sum += values[threads - thread - (fault == "shared_overrun" ? 0 : 1)];
    if (fault == "divergent_barrier" && thread >= threads / 2) continue;
    if (fault != "no_barrier_before_rewriting") __syncthreads();
  }
  if (fault == "divergent_shuffle" && thread % 2 == 0) sum = __shfl_xor_sync(kernels::whole_warp, sum, 1);
  own[fault == "global_overrun" ? 1 : 0] = sum;
}

/// The same through a ring of asynchronous copies, in more shared memory than a launch gets unasked.
void copy_mirror_images(const float* from, float* out) {
  struct Memory {
    alignas(16) float ring[turns][threads + 1];
    std::byte spare[48 << 10];
  };
  auto& ring = kernels::shared_memory<Memory>().ring;
  const int thread = kernels::thread_index();
  kernels::await_inputs({});
  for (auto& stage : ring) {
    if (fault == "copy_from_shared") from = ring[1];
    __pipeline_memcpy_async(stage + thread, from + thread, fault == "misaligned_copy" ? 8 : sizeof(float));
    if (fault != "no_commit") __pipeline_commit();
  }
  __pipeline_wait_prior(fault == "wait_for_too_few_copies" ? turns : turns - 1);
  if (fault != "no_barrier_after_copies") __syncthreads();
  out[kernels::block_index() * threads + thread] = ring[0][threads - 1 - thread];
  if (fault == "no_commit") __pipeline_commit();
  if (fault != "copy_left_running") __pipeline_wait_prior(0);
}

/// Each block leaves a part of the result, and the last to arrive adds them up.
void add_parts(uint4* parts, unsigned* arrivals, float* out) {
  const int thread = kernels::thread_index();
  kernels::await_inputs({});
  const unsigned mirrored = threads - 1 - threadIdx.x;
  __stcg(parts + kernels::block_index() * threads + thread, {(mirrored + blockIdx.x) / 2, 0, 0, 0});
  if (fault != "no_fence_before_arriving") __threadfence();
  if (fault != "no_barrier_before_arriving") __syncthreads();
  const bool last = thread == 0 && atomicInc(arrivals, blocks - 1) == blocks - 1;
  if (fault != "no_fence_after_arriving") __threadfence();
  if (__syncthreads_or(last ? 1 : 0) == 0) return;
  out[thread] = out[threads + thread] =
      static_cast<float>(__ldcg(parts + thread).x + __ldcg(parts + threads + thread).x);
}

/// Rows of 48 bytes, which the C++ guide allows but PTX does not.
void load_narrow_fragment() {
  kernels::await_inputs({});
  nvcuda::wmma::Left fragment;
  nvcuda::wmma::load_matrix_sync(fragment, kernels::shared_memory<__half[16 * 24]>(), 24);
}

/// How many results are wrong, in all orders of threads.
int run(const std::function<void(float*)>& kernel, std::size_t dynamic_shared_bytes = 0) {
  int wrong = 0;
  for (const emulator::Order order : emulator::orders) {
    kernels::DeviceMemory memory;
    emulator::require(kernels::allocate(memory, sizeof(float) * blocks * threads).ok(), "no memory");
    auto* out = static_cast<float*>(memory.get());
    emulator::order = order;
    emulator::launch(
        blocks, threads, [&] { kernel(out); }, {std::as_bytes(std::span(out, std::size_t{blocks} * threads))},
        dynamic_shared_bytes);
    for (int i = 0; i < blocks * threads; ++i) wrong += out[i] == static_cast<float>(threads - 1 - i % threads) ? 0 : 1;
  }
  return wrong;
}

}  // namespace

int main(int count, char** arguments) {
  fault = count > 1 ? arguments[1] : "";
  float numbers[threads + 1];
  std::iota(std::begin(numbers), std::end(numbers), 0.0F);
  uint4 parts[blocks * threads];
  unsigned arrivals = 0;

  int wrong = run(add_mirror_images);
  wrong += run([&](float* out) { copy_mirror_images(numbers, out); }, fault == "shared_not_asked_for" ? 0 : 64 << 10);
  wrong += run([&](float* out) { add_parts(parts, &arrivals, out); });
  if (fault == "narrow_fragment") run([](float* /*out*/) { load_narrow_fragment(); });
  std::puts(wrong == 0 ? "right in every order" : "wrong values");
}
