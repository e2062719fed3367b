#pragma once

// Chooses the kernel for a geometry. The rules look at the geometry and the instruction set, and at nothing else.

#include <constshape/backends/cpu/float32/attention.hpp>
#include <constshape/backends/cpu/float32/channelwise.hpp>
#include <constshape/backends/cpu/float32/conv.hpp>
#include <constshape/backends/cpu/float32/conv_transpose.hpp>
#include <constshape/backends/cpu/float32/fft.hpp>
#include <constshape/backends/cpu/float32/matrix_vector.hpp>
#include <constshape/backends/cpu/float32/paired.hpp>
#include <constshape/backends/cpu/float32/product.hpp>
#include <constshape/backends/cpu/float32/recurrence.hpp>
#include <constshape/backends/cpu/float32/rows.hpp>
#include <constshape/backends/cpu/float32/small_matrix.hpp>
#include <constshape/backends/cpu/float32/winograd.hpp>
#include <constshape/backends/cpu/int8/kernel.hpp>
#include <constshape/backends/cpu/sweep.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// What a kernel may ask for. Each allows all that those before it do.
enum class Packing : std::uint8_t {
  none,       ///< It reads the caller's weights as they are, and any scratch memory is on the stack.
  reordered,  ///< It may have scratch memory, and weights in an order of its own.
  winograd,   ///< It may transform them, and so make them larger.
};

inline constexpr std::int64_t max_stack_scratch = 96 * 1024;

template <class K, Packing L>
constexpr auto choose_convolution() {
  constexpr Conv g = K::value();
  constexpr int winograd_size = L == Packing::winograd ? best_winograd_size(g) : 0;
  if constexpr (L != Packing::none && is_small_matrix(g))
    return SmallMatrixKernel<K>{};
  else if constexpr (winograd_size > 0)
    return WinogradKernel<K, winograd_size>{};
  else if constexpr (L == Packing::winograd && suits_pairs(g))
    return PairedKernel<K>{};
  else if constexpr (L != Packing::none && is_matrix_vector(g))
    return MatrixVectorKernel<K>{};
  else
    return ConvKernel<K, L != Packing::none>{};
}

template <class K, Packing L>
constexpr auto choose_kernel() {
  using G = typename K::Geometry;
  if constexpr (std::is_same_v<G, Conv>)
    return choose_convolution<K, L>();
  else if constexpr (L != Packing::none && std::is_same_v<G, ConvTranspose>)
    return ConvTransposeKernel<K>{};
  else if constexpr (std::is_base_of_v<FftGeometry, G>)
    return FftKernel<K>{};
  else if constexpr (requires { requires suits_channelwise(K::value()); })
    return ChannelwiseKernel<K>{};
  else if constexpr (requires { requires has_contiguous_rows(K::value()); })
    return std::conditional_t<std::is_same_v<G, Softmax>, SoftmaxKernel<K>, LayerNormKernel<K>>{};
  else if constexpr (requires { requires suits_tiles(K::value()); })
    return ProductKernel<K>{};
  else if constexpr (std::is_same_v<G, Attention>)
    return std::conditional_t<(L != Packing::none || AttentionKernel<K, false>::scratch_bytes <= max_stack_scratch),
                              AttentionKernel<K, L != Packing::none>, FormulaKernel<K>>{};
  else if constexpr (L != Packing::none && !std::is_void_v<Int8Kernel<K>>)
    return Int8Kernel<K>{};
  else if constexpr (L != Packing::none && requires { requires suits_gate_vectors(K::value()); })
    return RecurrenceKernel<K>{};
  else if constexpr (Teamwork<G>)
    return SoloKernel<K>{};
  else if constexpr (requires { requires G::runs_whole; })
    return WholeKernel<K>{};
  else
    return FormulaKernel<K>{};
}

template <class K, Packing L>
using KernelFor = decltype(choose_kernel<K, L>());

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
