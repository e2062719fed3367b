#pragma once

// What all kernels stand on. A kernel is a type with constants `name`, `blocks` and `threads`, and
// `run(const Arguments&, int block)`. One that needs no barrier takes its thread's number modulo `threads`, so that it
// can also run within a larger block.

#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/product.hpp>

#include <cuda_runtime_api.h>

#include <climits>
#include <cstddef>
#include <type_traits>

#define CONSTSHAPE_DETAIL_DEVICE __device__ __forceinline__

// Register tiles must be unrolled on a GPU. An emulator is only slower to build for it.
#ifdef __CUDA_ARCH__
#define CONSTSHAPE_DETAIL_DEVICE_UNROLL _Pragma("unroll")
#define CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(turns) CONSTSHAPE_DETAIL_PRAGMA(unroll turns)
#else
#define CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(turns)
#define CONSTSHAPE_DETAIL_DEVICE_UNROLL
#endif

namespace constshape::cuda::detail {

// These hold on every GPU from sm_72 on.
inline constexpr unsigned whole_warp = 0xFFFFFFFF;
inline constexpr int max_threads = 1024;

constexpr std::size_t shared_bytes_of_build = Target{.architecture = oldest_architecture}.shared_bytes();

// Unsigned, so that dividing by a power of two is a shift.
CONSTSHAPE_DETAIL_DEVICE int thread_over(unsigned divisor) { return static_cast<int>(threadIdx.x / divisor); }
CONSTSHAPE_DETAIL_DEVICE int thread_modulo(unsigned divisor) { return static_cast<int>(threadIdx.x % divisor); }
CONSTSHAPE_DETAIL_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
CONSTSHAPE_DETAIL_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }

/// `sum` plus the dot product of the signed bytes of two words, modulo 2^32.
CONSTSHAPE_DETAIL_DEVICE int dot_of_bytes(int a, int b, int sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 610  // CUDA 12 builds for sm_52 unless it is told otherwise.
  auto total = static_cast<unsigned>(sum);
  for (int shift = 0; shift < 32; shift += 8)
    total += static_cast<unsigned>(static_cast<signed char>(a >> shift) * static_cast<signed char>(b >> shift));
  return static_cast<int>(total);
#else
  return __dp4a(a, b, sum);
#endif
}

/// On padding the sum may pass the range of an int.
CONSTSHAPE_DETAIL_DEVICE unsigned wrapped_dot(const Point& at, const Point& strides) {
  unsigned sum = 0;
  CONSTSHAPE_DETAIL_DEVICE_UNROLL
  for (int i = 0; i < loop_count; ++i) sum += static_cast<unsigned>(at[i]) * static_cast<unsigned>(strides[i]);
  return sum;
}

/// Unlike &&, it evaluates them all, and so puts no branch around a load.
template <class... Bool>
CONSTSHAPE_DETAIL_DEVICE bool all_of(Bool... conditions) {
  return (conditions & ...);
}

template <class... Bool>
CONSTSHAPE_DETAIL_DEVICE bool any_of(Bool... conditions) {
  return (conditions | ...);
}

template <class T>
inline constexpr unsigned dynamic_bytes = sizeof(T) > static_shared_bytes ? sizeof(T) : 0;

/// The block's shared memory, at first undefined. A kernel keeps all of it in one type, which must be its `Memory` if
/// it can pass the static limit.
template <class T>
CONSTSHAPE_DETAIL_DEVICE T& shared_memory() {
  static_assert(sizeof(T) <= shared_bytes_of_build, "constshape: a kernel needs more shared memory than a block has.");
#ifdef CONSTSHAPE_DETAIL_CUDA_EMULATOR
  return *static_cast<T*>(emulator::shared_memory(sizeof(T)));
#else
  if constexpr (dynamic_bytes<T> > 0) {
    extern __shared__ __align__(32) std::byte dynamic_storage[];
    return *reinterpret_cast<T*>(dynamic_storage);
  } else {
    __shared__ T storage;
    return storage;
  }
#endif
}

/// A step's entry in `Arguments::steps`. The compiler cannot tell that its pointers are not to shared memory.
CONSTSHAPE_DETAIL_DEVICE Operands load_step(const Operands& entry) {
  const Operands io = entry;
#ifdef __CUDA_ARCH__
  // A null pointer lies in none of the other spaces, so it counts as global too.
  const auto mark = [](const auto*... pointers) { (__builtin_assume(__isGlobal(pointers)), ...); };
  mark(io.weights, io.biases, io.int8_values, io.records.head, io.records.add, io.records.clip);
#endif
  return io;
}

/// How many blocks must fit on a multiprocessor, which sets the compiler's budget of registers. Left to choose, it
/// sometimes spills to fit one more. A kernel may state its own; this gives 128 registers to a thread.
template <class Kernel>
inline constexpr int resident_blocks = Kernel::threads < 128 ? 4 : 512 / Kernel::threads;

template <class Kernel>
  requires requires { Kernel::resident_blocks; }
inline constexpr int resident_blocks<Kernel> = Kernel::resident_blocks;

/// Until this call a kernel may read its weights, but must touch no tensor. See `Start`.
CONSTSHAPE_DETAIL_DEVICE void await_inputs([[maybe_unused]] const Arguments& arguments) {
#if defined(CONSTSHAPE_DETAIL_CUDA_EMULATOR) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900)
  cudaGridDependencySynchronize();
  if (arguments.next == Start::beside_last) cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// The base of a kernel that has work to do before its inputs are ready, and so calls `await_inputs` itself.
struct AwaitsInputs {};

template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads, resident_blocks<Kernel>) run_kernel(const Arguments arguments) {
  if constexpr (!std::is_base_of_v<AwaitsInputs, Kernel>) await_inputs(arguments);
  Kernel::run(arguments, block_index());
}

/// For a step that has nothing to do, or after its error.
struct NoKernel {
  static constexpr const char* name = "";
  static constexpr int blocks = 0;
};

template <class Kernel>
Launch launch_of() {
  static_assert(Kernel::threads <= max_threads, "constshape: a kernel needs more threads than a block has.");
  static_assert(Kernel::blocks <= INT_MAX, "constshape: a kernel needs more blocks than a grid has.");
  Launch launch{&run_kernel<Kernel>, static_cast<unsigned>(Kernel::blocks), Kernel::threads};
  if constexpr (requires { typename Kernel::Memory; })
    launch.dynamic_shared_bytes = dynamic_bytes<typename Kernel::Memory>;
  if constexpr (requires { Kernel::earliest_start; }) launch.start = Kernel::earliest_start;
  return launch;
}

/// The launch of a kernel whose threads do not cooperate, with one for each of `Count` items.
template <int Count>
struct ThreadForEach {
  static constexpr int threads = Count < 128 ? divide_up(Count, warp_size) * warp_size : 128;
  static constexpr int blocks = divide_up(Count, threads);

  CONSTSHAPE_DETAIL_DEVICE static int item(int block) { return block * threads + thread_modulo(threads); }
  CONSTSHAPE_DETAIL_DEVICE static bool is_spare(int block) { return Count % threads != 0 && item(block) >= Count; }
};

}  // namespace constshape::cuda::detail
