// Shows that the emulator can fail. One small kernel is run sound, or with the fault that the argument names.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/runtime.hpp>

#include <emulator.hpp>

#include <cstddef>
#include <cstdio>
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

}  // namespace

int main(int count, char** arguments) {
  fault = count > 1 ? arguments[1] : "";
  int wrong = 0;
  for (const emulator::Order order : emulator::orders) {
    kernels::DeviceMemory memory;
    if (!kernels::allocate(memory, sizeof(float) * blocks * threads)) return 1;
    auto* out = static_cast<float*>(memory.get());
    emulator::order = order;
    emulator::launch(blocks, threads, [&] { add_mirror_images(out); },
                     {std::as_bytes(std::span(out, std::size_t{blocks} * threads))});
    for (int i = 0; i < blocks * threads; ++i) wrong += out[i] == static_cast<float>(threads - 1 - i % threads) ? 0 : 1;
  }
  std::puts(wrong == 0 ? "right in every order" : "wrong values");
}
