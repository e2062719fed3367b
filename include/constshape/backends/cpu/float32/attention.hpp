#pragma once

// A band of one head's queries meets the keys a block at a time. Where a band is several blocks of queries, the keys
// and values are first copied together.

#include <constshape/backends/cpu/float32/lone_query.hpp>
#include <constshape/backends/cpu/float32/query_block.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// Whether one head's keys and values stay in the second-level cache. Rows that lie a multiple of a large power of two
/// apart share few of its sets, which is as if they were that long.
constexpr bool keys_stay_cached(const Attention& g) {
  const auto row = [](int width, int step) { return larger(width, smaller(step & -step, 1024)); };
  return g.keys * (row(g.key_width, g.k.key) + row(g.value_width, g.v.key)) * 4 < 2 * panel_bytes;
}

/// For each head, its tasks are its blocks of queries, and then the last few if they would leave a vector mostly empty.
/// Unless `Roomy`, a band is one block.
template <class K, bool Roomy>
class AttentionKernel : public Kernel {
  static constexpr Attention g = K::value();
  static constexpr int queries = g.space[Attention::query];
  static constexpr int heads = volume(g.space) / queries;
  static constexpr int lone = queries % lanes <= lanes / 4 ? queries % lanes : 0;
  static constexpr int block = (has_many_registers ? 4 : 2) * lanes;
  static constexpr int blocks = divide_up(queries - lone, block);
  static constexpr int key_block = RowTiles(g.keys, 96).size;

  static constexpr int block_bytes = sizeof(QueryBlock<K, block>);
  static constexpr int band =
      Roomy && blocks > 1 && !keys_stay_cached(g) ? RowTiles(blocks, blocks_per_panel(block_bytes)).size : 1;

  /// An odd number of the cache's lines.
  static constexpr int pitch_for(int width) { return (divide_up(width, 16) | 1) * 16; }

  static constexpr int copied_keys = band > 1 ? key_block : 0;

  struct Scratch {
    alignas(Vector) std::byte blocks[band][block_bytes];
    union {
      Vector scores[key_block * block / lanes];
      typename LoneQuery<K>::Scratch alone;
    };
    alignas(64) float keys[larger(1, pitch_for(g.key_width) * copied_keys)];
    alignas(64) float values[larger(1, pitch_for(g.value_width) * copied_keys)];
  };

 public:
  static constexpr const char* name = "attention";
  static constexpr int tasks = heads * (blocks + lone);
  static constexpr std::int64_t scratch_bytes = sizeof(Scratch);

  static void run(const Operands& io, const Share& share) {
    auto& s = *reinterpret_cast<Scratch*>(share.scratch);
    for_each_outer<heads, blocks + lone>(share.tasks, [&](int head, Range wanted) {
      const Point start = point_at(g.space, head * queries);
      const int end = wanted.within(0, blocks).end;
      for (int first = wanted.first; first < end; first += band)
        run_band(io, start, Range{first, first + band}.within(0, end), s);
      const Range rest = wanted.within(blocks, blocks + lone);
      run_alone(io, start, {queries - lone - blocks + rest.first, queries - lone - blocks + rest.end}, s);
    });
  }

 private:
  static void run_band(const Operands& io, const Point& start, Range numbers, Scratch& s) {
    const auto for_each_block = [&](const auto& visit) {
      in_pieces<queries - lone, block>(numbers, [&]<int Queries>(int first, Count<Queries>) {
        visit(*reinterpret_cast<QueryBlock<K, Queries>*>(s.blocks[first / block - numbers.first]),
              at_query(start, first));
      });
    };
    for_each_block([&](auto& some, const Point& at) { some.start(io, at); });

    const Range seen{0, divide_up(g.keys_seen_by(numbers.end * block - 1), key_block)};
    in_pieces<g.keys, key_block>(seen, [&]<int Keys>(int first, Count<Keys>) {
      const Point head = g.shared(start);
      const auto keys =
          rows<Keys, g.key_width, g.k.key, g.k.feature>(io.in(1) + (g.k.start(head) + first * g.k.key), s.keys);
      const auto values =
          rows<Keys, g.value_width, g.v.key, g.v.feature>(io.in(2) + (g.v.start(head) + first * g.v.key), s.values);
      for_each_block(
          [&](auto& some, const Point& at) { some.template add_keys<Keys>(io, at, first, keys, values, s.scores); });
    });

    for_each_block([&](auto& some, const Point& at) {
      const int first = at[Attention::query];
      if (!some.finish(io, at)) run_alone(io, start, Range{first, first + block}.within(0, queries - lone), s);
    });
  }

  template <int Keys, int Width, int KeyStep, int FeatureStep>
  static auto rows(const float* from, [[maybe_unused]] float* room) {
    if constexpr (band > 1) {
      pack_matrix<Keys, Width, KeyStep, FeatureStep, pitch_for(Width)>(from, room);
      return KeyRows<pitch_for(Width), 1>{room};
    } else {
      return KeyRows<KeyStep, FeatureStep>{from};
    }
  }

  static void run_alone(const Operands& io, const Point& start, Range some, Scratch& s) {
    if constexpr (lone > 0 || g.is_causal())
      for (int query = some.first; query < some.end; ++query) LoneQuery<K>::run(io, at_query(start, query), s.alone);
  }

  static Point at_query(Point at, int query) {
    at[Attention::query] = query;
    return at;
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
