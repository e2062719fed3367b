#pragma once

#include <constshape/graph/list.hpp>
#include <constshape/plan/schedule.hpp>

#include <climits>
#include <cstdint>

namespace constshape::detail {

struct Arena {
  List<std::int64_t> offsets;
  std::int64_t bytes = 0;
};

/// Places blocks in the order of their first steps, each against the neighbour that will live longest, the ends of the
/// arena living for ever. Gaps then merge as blocks die. A plain sequence alternates between the two ends, which is
/// optimal. It looks only at gaps, so its work does not grow with the number of live blocks.
class InTimePlacer {
 public:
  /// The arena starts at `capacity`, and grows when no gap fits.
  constexpr InTimePlacer(const Lifetime* blocks, int count, std::int64_t capacity)
      : blocks_(blocks),
        count_(count),
        list_(count + 2, {}),
        placed_(list_.begin()),
        gap_list_(count + 1, count),
        gaps_(gap_list_.begin()) {
    placed_[count] = {.last = INT_MAX, .above = count + 1, .listed = true};
    placed_[count + 1] = {.start = capacity, .last = INT_MAX, .below = count};
  }

  constexpr Arena place() {
    const int last_step = blocks_[count_ - 1].first;
    List<int> list(last_step + 2, -1);
    int* dying = list.begin();  // By the step after which they are free, from step -1.
    Arena arena{List<std::int64_t>(count_, 0)};
    std::int64_t* offsets = arena.offsets.begin();
    for (int b = 0, step = -1; b < count_; ++b) {
      while (step < blocks_[b].first)
        for (int dead = dying[++step]; dead >= 0; dead = placed_[dead].dies_with) release(dead);
      if (blocks_[b].bytes == 0) continue;
      offsets[b] = insert(b);
      if (blocks_[b].last >= last_step) continue;
      placed_[b].dies_with = dying[blocks_[b].last + 1];
      dying[blocks_[b].last + 1] = b;
    }
    arena.bytes = placed_[count_ + 1].start;
    return arena;
  }

 private:
  /// In a badly broken arena, only the newest are tried.
  static constexpr int max_gaps = 32;

  /// A live block, or after those the arena's two ends.
  struct Placed {
    std::int64_t start = 0;
    std::int64_t end = 0;
    int last = 0;
    int below = -1;
    int above = -1;  ///< -1 once it is dead.
    int dies_with = -1;
    bool listed = false;  ///< Among the gaps, for the one above it.
  };

  constexpr void release(int b) {
    const int below = placed_[placed_[b].above].below = placed_[b].below;
    placed_[below].above = placed_[b].above;
    placed_[b].above = -1;
    if (!placed_[below].listed) placed_[gaps_[gap_count_++] = below].listed = true;
  }

  /// The block below the best gap for one of this size, or -1. Gaps that have closed are struck off.
  constexpr int choose_gap(std::int64_t bytes) {
    int best = -1;
    int longest = INT_MIN;
    for (int i = gap_count_ - 1, tried = 0; i >= 0 && tried < max_gaps; --i) {
      Placed& low = placed_[gaps_[i]];
      if (low.above < 0 || placed_[low.above].start == low.end) {
        low.listed = false;
        gaps_[i] = gaps_[--gap_count_];
        continue;
      }
      ++tried;
      const Placed& high = placed_[low.above];
      const int lasts = low.last < high.last ? high.last : low.last;
      if (high.start - low.end < bytes || lasts < longest || (lasts == longest && low.end > placed_[best].end))
        continue;
      best = gaps_[i];
      longest = lasts;
    }
    return best;
  }

  constexpr std::int64_t insert(int b) {
    const std::int64_t bytes = blocks_[b].bytes;
    Placed& top = placed_[count_ + 1];
    const int gap = choose_gap(bytes);
    const int below = gap < 0 ? top.below : gap;
    Placed& low = placed_[below];
    Placed& high = placed_[low.above];
    const std::int64_t start = gap < 0 || low.last >= high.last ? low.end : high.start - bytes;
    placed_[b] = {start, start + bytes, blocks_[b].last, below, low.above, -1, true};
    gaps_[gap_count_++] = low.above = high.below = b;
    if (start + bytes > top.start) top.start = start + bytes;
    return start;
  }

  const Lifetime* blocks_;
  int count_;
  List<Placed> list_;
  Placed* placed_;
  List<int> gap_list_;
  int* gaps_;
  int gap_count_ = 1;
};

}  // namespace constshape::detail
