#pragma once

// Softmax along a row that is contiguous, as a classifier's is. Vectors run along the row, and not across rows.

#include <constshape/backends/cpu/sweep.hpp>
#include <constshape/primitives/rows.hpp>

#include <concepts>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <std::same_as<Softmax> G>
constexpr bool has_contiguous_rows(const G& g) {
  return lanes > 1 && volume(g.row.space) == g.row.space[inner] && g.row.a[inner] == 1 && g.row.out[inner] == 1;
}

template <class K>
class SoftmaxKernel : public Kernel {
  static constexpr Softmax g = K::value();
  static constexpr int length = g.row.space[inner];

 public:
  static constexpr const char* name = "softmax";
  static constexpr int tasks = volume(g.space);

  static void run(const Operands& io, const Share& share) {
    for (int row = share.tasks.first; row < share.tasks.end; ++row) {
      const Point at = point_at(g.space, row);
      run_row(io.in() + dot(at, g.a), io.out() + dot(at, g.out));
    }
  }

 private:
  static void run_row(const float* input, float* output) {
    const float largest = largest_of(input);
    LongSum<Vector, length / lanes + 1> sum;
    in_pieces<length, lanes>([&]<int Used>(int first, Count<Used>) {
      const Vector powers = exponential(read<Used>(input + first, largest) - largest);
      store<1, Vector, Used>(output + first, powers);
      sum.add(first_lanes<Used>(powers, 0));
    });
    const float scale = 1 / across_lanes<Arithmetic::add>(sum.total());
    in_pieces<length, lanes>([&]<int Used>(int first, Count<Used>) {
      store<1, Vector, Used>(output + first, load<Vector, 1, Used>(output + first) * scale);
    });
  }

  /// It passes over NaN, which then spoils the sum and so every result.
  static float largest_of(const float* input) {
    auto largest = splat<Vector>(input[0]);
    in_pieces<length, lanes>(
        [&]<int Used>(int first, Count<Used>) { largest = greater_of(read<Used>(input + first, input[0]), largest); });
    return across_lanes<Arithmetic::max>(largest);
  }

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE static Vector read(const float* from, float otherwise) {
    return first_lanes<Used>(load<Vector, 1, Used>(from), otherwise);
  }

  template <int Used, class V>
  CONSTSHAPE_DETAIL_INLINE static V first_lanes(V x, float otherwise) {
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = Used; i < lanes; ++i) x[i] = otherwise;
    return x;
  }

  template <Arithmetic A, class V>
  CONSTSHAPE_DETAIL_INLINE static float across_lanes(V x) {
    float result = x[0];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 1; i < lanes; ++i) result = combined<A, float>(result, x[i]);
    return result;
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
