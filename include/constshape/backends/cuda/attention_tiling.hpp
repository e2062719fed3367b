#pragma once

// Chooses how many queries a block of TiledAttention has, and how many keys it takes at a time.

#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/tiling.hpp>
#include <constshape/primitives/attention.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cuda::detail {

/// The threads that share a query. Shared memory serves 16-byte loads to eight threads at a time.
inline constexpr int query_team = 8;
inline constexpr int query_teams = gemm_threads / query_team;

struct AttentionTiling {
  int queries = 0;  ///< 0 if a head is too wide for any tile.
  int keys = 0;

  // In quads. With an odd pitch, one quad of eight rows lies in eight groups of banks.
  static constexpr int query_pitch(const Attention& g) { return divide_up(g.key_width, 4); }
  static constexpr int key_pitch(const Attention& g) {
    return divide_up(g.key_width > g.value_width ? g.key_width : g.value_width, 4) | 1;
  }
  /// The four teams of a warp each store eight weights, in other banks.
  constexpr int weight_pitch() const { return (keys + query_team) / 4; }

  constexpr std::int64_t blocks(const Attention& g) const {
    return std::int64_t{volume(g.space) / g.space[Attention::query]} * divide_up(g.space[Attention::query], queries);
  }

  /// A thread holds its quads of the result twice, and its share of the next keys.
  constexpr bool fits(const Attention& g) const {
    const std::int64_t shared =
        std::int64_t{queries} * (query_pitch(g) + weight_pitch()) + std::int64_t{keys} * key_pitch(g);
    const int held =
        2 * queries * divide_up(g.value_width, 4 * query_team) + keys * divide_up(key_pitch(g) - 1, query_team);
    return static_cast<std::size_t>(shared) * load_bytes <= static_shared_bytes &&
           held / query_teams <= (queries > query_teams ? 24 : 36);
  }
};

inline constexpr AttentionTiling attention_tiles[] = {{64, 32}, {32, 32}, {16, 32}, {16, 16}};

/// The largest tile that is more than half full, and leaves two blocks for each multiprocessor.
constexpr AttentionTiling choose_attention_tiling(const Attention& g, int multiprocessors) {
  for (const AttentionTiling& tiling : attention_tiles) {
    const bool busy = 2 * g.space[Attention::query] > tiling.queries && tiling.blocks(g) >= 2 * multiprocessors;
    if (tiling.fits(g) && (busy || tiling.queries == query_teams)) return tiling;
  }
  return {};
}

}  // namespace constshape::cuda::detail
