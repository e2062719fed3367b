#pragma once

// Chooses the kernel for a geometry `K`. `S` is the engine's Settings.

#include <constshape/backends/cuda/kernels/attention.hpp>
#include <constshape/backends/cuda/kernels/depthwise.hpp>
#include <constshape/backends/cuda/kernels/fft.hpp>
#include <constshape/backends/cuda/kernels/gemm.hpp>
#include <constshape/backends/cuda/kernels/matrix_vector.hpp>
#include <constshape/backends/cuda/kernels/mma_gemm.hpp>
#include <constshape/backends/cuda/kernels/patches.hpp>
#include <constshape/backends/cuda/kernels/points.hpp>
#include <constshape/backends/cuda/kernels/product_matrices.hpp>
#include <constshape/backends/cuda/kernels/register_core.hpp>
#include <constshape/backends/cuda/kernels/rows.hpp>
#include <constshape/backends/cuda/kernels/small_pools.hpp>
#include <constshape/backends/cuda/kernels/teams.hpp>
#include <constshape/backends/cuda/kernels/tensor_core.hpp>
#include <constshape/backends/cuda/kernels/thread_tiles.hpp>
#include <constshape/backends/cuda/kernels/user_layer.hpp>
#include <constshape/backends/cuda/kernels/warp_gemm.hpp>
#include <constshape/backends/cuda/kernels/whole_network.hpp>
#include <constshape/backends/cuda/mma_tiling.hpp>
#include <constshape/backends/cuda/target.hpp>
#include <constshape/backends/cuda/tiling.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

/// Without tensor cores Fp16 is an error, which no other should follow.
template <class K, class S>
inline constexpr bool multiplies_fp16 = S::target.fp16 && S::target.architecture >= 700 && !in_int8<K>;

template <class K, class S>
inline constexpr bool takes_mma = S::target.has_mma() && (S::target.fp16 || in_int8<K>);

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

template <class K, class S>
constexpr auto choose_tiled() {
  constexpr bool half = multiplies_fp16<K, S>;
  constexpr Workload work = Matrices<K>::workload;
  constexpr Tiling t = choose_tiling(work, S::target, half, S::listed(key_of(work, half, false)));
  return tiled_kernel<K, half, t.rows, t.columns, t.splits, t.by_warps != 0>();
}

/// A matrix-vector product reads float weights, which in fp16 would be twice the bytes.
template <class K, class S>
constexpr auto choose_convolution() {
  constexpr Conv g = Matrices<K>::Ordinary::value();
  if constexpr (has_narrow_groups(g)) {
    return ThreadTiles<K, 1>{};
  } else if constexpr (suits_matrix_vector(g) && (in_int8<K> || !takes_mma<K, S>)) {
    return MatrixVector<K, vector_warps, matrix_vector_splits(g, S::target.multiprocessors)>{};
  } else if constexpr (takes_mma<K, S>) {
    constexpr Workload work = mma_workload<K>;
    constexpr MmaTiling t = choose_mma_tiling(work, S::target, S::listed(key_of(work, !in_int8<K>, true)));
    return MmaGemm<K, t.rows, t.columns, t.down, t.across, t.slices, t.splits, t.stages, t.pipelined>{};
  } else {
    return choose_tiled<K, S>();
  }
}

/// A kernel with no barrier, whose tiles keep a block of `Threads` busy when that makes `Columns` of each row.
template <class K, class S, int Threads, int Columns>
constexpr auto choose_convolution_within() {
  using M = Matrices<K>;
  if constexpr (takes_mma<K, S> && !has_narrow_groups(M::Ordinary::value())) {
    constexpr int octets = divide_up(M::rows, mma_pixels) * divide_up(Columns, mma_panel);
    constexpr MmaTiling t{octets > Threads / warp_size ? 2 * mma_pixels : mma_pixels, mma_panel};
    return MmaGemm<K, t.rows, t.columns, 1, 1, 1, 1, t.most_stages(mma_workload<K>, S::target, 100), 0>{};
  } else {
    return ThreadTiles<K, smaller(4, divide_up(M::rows * divide_up(Columns, 4), Threads))>{};
  }
}

template <class K, class S>
constexpr auto choose_attention() {
  constexpr AttentionTiling tiling = choose_attention_tiling(K::value(), S::target.multiprocessors);
  if constexpr (tiling.queries > 0)
    return TiledAttention<K, tiling.queries, tiling.keys>{};
  else
    return Points<K>{};
}

template <class K, int Multiprocessors, bool Within>
constexpr auto choose_teams() {
  constexpr int size = team_size(K::value(), Multiprocessors);
  return RowTeams<K, (Within ? smaller(size, warp_size / team_spread(K::value())) : size)>{};
}

template <class G>
inline constexpr bool has_formula = !requires { requires !G::has_formula; };

/// If `Within`, it is to be a step of a WholeNetwork.
template <class K, class S, bool Within = false>
constexpr auto choose_kernel() {
  using G = typename K::Geometry;
  static_assert(has_formula<G>,
                "constshape: a layer of your own has no element(), and its run() is for the host. Give it an "
                "element() that is marked CONSTSHAPE_HOST_DEVICE.");
  [[maybe_unused]] constexpr int multiprocessors = Within ? 1 : S::target.multiprocessors;
  if constexpr (!has_formula<G>) {
    return NoKernel{};
  } else if constexpr (std::is_base_of_v<FftGeometry, G>) {
    return BlockFft<K>{};
  } else if constexpr (Teamwork<G>) {
    return Teams<K>{};
  } else if constexpr (suits_strips(K::value())) {
    return DepthwiseStrips<K, strip_length(by_channel(K::value()), multiprocessors)>{};
  } else if constexpr (is_matrix_product(K::value())) {
    using M = Matrices<K>;
    if constexpr (!Within)
      return choose_convolution<K, S>();
    else if constexpr (suits_matrix_vector(M::Ordinary::value()) && (in_int8<K> || !takes_mma<K, S>))
      return MatrixVector<K, 1, 1>{};
    else
      return choose_convolution_within<K, S, network_threads, M::groups * M::columns>();
  } else if constexpr (OfTwoTensors<K>) {
    if constexpr (suits_tiles(K::value()))
      return choose_tiled<K, S>();
    else
      return choose_teams<K, multiprocessors, Within>();
  } else if constexpr (std::is_same_v<G, Attention>) {
    return choose_attention<K, S>();
  } else if constexpr (is_small_pool(K::value())) {
    return SmallPool<K>{};
  } else if constexpr (is_global_mean(K::value())) {
    return choose_teams<typename Precisions<K>::template For<AsMean<K>>, multiprocessors, Within>();
  } else if constexpr (std::is_base_of_v<Rows, G>) {
    return choose_teams<K, multiprocessors, Within>();
  } else if constexpr (requires { G::runs_whole; }) {
    return UserElements<K>{};
  } else {
    return Points<K>{};
  }
}

/// For a convolution and the depthwise one after it.
template <class First, class Second, class S>
constexpr auto choose_patches() {
  constexpr PatchTiling t = choose_patch_tiling(First::value(), Second::value(), S::target);
  using Grid = PatchGrid<Second, t.height, t.width>;
  using Convolution = decltype(choose_convolution_within<IntoPatch<First, Grid>, S, patch_threads, patch_channels>());
  return Patches<Convolution, Second, Grid>{};
}

}  // namespace constshape::cuda::detail
