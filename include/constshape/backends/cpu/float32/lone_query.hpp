#pragma once

// Attention for one query, as a decoder has. Its vectors run along the features, and along its one row of scores.

#include <constshape/backends/cpu/float32/register_tile.hpp>
#include <constshape/primitives/attention.hpp>

#include <cstddef>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <class K>
class LoneQuery {
  static constexpr Attention g = K::value();
  using Key = FilterBlock<g.key_width>;

 public:
  struct Scratch {
    alignas(Vector) float scores[in_whole_vectors(g.keys)];
  };

  static void run(const Operands& io, const Point& at, Scratch& s) {
    const int keys = g.keys_seen_by(at[Attention::query]);
    const float largest = score(io, at, keys, s.scores);
    for (int key = keys; key < in_whole_vectors(keys); ++key) s.scores[key] = minus_infinity;
    LongSum<Vector, g.keys / lanes + 1> total;
    for (int key = 0; key < keys; key += lanes) {
      const Vector weights = decay(load<Vector>(s.scores + key) - largest);
      store<1>(s.scores + key, weights);
      total.add(weights);
    }
    const float factor = Attention::normaliser<ForTarget<K>>(sum_of_lanes(total.total()));
    in_pieces<g.value_width, 4 * lanes>([&]<int Features>(int first, Count<Features>) {
      add_values<Features>(io.in(2) + (g.v.start(g.shared(at)) + first * g.v.feature), s.scores, keys, factor,
                           io.out() + (g.out.start(at) + first * g.out.feature));
    });
  }

 private:
  /// Returns the largest.
  static float score(const Operands& io, const Point& at, int keys, float* scores) {
    Vector query[Key::vectors];
    for (int v = 0; v < Key::vectors; ++v)
      query[v] = Key::template read<g.q.feature>(io.in(0) + g.q.start(at), v) * g.scale;
    const float* offered = io.in(1) + g.k.start(g.shared(at));
    float largest = Attention::lowest_score;
    for (int key = 0; key < keys; ++key) {
      Vector sum{};
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < Key::vectors; ++v)
        sum += query[v] * Key::template read<g.k.feature>(offered + key * g.k.key, v);
      scores[key] = Attention::masked<ForTarget<K>>(sum_of_lanes(sum), io, g.mask.start(at) + key * g.mask.key);
      largest = greater_of(scores[key], largest);
    }
    return largest;
  }

  template <int Features>
  static void add_values(const float* values, const float* weights, int keys, float factor, float* out) {
    using Block = FilterBlock<Features>;
    RegisterTile<1, Features> total{};
    for (int first = 0; first < keys; first += part_terms) {
      RegisterTile<1, Features> part{};
      for (std::ptrdiff_t key = first; key < keys && key < first + part_terms; ++key)
        part.for_each([&](Vector& sum, int /*query*/, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          sum += weights[key] * Block::template read<g.v.feature>(values + key * g.v.key, v);
        });
      total += part;
    }
    total.for_each([&](Vector& sum, int /*query*/, int v)
                       CONSTSHAPE_DETAIL_INLINE_LAMBDA { Block::template write<g.out.feature>(out, v, sum * factor); });
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
