#pragma once

// softmax(scale * queries x keys + mask) x values, with no matrix of scores. Keys are taken a tile at a time. A query
// keeps its largest score so far, and the sums of weights and of weighted values relative to that, which shrink when a
// larger score comes.

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/math.hpp>
#include <constshape/primitives/rows.hpp>

#include <cstdint>

namespace constshape::detail {

/// A point of its space is one query of one head. The first four loops are over the batch.
struct Attention {
  static constexpr int head = 4;
  static constexpr int query = 5;

  /// Where the largest score starts. It is finite, so a score of minus infinity has a weight of 0, and not NaN.
  static constexpr float lowest_score = -0x1.fffffep127F;

  /// Of one query.
  struct RunningSoftmax {
    float largest = lowest_score;
    float total = 0;  ///< If a team shares the keys, of this member's alone.

    /// Turns the scores of a tile into weights, and gives the factor by which the sums of earlier tiles shrink.
    template <class Team = Alone>
    CONSTSHAPE_DETAIL_FORMULA float weigh(float* scores, int count) {
      const float before = largest;
      for (int j = 0; j < count; ++j) largest = greater_of(scores[j], largest);
      largest = Team::template combine<Arithmetic::max>(largest);
      float added = 0;
      for (int j = 0; j < count; ++j) added += scores[j] = exponential(scores[j] - largest);
      const float shrink = exponential(before - largest);
      total = total * shrink + added;
      return shrink;
    }
  };

  /// The strides of a tensor. Those that it lacks are 0.
  struct Strides {
    Point space{};
    int key = 0;
    int feature = 0;
    int offset = 0;

    CONSTSHAPE_DETAIL_FORMULA constexpr int start(const Point& at) const { return offset + dot(at, space); }
  };

  enum class Mask : std::int32_t { none, boolean, additive };  // NOLINT(performance-enum-size): a whole word

  Point space;
  int keys = 1;
  int key_width = 1;  ///< These two are of one head.
  int value_width = 1;
  int group = 1;  ///< The heads that share one of keys and values.
  Strides q;
  Strides k;
  Strides v;
  Strides mask;
  Strides out;
  float scale = 1;
  int reach = 0;  ///< A query sees the keys up to this far after its own place.
  Mask mask_kind = Mask::none;
  float masked_score = 0;  ///< For a boolean mask.
  float absorbs = 0;       ///< An additive mask that is this low takes the score's place.
  int zeros_if_masked = 0;

  constexpr bool lanewise() const { return false; }

  CONSTSHAPE_DETAIL_FORMULA constexpr bool is_causal() const { return reach < keys - 1; }
  CONSTSHAPE_DETAIL_FORMULA constexpr int keys_seen_by(int position) const {
    return position + reach < keys ? position + reach + 1 : keys;
  }

  /// The point at which `k` and `v` are read.
  CONSTSHAPE_DETAIL_FORMULA constexpr Point shared(Point at) const {
    at[head] /= group;
    return at;
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static V with_added(V score, V term) {
    constexpr float low = K::value().absorbs;
    return term <= low ? term : score + term;
  }

  /// A scaled score after the mask, whose element lies at `place`.
  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static float masked(float score, [[maybe_unused]] const Operands& io,
                                                [[maybe_unused]] int place) {
    constexpr Attention g = K::value();
    if constexpr (g.mask_kind == Mask::boolean) score = io.in<bool>(3)[place] ? score : g.masked_score;
    if constexpr (g.mask_kind == Mask::additive) score = with_added<K>(score, io.in(3)[place]);
    return score;
  }

  /// What the weighted values are multiplied by in the end. The sum of weights is 0, or else at least 1.
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static V normaliser(V weights) {
    return 1.0F / (K::value().zeros_if_masked != 0 ? greater_of(splat<V>(1), weights) : weights);
  }

  /// The weighted values are summed in the output.
  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Attention g = K::value();
    constexpr int tile = 16;
    float* result = io.out() + g.out.start(at);
    RunningSoftmax softmax;
    for (int first = 0, end = g.keys_seen_by(at[query]); first < end; first += tile) {
      const int count = end - first < tile ? end - first : tile;
      float weights[tile];
      for (int j = 0; j < count; ++j) weights[j] = score<K>(at, io, first + j);
      const float shrink = softmax.weigh(weights, count);
      const float* values = io.in(2) + (g.v.start(g.shared(at)) + first * g.v.key);
      for (int f = 0; f < g.value_width; ++f) {
        float sum = 0;
        for (int j = 0; j < count; ++j) sum += weights[j] * values[j * g.v.key + f * g.v.feature];
        result[f * g.out.feature] = first == 0 ? sum : result[f * g.out.feature] * shrink + sum;
      }
    }
    const float factor = normaliser<K>(softmax.total);
    for (int f = 0; f < g.value_width; ++f) result[f * g.out.feature] *= factor;
  }

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static float score(const Point& at, const Operands& io, int key) {
    constexpr Attention g = K::value();
    const float* asked = io.in(0) + g.q.start(at);
    const float* offered = io.in(1) + (g.k.start(g.shared(at)) + key * g.k.key);
    float sum = 0;
    for (int f = 0; f < g.key_width; ++f) sum += asked[f * g.q.feature] * offered[f * g.k.feature];
    return masked<K>(sum * g.scale, io, g.mask.start(at) + key * g.mask.key);
  }
};

}  // namespace constshape::detail
