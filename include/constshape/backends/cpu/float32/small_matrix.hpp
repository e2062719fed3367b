#pragma once

// A dense layer on one row, so small that its time is the latency of its sums. It takes vectors no wider than its
// filters, and adds its terms in several chains.

#include <constshape/backends/cpu/float32/lone_pixel.hpp>
#include <constshape/backends/cpu/float32/packed_matrix.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

constexpr bool is_small_matrix(const Conv& g) {
  const int terms = LonePixel(g).terms;
  return terms > 0 && std::int64_t{terms} * divide_up(g.space[inner], lanes) <= 64;
}

template <class K>
class SmallMatrixKernel : public Kernel {
  static constexpr Conv g = K::value();
  static constexpr LonePixel pixel{g};
  static constexpr int filters = g.space[inner];
  static constexpr int width = lanes_for(filters);
  using Matrix = PackedMatrix<width, pixel.terms, divide_up(filters, width), 1>;
  using V = typename Matrix::V;

 public:
  static constexpr const char* name = "small matrix";
  static constexpr int tasks = 1;
  static constexpr std::int64_t packed_bytes = Matrix::floats * 4;

  static void pack(const Operands& io, std::byte* to) {
    Matrix::pack(reinterpret_cast<float*>(to), [&](std::ptrdiff_t term, int filter) {
      return filter < filters ? io.weights[(pixel.first_term + term) * filters + filter] : 0;
    });
  }

  static void run(const Operands& operands, const Share& share) {
    constexpr int last = (filters - 1) / width;
    constexpr int rest = filters - last * width;
    const Operands io = operands;
    const auto read = [&]<int Stride>(const float* from, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      from += std::ptrdiff_t{v} * width * Stride;
      return v == last ? load<V, Stride, rest>(from) : load<V, Stride>(from);
    };
    Matrix::template multiply<1, 0, pixel.stride>(
        reinterpret_cast<const float*>(share.packed), io.in() + pixel.first_input,
        [&](int /*row*/, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          V sum = read.template operator()<1>(io.biases, v);
          if constexpr (g.residual != 0) sum += read.template operator()<g.b[inner]>(io.in(1), v);
          return sum;
        },
        [&](int /*row*/, int v, V sum) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          float* const to = io.out() + std::ptrdiff_t{v} * width * g.out[inner];
          sum = activated<g.activation.kind>(sum, g.activation.alpha, g.activation.beta);
          if (v == last)
            store<g.out[inner], V, rest>(to, sum);
          else
            store<g.out[inner]>(to, sum);
        });
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
