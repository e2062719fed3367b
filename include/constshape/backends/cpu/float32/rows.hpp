#pragma once

// Softmax and layer norm along rows that are contiguous. Vectors run along the row, and not across rows.

#include <constshape/backends/cpu/sweep.hpp>
#include <constshape/primitives/rows.hpp>

#include <concepts>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <class G>
  requires std::same_as<G, Softmax> || std::same_as<G, LayerNorm>
constexpr bool has_contiguous_rows(const G& g) {
  return lanes > 1 && volume(g.row.space) == g.row.space[inner] && g.row.a[inner] == 1 && g.row.out[inner] == 1;
}

template <int Used, class V>
CONSTSHAPE_DETAIL_INLINE V first_lanes(V x, float otherwise) {
  CONSTSHAPE_DETAIL_UNROLL
  for (int i = Used; i < lanes; ++i) x[i] = otherwise;
  return x;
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
      const Vector powers = decay(read<Used>(input + first, largest) - largest);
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

  template <Arithmetic A, class V>
  CONSTSHAPE_DETAIL_INLINE static float across_lanes(V x) {
    float result = x[0];
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = 1; i < lanes; ++i) result = combined<A, float>(result, x[i]);
    return result;
  }
};

template <class K>
class LayerNormKernel : public Kernel {
  static constexpr LayerNorm g = K::value();
  static constexpr int length = g.row.space[inner];
  /// A row's sums wait for each other, so short rows take turns.
  static constexpr int together = length <= 1024 ? 4 : 1;

 public:
  static constexpr const char* name = "layer norm";
  static constexpr int tasks = divide_up(volume(g.space), together);

  static void run(const Operands& io, const Share& share) {
    in_pieces<volume(g.space), together>(share.tasks,
                                         [&]<int Rows>(int first, Count<Rows>) { run_rows<Rows>(io, first); });
  }

 private:
  template <int Rows>
  static void run_rows(const Operands io,
                       int first) {  // NOLINT(performance-unnecessary-value-param): no store changes a copy
    const float* inputs[Rows];
    float* outputs[Rows];
    for (int r = 0; r < Rows; ++r) {
      inputs[r] = io.in() + dot(point_at(g.space, first + r), g.a);
      outputs[r] = io.out() + dot(point_at(g.space, first + r), g.out);
    }
    float means[Rows]{};
    if constexpr (g.centred != 0)
      average(inputs, means, [](Vector x, int /*r*/) CONSTSHAPE_DETAIL_INLINE_LAMBDA { return x; });
    float scales[Rows];
    average(inputs, scales,
            [&](Vector x, int r) CONSTSHAPE_DETAIL_INLINE_LAMBDA { return (x - means[r]) * (x - means[r]); });
    for (float& scale : scales) scale = 1.0F / square_root(scale + g.epsilon);
    in_pieces<length, lanes>([&]<int Used>(int i, Count<Used>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      constexpr int stride = g.row.b[inner];
      const Vector weight = g.scaled != 0 ? load<Vector, stride, Used>(io.weights + i * stride) : splat<Vector>(1);
      const Vector bias = g.biased != 0 ? load<Vector, stride, Used>(io.biases + i * stride) : Vector{};
      CONSTSHAPE_DETAIL_UNROLL
      for (int r = 0; r < Rows; ++r)
        store<1, Vector, Used>(outputs[r] + i,
                               (load<Vector, 1, Used>(inputs[r] + i) - means[r]) * scales[r] * weight + bias);
    });
  }

  template <int Rows, class Term>
  CONSTSHAPE_DETAIL_INLINE static void average(const float* const (&inputs)[Rows], float (&means)[Rows],
                                               const Term& term) {
    LongSum<Vector, length / lanes + 1> sums[Rows];
    in_pieces<length, lanes>([&]<int Used>(int i, Count<Used>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      CONSTSHAPE_DETAIL_UNROLL
      for (int r = 0; r < Rows; ++r) sums[r].add(first_lanes<Used>(term(load<Vector, 1, Used>(inputs[r] + i), r), 0));
    });
    CONSTSHAPE_DETAIL_UNROLL
    for (int r = 0; r < Rows; ++r) means[r] = sum_of_lanes(sums[r].total()) / static_cast<float>(length);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
