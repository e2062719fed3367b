#pragma once

// Attention for a block of one head's queries, which lie along the lanes. So the softmax needs no sum across lanes, and
// the keys and the values are read one number at a time, as a register tile's pixels are.

#include <constshape/backends/cpu/float32/matrix_reader.hpp>
#include <constshape/backends/cpu/float32/tiling.hpp>
#include <constshape/primitives/attention.hpp>

#include <cstddef>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// Some keys, or their values.
template <int KeyStep, int FeatureStep>
struct KeyRows {
  static constexpr int key_step = KeyStep;
  static constexpr int feature_step = FeatureStep;

  const float* first;

  const float* at(std::ptrdiff_t key, std::ptrdiff_t feature) const {
    return first + (key * KeyStep + feature * FeatureStep);
  }
};

template <class K, int Queries>
class QueryBlock {
  static constexpr Attention g = K::value();
  static constexpr int pitch = in_whole_vectors(Queries);
  static constexpr int vectors = pitch / lanes;
  static constexpr int tile_rows = pixels_that_fit(vectors);

  /// One number for each query.
  using Row = Vector[vectors];

 public:
  /// `at` is the first query.
  void start(const Operands& io, const Point& at) {
    pack_matrix<g.key_width, Queries, g.q.feature, g.q.space[Attention::query]>(io.in(0) + g.q.start(at),
                                                                                floats(queries_), g.scale);
    for (int v = 0; v < vectors; ++v) {
      largest_[v] = splat<Vector>(Attention::lowest_score);
      total_[v] = Vector{};
    }
  }

  /// Keys come in order, from `first`. `room` is for their scores.
  template <int Keys, class KeysAt, class ValuesAt>
  void add_keys(const Operands& io, const Point& at, int first, KeysAt keys, ValuesAt values, Vector* room) {
    if (first >= g.keys_seen_by(at[Attention::query] + Queries - 1)) return;
    Row* scores = reinterpret_cast<Row*>(room);
    for_each_tile<Keys, tile_rows>([&]<int Rows>(int key, Count<Rows>) { score<Rows>(keys, key, scores); });
    if constexpr (g.mask_kind != Attention::Mask::none)
      apply_mask<Keys>(io, g.mask.start(at) + first * g.mask.key, scores);
    if constexpr (g.is_causal()) hide_future(Keys, g.keys_seen_by(at[Attention::query]) - first, scores);
    weigh<Keys>(scores);
    for_each_tile<g.value_width, tile_rows>(
        [&]<int Rows>(int feature, Count<Rows>) { add_values<Rows, Keys>(values, feature, scores, first > 0); });
  }

  /// A weight of 0 does not hide a NaN or an infinity that lies in some queries' future, so it returns false if that
  /// may have happened.
  bool finish(const Operands& io, const Point& at) {
    Vector probe{};
    for (int v = 0; v < vectors; ++v) {
      const Vector factor = Attention::normaliser<ForTarget<K>>(total_[v]);
      for (Row& row : results_) {
        if constexpr (g.is_causal()) probe += row[v];
        row[v] *= factor;
      }
    }
    if (g.is_causal() && is_nan(sum_of_lanes(probe))) return false;
    float* out = io.out() + g.out.start(at);
    read_matrix<Queries, g.value_width, 1, pitch>(
        floats(results_), [&]<int Used>(std::ptrdiff_t query, std::ptrdiff_t feature, Count<Used>, Vector x)
                              CONSTSHAPE_DETAIL_INLINE_LAMBDA {
                                store<g.out.feature, Vector, Used>(
                                    out + (query * g.out.space[Attention::query] + feature * g.out.feature), x);
                              });
    return true;
  }

 private:
  static float* floats(Row* rows) { return reinterpret_cast<float*>(rows); }

  template <int Rows, class From>
  CONSTSHAPE_DETAIL_NOINLINE void score(From keys, int first, Row* scores) {
    RegisterTile<Rows, pitch> tile{};
    tile.template add<Steps<From::key_step, From::feature_step, pitch>, g.key_width>(keys.at(first, 0),
                                                                                     floats(queries_));
    scores += first;
    tile.for_each([&](Vector& sum, int key, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { scores[key][v] = sum; });
  }

  template <int Keys>
  static void apply_mask(const Operands& io, int start, Row* scores) {
    constexpr bool adds = g.mask_kind == Attention::Mask::additive;
    read_matrix<Keys, Queries, g.mask.key, g.mask.space[Attention::query]>(
        io.in<std::conditional_t<adds, float, bool>>(3) + start,
        [&](std::ptrdiff_t key, std::ptrdiff_t query, int /*used*/, Vector mask) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          Vector& some = scores[key][query / lanes];
          some = adds ? Attention::with_added<ForTarget<K>>(some, mask)
                      : (mask > 0.0F ? some : splat<Vector>(g.masked_score));
        });
  }

  /// The block's first query sees the keys before `seen`, and each later one sees one more.
  static void hide_future(int keys, int seen, Row* scores) {
    for (int key = seen < 0 ? 0 : seen; key < keys; ++key)
      for (int query = 0; query <= key - seen && query < pitch; ++query) floats(scores + key)[query] = minus_infinity;
  }

  /// Turns scores into weights.
  template <int Keys>
  CONSTSHAPE_DETAIL_NOINLINE void weigh(Row* scores) {
    Vector largest[vectors];
    Vector added[vectors]{};
    CONSTSHAPE_DETAIL_UNROLL
    for (int v = 0; v < vectors; ++v) largest[v] = largest_[v];
    for (int key = 0; key < Keys; ++key) {
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < vectors; ++v) largest[v] = greater_of(scores[key][v], largest[v]);
    }
    // In short parts, since an error in the total is one in all of a query's results.
    for (int first = 0; first < Keys; first += 8) {
      Vector part[vectors]{};
      for (int key = first; key < first + 8 && key < Keys; ++key) {
        CONSTSHAPE_DETAIL_UNROLL
        for (int v = 0; v < vectors; ++v) part[v] += scores[key][v] = decay(scores[key][v] - largest[v]);
      }
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < vectors; ++v) added[v] += part[v];
    }
    CONSTSHAPE_DETAIL_UNROLL
    for (int v = 0; v < vectors; ++v) {
      shrink_[v] = decay(largest_[v] - largest[v]);
      total_[v] = total_[v] * shrink_[v] + added[v];
      largest_[v] = largest[v];
    }
  }

  template <int Rows, int Keys, class From>
  CONSTSHAPE_DETAIL_NOINLINE void add_values(From values, int first, Row* weights, bool follows) {
    RegisterTile<Rows, pitch> tile{};
    tile.template add<Steps<From::feature_step, From::key_step, pitch>, Keys>(values.at(0, first), floats(weights));
    Row* results = results_ + first;
    if (g.keys > Keys && follows)
      tile.for_each([&](Vector& sum, int f, int v)
                        CONSTSHAPE_DETAIL_INLINE_LAMBDA { sum += results[f][v] * shrink_[v]; });
    tile.for_each([&](Vector& sum, int f, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { results[f][v] = sum; });
  }

  Row queries_[g.key_width];
  Row results_[g.value_width];
  Row largest_;
  Row total_;
  Row shrink_;  ///< What the latest keys did to the earlier ones' weights.
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
