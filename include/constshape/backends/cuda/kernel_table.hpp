#pragma once

// Chooses the kernel for each step of a plan.

#include <constshape/backends/common/kernels.hpp>
#include <constshape/backends/cuda/kernels/attention.hpp>
#include <constshape/backends/cuda/kernels/depthwise.hpp>
#include <constshape/backends/cuda/kernels/gemm.hpp>
#include <constshape/backends/cuda/kernels/matrix_vector.hpp>
#include <constshape/backends/cuda/kernels/mma_gemm.hpp>
#include <constshape/backends/cuda/kernels/narrow_groups.hpp>
#include <constshape/backends/cuda/kernels/points.hpp>
#include <constshape/backends/cuda/kernels/product_matrices.hpp>
#include <constshape/backends/cuda/kernels/register_core.hpp>
#include <constshape/backends/cuda/kernels/rows.hpp>
#include <constshape/backends/cuda/kernels/small_pools.hpp>
#include <constshape/backends/cuda/kernels/tensor_core.hpp>
#include <constshape/backends/cuda/kernels/user_layer.hpp>
#include <constshape/backends/cuda/kernels/warp_gemm.hpp>
#include <constshape/backends/cuda/mma_tiling.hpp>
#include <constshape/backends/cuda/options.hpp>
#include <constshape/backends/cuda/phases.hpp>
#include <constshape/backends/cuda/tiling.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace constshape::cuda::detail {

template <class K, bool Half, int Rows, int Columns, int Splits, bool ByWarps>
constexpr auto tiled_kernel() {
  constexpr int threads = ByWarps ? warp_size : gemm_threads;
  using Core = std::conditional_t<Half, TensorCore<Rows, Columns, threads>,
                                  RegisterCore<typename Matrices<K>::Number, Rows, Columns, threads>>;
  if constexpr (ByWarps)
    return WarpGemm<K, Core, Splits>{};
  else
    return Gemm<K, Core, Splits>{};
}

template <class K, int Multiprocessors, bool Half>
constexpr auto choose_tiled() {
  constexpr Tiling tiling = choose_tiling(Matrices<K>::workload, {Multiprocessors, Half});
  return tiled_kernel<K, Half, tiling.rows, tiling.columns, tiling.splits, tiling.by_warps>();
}

template <class K, int Multiprocessors, bool Half>
constexpr auto choose_product() {
  if constexpr (suits_tiles(K::value()))
    return choose_tiled<K, Multiprocessors, Half>();
  else
    return RowTeams<K, Multiprocessors>{};
}

template <class K, int Multiprocessors, bool Half, bool Mma>
constexpr auto choose_convolution() {
  constexpr Conv g = Matrices<K>::Ordinary::value();
  if constexpr (suits_narrow_groups(g)) {
    return NarrowGroups<K>{};
  } else if constexpr (suits_matrix_vector(g)) {
    return MatrixVector<K, matrix_vector_splits(g, Multiprocessors)>{};
  } else if constexpr (Mma && (Half || in_int8<K>)) {
    constexpr MmaTiling t = choose_mma_tiling(Matrices<K>::workload, Multiprocessors);
    return MmaGemm<K, t.rows, t.columns, t.down, t.across, t.slices, t.splits>{};
  } else {
    return choose_tiled<K, Multiprocessors, Half>();
  }
}

template <class K, int Multiprocessors>
constexpr auto choose_attention() {
  constexpr AttentionTiling tiling = choose_attention_tiling(K::value(), Multiprocessors);
  if constexpr (tiling.queries > 0)
    return TiledAttention<K, tiling.queries, tiling.keys>{};
  else
    return Points<K>{};
}

template <class G>
constexpr bool is_matrix_product([[maybe_unused]] const G& g) {
  if constexpr (is_transposed<G>)
    return has_phases(as_transposed(g));
  else if constexpr (std::is_base_of_v<Conv, G>)
    return !loops_over_channels(g);
  else
    return false;
}

template <class G>
inline constexpr bool has_formula = !requires { requires !G::has_formula; };

template <class K, int Multiprocessors, bool Half, bool Mma>
constexpr auto choose_kernel() {
  using G = typename K::Geometry;
  static_assert(has_formula<G>,
                "constshape: a layer of your own has no element(), and its run() is for the host. Give it an "
                "element() that is marked CONSTSHAPE_HOST_DEVICE.");
  if constexpr (!has_formula<G>)
    return NoKernel{};
  else if constexpr (suits_strips(K::value()))
    return DepthwiseStrips<K, strip_length(by_channel(K::value()), Multiprocessors)>{};
  else if constexpr (is_matrix_product(K::value()))
    return choose_convolution<K, Multiprocessors, Half && !in_int8<K>, Mma>();
  else if constexpr (OfTwoTensors<K>)
    return choose_product<K, Multiprocessors, Half>();
  else if constexpr (std::is_same_v<G, Attention>)
    return choose_attention<K, Multiprocessors>();
  else if constexpr (is_small_pool(K::value()))
    return SmallPool<K>{};
  else if constexpr (is_global_mean(K::value()))
    return RowTeams<typename Fix<AsMean<K>>::Type, Multiprocessors>{};
  else if constexpr (std::is_base_of_v<Rows, G>)
    return RowTeams<K, Multiprocessors>{};
  else if constexpr (requires { G::runs_whole; })
    return UserElements<K>{};
  else
    return Points<K>{};
}

template <class Kernel>
KernelEntry entry_of() {
  KernelEntry entry{{launch_of<Kernel>()}};
  if constexpr (requires { Kernel::packer; }) entry.pack = Kernel::packer();
  entry.in_fp16 = requires { requires Kernel::in_fp16; };
  if constexpr (requires { requires Kernel::Sums::split; }) {
    entry.launches[1] = launch_of<typename Kernel::Sums>();
    entry.scratch_bytes = Kernel::Sums::scratch_bytes;
  }
  return entry;
}

/// The geometry is deduced afresh, because nvcc repeats a kernel's type, as it was first spelt, in a file of its own.
/// A spelling that names the network may not compile there.
template <int Multiprocessors, bool Half, bool Mma, class G, int... Values>
KernelEntry entry_for(Fixed<G, Values...> /*geometry*/) {
  return entry_of<decltype(choose_kernel<Fixed<G, Values...>, Multiprocessors, Half, Mma>())>();
}

template <class D, class... Extras, int... Step>
const KernelEntry* kernel_table(std::integer_sequence<int, Step...> /*steps*/) {
  [[maybe_unused]] constexpr Target target = target_of<Extras...>();
  static_assert(has_tensor_cores || !target.fp16,
                "constshape: Fp16 needs tensor cores, and this build is also for a GPU that has none. Give nvcc an "
                "-arch of sm_70 or later, or set CMAKE_CUDA_ARCHITECTURES.");
  [[maybe_unused]] constexpr bool half = target.fp16 && has_tensor_cores;
  [[maybe_unused]] constexpr bool mma = target.mma && all_have_mma;
  static const KernelEntry table[] = {entry_for<target.multiprocessors, half, mma>(KernelAt<D, Step, Extras...>{})...,
                                      {}};
  return table;
}

template <class D, class... Extras>
const KernelEntry* kernel_table() {
  return kernel_table<D, Extras...>(std::make_integer_sequence<int, plan_of<D>.step_count>{});
}

}  // namespace constshape::cuda::detail
