#pragma once

// Attention for a few queries at a time, which share each key and value that is loaded. The weights of one tile of keys
// lie on the stack, and the weighted values are summed in the output.

#include <constshape/backends/micro/product.hpp>
#include <constshape/backends/micro/walk.hpp>
#include <constshape/primitives/attention.hpp>

namespace constshape::micro::detail {

template <class K, int Queries>
class QueryTile {
 public:
  CONSTSHAPE_DETAIL_INLINE QueryTile(const Point& first, const Call& io) : first_(first), io_(io) {}

  CONSTSHAPE_DETAIL_INLINE void attend() {
    for (int i = 0; i < Queries; ++i) for_each_result(i, [](float& result, int /*f*/) { result = 0; });
    for (key_ = 0; keys_for(Queries - 1) > 0; key_ += keys_in_tile) {
      score();
      for (int i = 0; i < Queries; ++i) shrinks_[i] = softmaxes_[i].weigh(weights_[i], keys_for(i));
      add_values();
    }
    for (int i = 0; i < Queries; ++i) {
      const float factor = Attention::normaliser<K>(softmaxes_[i].total);
      for_each_result(i, [&](float& result, int /*f*/) { result *= factor; });
    }
  }

 private:
  static constexpr Attention g = K::value();
  static constexpr int keys_in_tile = 16;

  CONSTSHAPE_DETAIL_INLINE Point query(int i) const {
    Point at = first_;
    at[Attention::query] += i;
    return at;
  }

  /// How many keys of this tile a query sees. The first query sees fewest.
  CONSTSHAPE_DETAIL_INLINE int keys_for(int i) const {
    const int left = (g.is_causal() ? g.keys_seen_by(query(i)[Attention::query]) : g.keys) - key_;
    return left < keys_in_tile ? left : keys_in_tile;
  }

  template <class Visit>
  CONSTSHAPE_DETAIL_INLINE void for_each_result(int i, const Visit& visit) const {
    float* results = io_.out() + g.out.start(query(i));
    for (int f = 0; f < g.value_width; ++f) visit(results[f * g.out.feature], f);
  }

  CONSTSHAPE_DETAIL_INLINE void score() {
    const float* queries = io_.in(0) + g.q.start(first_);
    int next = 0;
    for (; next + tile_side <= keys_for(0); next += tile_side) {
      const float* keys = io_.in(1) + (g.k.start(g.shared(first_)) + (key_ + next) * g.k.key);
      ProductTile<Queries, tile_side, g.key_width> tile;
      for (int f = 0; f < g.key_width; ++f)
        tile.add([&](int i)
                     CONSTSHAPE_DETAIL_FLAT { return queries[i * g.q.space[Attention::query] + f * g.q.feature]; },
                 [&](int j) CONSTSHAPE_DETAIL_FLAT { return keys[j * g.k.key + f * g.k.feature]; });
      tile.for_each([&](int i, int j, float sum) CONSTSHAPE_DETAIL_FLAT {
        weights_[i][next + j] =
            Attention::masked<K>(sum * g.scale, io_, g.mask.start(query(i)) + (key_ + next + j) * g.mask.key);
      });
    }
    for (int i = 0; i < Queries; ++i)
      for (int j = next; j < keys_for(i); ++j) weights_[i][j] = Attention::score<K>(query(i), io_, key_ + j);
  }

  CONSTSHAPE_DETAIL_INLINE void add_values() {
    const float* values = io_.in(2) + (g.v.start(g.shared(first_)) + key_ * g.v.key);
    float* results = io_.out() + g.out.start(first_);
    const int common = keys_for(0) > 0 ? keys_for(0) : 0;
    for_each_tile<g.value_width, tile_side>([&]<int Features>(int first, Count<Features>) CONSTSHAPE_DETAIL_FLAT {
      ProductTile<Queries, Features, keys_in_tile> tile;
      for (int j = 0; j < common; ++j)
        tile.add([&](int i) CONSTSHAPE_DETAIL_FLAT { return weights_[i][j]; },
                 [&](int f) CONSTSHAPE_DETAIL_FLAT { return values[j * g.v.key + (first + f) * g.v.feature]; });
      tile.for_each([&](int i, int f, float sum) CONSTSHAPE_DETAIL_FLAT {
        float& result = results[i * g.out.space[Attention::query] + (first + f) * g.out.feature];
        result = result * shrinks_[i] + sum;
      });
    });
    for (int i = 1; g.is_causal() && i < Queries; ++i)
      for (int j = common; j < keys_for(i); ++j)
        for_each_result(
            i, [&](float& result, int f) { result += weights_[i][j] * values[j * g.v.key + f * g.v.feature]; });
  }

  Point first_;
  const Call& io_;
  int key_ = 0;  ///< The first of the tile.
  Attention::RunningSoftmax softmaxes_[Queries];
  float shrinks_[Queries]{};
  float weights_[Queries][keys_in_tile]{};
};

template <class K>
CONSTSHAPE_DETAIL_INLINE void run_attention(const Call& io) {
  walk<K, false, Attention::query>([&](Point at) CONSTSHAPE_DETAIL_FLAT {
    for_each_tile<K::value().space[Attention::query], tile_side>([&]<int N>(int first, Count<N>)
                                                                     CONSTSHAPE_DETAIL_FLAT {
                                                                       at[Attention::query] = first;
                                                                       QueryTile<K, N>(at, io).attend();
                                                                     });
  });
}

}  // namespace constshape::micro::detail
