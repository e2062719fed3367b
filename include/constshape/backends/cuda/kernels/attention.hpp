#pragma once

// Attention in one launch. A block keeps a tile of one head's queries in shared memory, and takes the keys and values
// through it a tile at a time, with the running softmax of primitives/attention.hpp. While it works on one tile, the
// next is on its way from global memory.
//
// Eight threads share a few queries. Each has every eighth key for the scores, and every eighth quad of the result.

#include <constshape/backends/cuda/attention_tiling.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/backends/cuda/kernels/rows.hpp>
#include <constshape/primitives/attention.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

/// A thread's `i`th row of a tile, and its `j`th key or quad of that row.
CONSTSHAPE_DETAIL_DEVICE int team_row(int i) { return i * query_teams + thread_over(query_team); }
CONSTSHAPE_DETAIL_DEVICE int team_column(int j) { return j * query_team + thread_modulo(query_team); }

constexpr bool has_aligned_quads(const Attention::Strides& strides, int width) {
  return runs_in_quads({{1, 1, 1, 1, 1, width}}, {{0, 0, 0, 0, strides.key, strides.feature}}, strides.space,
                       strides.offset);
}

/// A thread's share of `Rows` rows of one head, which lie `Step` apart in global memory.
template <int Rows, int Step, int Width, int Stride, bool Aligned>
struct HeadRows {
  static constexpr int own_rows = Rows / query_teams;
  static constexpr int quads = divide_up(Width, 4);
  static constexpr int own_quads = divide_up(quads, query_team);

  CONSTSHAPE_DETAIL_DEVICE static bool has_quad(int j) { return quads % query_team == 0 || team_column(j) < quads; }

  template <class Visit>
  CONSTSHAPE_DETAIL_DEVICE static void for_each(const Visit& visit) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int n = 0; n < own_rows * own_quads; ++n) visit(n / own_quads, n % own_quads);
  }

  /// What lies past `count` rows, or past the width, is 0.
  CONSTSHAPE_DETAIL_DEVICE void fetch(const float* first, int count) {
    for_each([&](int i, int j) {
      held[i][j] = Quad{};
      for_each_feature(i, j, count, held[i][j], [&](auto& value, int place) { read(value, first + place); });
    });
  }

  CONSTSHAPE_DETAIL_DEVICE void write(float* first, int count) {
    for_each([&](int i, int j) {
      for_each_feature(i, j, count, held[i][j], [&](auto& value, int place) { store<1>(first + place, value); });
    });
  }

  template <int Pitch>
  CONSTSHAPE_DETAIL_DEVICE void put(Quad (&tile)[Rows][Pitch]) const {
    for_each([&](int i, int j) {
      if (has_quad(j)) tile[team_row(i)][team_column(j)] = held[i][j];
    });
  }

  Quad held[own_rows][own_quads]{};

 private:
  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static void read(V& value, const float* from) {
    value = load<V>(from);
  }

  /// Calls `visit(value, its place in global memory)` for a whole quad, or for those of its lanes that exist.
  template <class Visit>
  CONSTSHAPE_DETAIL_DEVICE static void for_each_feature(int i, int j, int count, Quad& quad, const Visit& visit) {
    const int feature = 4 * team_column(j);
    if constexpr (Aligned) {
      if (all_of(team_row(i) < count, has_quad(j))) visit(quad, team_row(i) * Step + feature);
    } else {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int lane = 0; lane < 4; ++lane)
        if (all_of(team_row(i) < count, feature + lane < Width))
          visit(quad[lane], team_row(i) * Step + (feature + lane) * Stride);
    }
  }
};

/// The numbers are those of an AttentionTiling.
template <class K, int Queries, int Keys>
class TiledAttention {
  static constexpr Attention geometry = K::value();
  static constexpr AttentionTiling tiling{Queries, Keys};
  static constexpr int queries = geometry.space[Attention::query];
  static constexpr int tiles = divide_up(queries, Queries);
  static constexpr bool causal = geometry.is_causal();

 public:
  static constexpr const char* name = "attention";
  static constexpr int threads = gemm_threads;
  static constexpr int resident_blocks = 2;
  static constexpr std::int64_t blocks = tiling.blocks(geometry);
  static constexpr Start earliest_start = Start::as_last_ends;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    constexpr Attention g = K::value();
    Point at = point_at({{g.space[0], g.space[1], g.space[2], g.space[3], g.space[Attention::head], tiles}}, block);
    // The last queries of a causal layer see most keys, so they start first.
    at[Attention::query] = (tiles - 1 - at[Attention::query]) * Queries;
    TiledAttention self;
    self.first_ = at;
    self.attend(arguments.io);
    self.finish(arguments.io);
  }

 private:
  using QueryRows = HeadRows<Queries, geometry.q.space[Attention::query], geometry.key_width, geometry.q.feature,
                             has_aligned_quads(geometry.q, geometry.key_width)>;
  using KeyRows = HeadRows<Keys, geometry.k.key, geometry.key_width, geometry.k.feature,
                           has_aligned_quads(geometry.k, geometry.key_width)>;
  using ValueRows = HeadRows<Keys, geometry.v.key, geometry.value_width, geometry.v.feature,
                             has_aligned_quads(geometry.v, geometry.value_width)>;
  using Results = HeadRows<Queries, geometry.out.space[Attention::query], geometry.value_width, geometry.out.feature,
                           has_aligned_quads(geometry.out, geometry.value_width)>;
  using Members = Team<query_team, 1>;
  static constexpr int own_queries = Queries / query_teams;
  static constexpr int own_keys = Keys / query_team;
  using Scores = float[own_queries][own_keys];

  struct Memory {
    Quad queries[Queries][AttentionTiling::query_pitch(geometry)];
    Quad keys_or_values[Keys][AttentionTiling::key_pitch(geometry)];
    Quad weights[Queries][tiling.weight_pitch()];
  };

  /// A row past the last query repeats it, so that reading its mask needs no check.
  CONSTSHAPE_DETAIL_DEVICE Point query_at(int row) const {
    Point at = first_;
    at[Attention::query] = at[Attention::query] + row < queries ? at[Attention::query] + row : queries - 1;
    return at;
  }

  CONSTSHAPE_DETAIL_DEVICE int keys_seen_by(int row) const {
    constexpr Attention g = K::value();
    return causal ? g.keys_seen_by(query_at(row)[Attention::query]) : g.keys;
  }

  CONSTSHAPE_DETAIL_DEVICE void attend(const Operands& io) {
    constexpr Attention g = K::value();
    auto& shared = shared_memory<Memory>();
    const float* keys = io.in(1) + g.k.start(g.shared(first_));
    const float* values = io.in(2) + g.v.start(g.shared(first_));
    const int end = keys_seen_by(Queries - 1);
    QueryRows own;
    KeyRows next_keys;
    ValueRows next_values;
    own.fetch(io.in(0) + g.q.start(first_), queries - first_[Attention::query]);
    next_keys.fetch(keys, end);
    own.put(shared.queries);
    for (int key = 0; key < end; key += Keys) {
      next_keys.put(shared.keys_or_values);
      __syncthreads();
      next_values.fetch(values + key * g.v.key, end - key);
      Scores scores{};
      multiply(shared, scores);
      weigh(io, key, scores, shared);
      __syncthreads();
      next_values.put(shared.keys_or_values);
      __syncthreads();
      if (key + Keys < end) next_keys.fetch(keys + (key + Keys) * g.k.key, end - key - Keys);
      add_values(key, shared);
      __syncthreads();
    }
  }

  CONSTSHAPE_DETAIL_DEVICE static void multiply(const Memory& shared, Scores& scores) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(4)
    for (int quad = 0; quad < KeyRows::quads; ++quad) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int n = 0; n < own_queries * own_keys; ++n) {
        const Quad query = shared.queries[team_row(n / own_keys)][quad];
        const Quad key = shared.keys_or_values[team_column(n % own_keys)][quad];
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (int lane = 0; lane < 4; ++lane) scores[n / own_keys][n % own_keys] += query[lane] * key[lane];
      }
    }
  }

  /// Turns a tile's scores into weights, and shrinks what earlier tiles gave to match.
  CONSTSHAPE_DETAIL_DEVICE void weigh(const Operands& io, int first_key, Scores& scores, Memory& shared) {
    constexpr Attention g = K::value();
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < own_queries; ++i) {
      const int mask = g.mask.start(query_at(team_row(i)));
      const int seen = keys_seen_by(team_row(i));
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int j = 0; j < own_keys; ++j) {
        const int key = first_key + team_column(j);
        const float score =
            Attention::masked<K>(scores[i][j] * g.scale, io, mask + (key < seen ? key : 0) * g.mask.key);
        scores[i][j] = key < seen ? score : minus_infinity;
      }
      scale(i, softmaxes_[i].template weigh<Members>(scores[i], own_keys));
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int j = 0; j < own_keys; ++j)
        shared.weights[team_row(i)][team_column(j) / 4][team_column(j) % 4] = scores[i][j];
    }
  }

  /// A tile is summed apart, which keeps a long sum accurate. A key that a causal layer hides is left out, since a
  /// weight of 0 would let a NaN through.
  CONSTSHAPE_DETAIL_DEVICE void add_values(int first_key, const Memory& shared) {
    Results part;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(2)
    for (int quad = 0; quad < Keys / 4; ++quad) {
      Results::for_each([&](int i, int j) {
        const Quad weights = shared.weights[team_row(i)][quad];
        CONSTSHAPE_DETAIL_DEVICE_UNROLL
        for (int lane = 0; lane < 4; ++lane) {
          const Quad value =
              shared.keys_or_values[4 * quad + lane][Results::has_quad(j) ? team_column(j) : j * query_team];
          if (!causal || first_key + 4 * quad + lane < keys_seen_by(team_row(i)))
            multiply_add(part.held[i][j], weights[lane], value);
        }
      });
    }
    Results::for_each([&](int i, int j) { sums_.held[i][j] += part.held[i][j]; });
  }

  CONSTSHAPE_DETAIL_DEVICE void finish(const Operands& io) {
    constexpr Attention g = K::value();
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < own_queries; ++i)
      scale(i, Attention::normaliser<K>(Members::combine<Arithmetic::add>(softmaxes_[i].total)));
    sums_.write(io.out() + g.out.start(first_), queries - first_[Attention::query]);
  }

  CONSTSHAPE_DETAIL_DEVICE void scale(int i, float factor) {
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (Quad& sum : sums_.held[i]) sum = sum * factor;
  }

  Point first_;
  Attention::RunningSoftmax softmaxes_[own_queries];
  Results sums_;
};

}  // namespace constshape::cuda::detail
