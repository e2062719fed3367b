#pragma once

// Attention for a block of one head's queries, which lie along the lanes. So the softmax needs no sum across lanes, and
// the keys and the values are read where they lie, one number at a time, as a register tile's pixels are.

#include <constshape/backends/cpu/float32/lone_query.hpp>
#include <constshape/backends/cpu/float32/matrix_reader.hpp>
#include <constshape/backends/cpu/float32/tiling.hpp>
#include <constshape/primitives/attention.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <class K, int Queries>
class QueryBlock {
  static constexpr Attention g = K::value();
  static constexpr int pitch = in_whole_vectors(Queries);
  static constexpr int vectors = pitch / lanes;
  static constexpr int tile_rows = pixels_that_fit(vectors);

  static constexpr int key_block = RowTiles(g.keys, 96).size;

 public:
  /// Each row is as wide as the block.
  struct Scratch {
    Vector queries[g.key_width][vectors];
    Vector scores[key_block][vectors];  ///< And then their weights.
    Vector results[g.value_width][vectors];
    Vector largest[vectors];
    Vector total[vectors];
    Vector shrink[vectors];  ///< What the latest keys did to the earlier ones' weights.
  };

  /// `at` is the first query. A weight of 0 does not hide a NaN or an infinity that lies in some queries' future, so it
  /// returns false if that may have happened.
  static bool run(const Operands& io, const Point& at, Scratch& s) {
    pack_matrix<g.key_width, Queries, g.q.feature, g.q.space[Attention::query]>(io.in(0) + g.q.start(at),
                                                                                floats(s.queries), g.scale);
    for (int v = 0; v < vectors; ++v) {
      s.largest[v] = splat<Vector>(Attention::lowest_score);
      s.total[v] = Vector{};
    }
    const Range seen{0, divide_up(g.keys_seen_by(at[Attention::query] + Queries - 1), key_block)};
    in_pieces<g.keys, key_block>(seen, [&]<int Keys>(int first, Count<Keys>) { add_keys<Keys>(io, at, first, s); });
    Vector probe{};
    for (int v = 0; v < vectors; ++v) {
      const Vector factor = Attention::normaliser<ForTarget<K>>(s.total[v]);
      for (auto& row : s.results) {
        if constexpr (g.is_causal()) probe += row[v];
        row[v] *= factor;
      }
    }
    if (g.is_causal() && is_nan(sum_of_lanes(probe))) return false;
    float* out = io.out() + g.out.start(at);
    read_matrix<Queries, g.value_width, 1, pitch>(
        floats(s.results), [&]<int Used>(std::ptrdiff_t query, std::ptrdiff_t feature, Count<Used>, Vector x)
                               CONSTSHAPE_DETAIL_INLINE_LAMBDA {
                                 store<g.out.feature, Vector, Used>(
                                     out + (query * g.out.space[Attention::query] + feature * g.out.feature), x);
                               });
    return true;
  }

 private:
  static float* floats(Vector (*rows)[vectors]) { return reinterpret_cast<float*>(rows); }

  template <int Keys>
  static void add_keys(const Operands& io, const Point& at, int first, Scratch& s) {
    const float* keys = io.in(1) + (g.k.start(g.shared(at)) + first * g.k.key);
    for_each_tile<Keys, tile_rows>(
        [&]<int Rows>(std::ptrdiff_t key, Count<Rows>) { score<Rows>(keys + key * g.k.key, s, s.scores + key); });
    if constexpr (g.mask_kind != Attention::Mask::none) apply_mask<Keys>(io, g.mask.start(at) + first * g.mask.key, s);
    if constexpr (g.is_causal()) hide_future(Keys, g.keys_seen_by(at[Attention::query]) - first, s);
    weigh<Keys>(s);
    const float* values = io.in(2) + (g.v.start(g.shared(at)) + first * g.v.key);
    for_each_tile<g.value_width, tile_rows>([&]<int Rows>(std::ptrdiff_t feature, Count<Rows>) {
      add_values<Rows, Keys>(values + feature * g.v.feature, s, s.results + feature, first > 0);
    });
  }

  template <int Rows>
  CONSTSHAPE_DETAIL_NOINLINE static void score(const float* keys, Scratch& s, Vector (*scores)[vectors]) {
    RegisterTile<Rows, pitch> tile{};
    tile.template add<Steps<g.k.key, g.k.feature, pitch>, g.key_width>(keys, floats(s.queries));
    tile.for_each([&](Vector& sum, int key, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { scores[key][v] = sum; });
  }

  template <int Keys>
  static void apply_mask(const Operands& io, int start, Scratch& s) {
    constexpr bool adds = g.mask_kind == Attention::Mask::additive;
    read_matrix<Keys, Queries, g.mask.key, g.mask.space[Attention::query]>(
        io.in<std::conditional_t<adds, float, bool>>(3) + start,
        [&](std::ptrdiff_t key, std::ptrdiff_t query, int /*used*/, Vector mask) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          Vector& scores = s.scores[key][query / lanes];
          scores = adds ? scores + mask : (mask > 0.0F ? scores : splat<Vector>(g.masked_score));
        });
  }

  /// The block's first query sees the keys before `seen`, and each later one sees one more.
  static void hide_future(int keys, int seen, Scratch& s) {
    for (int key = seen < 0 ? 0 : seen; key < keys; ++key)
      for (int query = 0; query <= key - seen && query < pitch; ++query)
        floats(s.scores + key)[query] = -std::numeric_limits<float>::infinity();
  }

  template <int Keys>
  CONSTSHAPE_DETAIL_NOINLINE static void weigh(Scratch& s) {
    Vector largest[vectors];
    Vector added[vectors]{};
    CONSTSHAPE_DETAIL_UNROLL
    for (int v = 0; v < vectors; ++v) largest[v] = s.largest[v];
    for (int key = 0; key < Keys; ++key) {
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < vectors; ++v) largest[v] = greater_of(s.scores[key][v], largest[v]);
    }
    // In short parts, since an error in the total is one in all of a query's results.
    for (int first = 0; first < Keys; first += 8) {
      Vector part[vectors]{};
      for (int key = first; key < first + 8 && key < Keys; ++key) {
        CONSTSHAPE_DETAIL_UNROLL
        for (int v = 0; v < vectors; ++v) part[v] += s.scores[key][v] = decay(s.scores[key][v] - largest[v]);
      }
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < vectors; ++v) added[v] += part[v];
    }
    CONSTSHAPE_DETAIL_UNROLL
    for (int v = 0; v < vectors; ++v) {
      s.shrink[v] = decay(s.largest[v] - largest[v]);
      s.total[v] = s.total[v] * s.shrink[v] + added[v];
      s.largest[v] = largest[v];
    }
  }

  template <int Rows, int Keys>
  CONSTSHAPE_DETAIL_NOINLINE static void add_values(const float* values, Scratch& s, Vector (*results)[vectors],
                                                    bool follows) {
    RegisterTile<Rows, pitch> tile{};
    tile.template add<Steps<g.v.feature, g.v.key, pitch>, Keys>(values, floats(s.scores));
    if (g.keys > key_block && follows)
      tile.for_each([&](Vector& sum, int f, int v)
                        CONSTSHAPE_DETAIL_INLINE_LAMBDA { sum += results[f][v] * s.shrink[v]; });
    tile.for_each([&](Vector& sum, int f, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { results[f][v] = sum; });
  }
};

/// For each head, its tasks are its blocks of queries, and then the last few if they would leave a vector mostly empty.
template <class K>
class AttentionKernel : public Kernel {
  static constexpr Attention g = K::value();
  static constexpr int queries = g.space[Attention::query];
  static constexpr int lone = queries % lanes <= lanes / 4 ? queries % lanes : 0;
  static constexpr int block = (registers >= 32 ? 4 : 2) * lanes;
  static constexpr int blocks = divide_up(queries - lone, block);
  static constexpr int heads = volume(g.space) / queries;

 public:
  static constexpr const char* name = "attention";
  static constexpr int tasks = heads * (blocks + lone);
  static constexpr std::int64_t scratch_bytes =
      larger(sizeof(typename QueryBlock<K, block>::Scratch), sizeof(typename LoneQuery<K>::Scratch));

  static void run(const Operands& io, const Share& share) {
    for_each_outer<heads, blocks + lone>(share.tasks, [&](int head, Range wanted) {
      const Point start = point_at(g.space, head * queries);
      if (wanted.first < blocks)
        in_pieces<queries - lone, block>(wanted.within(0, blocks), [&]<int Queries>(int first, Count<Queries>) {
          if (!run_part<QueryBlock<K, Queries>>(io, start, first, share.scratch))
            run_alone(io, start, {first, first + Queries}, share.scratch);
        });
      const Range rest = wanted.within(blocks, blocks + lone);
      run_alone(io, start, {queries - lone - blocks + rest.first, queries - lone - blocks + rest.end}, share.scratch);
    });
  }

 private:
  static void run_alone(const Operands& io, const Point& start, Range some, std::byte* scratch) {
    if constexpr (lone > 0 || g.is_causal())
      for (int query = some.first; query < some.end; ++query) run_part<LoneQuery<K>>(io, start, query, scratch);
  }

  template <class Part>
  static auto run_part(const Operands& io, Point at, int query, std::byte* scratch) {
    at[Attention::query] = query;
    return Part::run(io, at, *reinterpret_cast<typename Part::Scratch*>(scratch));
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
