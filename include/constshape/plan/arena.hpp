#pragma once

// Places blocks in one arena so that no two that are live at once overlap. The best placement is NP-hard, so a
// quick method is tried first, and a second only if that misses the peak of live bytes, which nothing can beat.

#include <constshape/graph/list.hpp>
#include <constshape/plan/placement.hpp>
#include <constshape/plan/schedule.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::detail {

/// A cache line, and the widest vector.
inline constexpr std::int64_t arena_alignment = 64;

/// The inputs, and the outputs that stay apart from them.
constexpr std::int64_t bytes_between_runs(const Lifetime* blocks, int count, std::int64_t alignment) {
  std::int64_t bytes = 0;
  for (const Lifetime* block = blocks; block < blocks + count; ++block)
    if (block->first < 0 || block->feedback == Feedback::apart) bytes += divide_up(block->bytes, alignment) * alignment;
  return bytes;
}

class ArenaPlanner {
 public:
  /// The blocks are in the order of their first steps.
  constexpr ArenaPlanner(const Lifetime* blocks, int count) : count_(count), list_(count, {}), blocks_(list_.begin()) {
    for (int i = 0; i < count; ++i)
      blocks_[i] = {(blocks[i].bytes + arena_alignment - 1) / arena_alignment * arena_alignment, blocks[i].first,
                    blocks[i].last, blocks[i].feedback};
    while (inputs_ < count && blocks[inputs_].first < 0) ++inputs_;
  }

  constexpr Arena plan() const {
    const std::int64_t least = peak();
    Arena in_time = InTimePlacer(blocks_, count_, least).place();
    clear_inputs(in_time);
    if (in_time.bytes == least || overlaps() > max_overlaps) return in_time;
    Arena by_size = place_by_size();
    clear_inputs(by_size);
    return by_size.bytes < in_time.bytes ? by_size : in_time;
  }

  constexpr std::int64_t peak() const {
    List<std::int64_t> list(blocks_[count_ - 1].first + 3, 0);
    std::int64_t* freed = list.begin();  // By the step after which they are free, from step -1.
    std::int64_t live = 0;
    std::int64_t most = 0;
    for (int i = 0, step = -1; i < count_; ++i) {
      while (step < blocks_[i].first) live -= freed[++step];
      if (blocks_[i].last <= blocks_[count_ - 1].first) freed[blocks_[i].last + 1] += blocks_[i].bytes;
      most = (live += blocks_[i].bytes) > most ? live : most;
    }
    return larger(most, bytes_between_runs(blocks_, count_, arena_alignment));
  }

 private:
  /// Keeps the second method within the steps that clang allows.
  static constexpr int max_overlaps = 4000;

  /// Where an output is in the way of an input, moves whichever of the two leaves the arena smaller.
  constexpr void clear_inputs(Arena& arena) const {
    std::int64_t* offsets = arena.offsets.begin();
    for (int b = inputs_; b < count_; ++b) {
      for (int input = 0; blocks_[b].feedback != Feedback::none && input < inputs_; ++input) {
        const std::int64_t above = blocks_[b].feedback == Feedback::apart ? blocks_[input].bytes : 0;
        if (offsets[b] + blocks_[b].bytes <= offsets[input] || offsets[b] >= offsets[input] + above) continue;
        const std::int64_t for_output = lowest_place(offsets, b);
        const std::int64_t for_input = lowest_place(offsets, input);
        const bool moves_input = for_input + blocks_[input].bytes < for_output + blocks_[b].bytes;
        const int moved = moves_input ? input : b;
        offsets[moved] = moves_input ? for_input : for_output;
        arena.bytes = larger(arena.bytes, offsets[moved] + blocks_[moved].bytes);
      }
    }
  }

  /// For an input or an output, among all the other blocks.
  constexpr std::int64_t lowest_place(const std::int64_t* offsets, int b) const {
    const Lifetime& block = blocks_[b];
    List<int> neighbours;
    for (int other = 0; other < count_; ++other)
      if (b < inputs_ ? blocks_[other].first <= block.last || blocks_[other].feedback != Feedback::none
                      : blocks_[other].last >= block.first || other < inputs_)
        if (other != b) neighbours.push_back(other);
    return lowest_place(offsets, b, neighbours.begin(), neighbours.size());
  }

  /// Past each neighbour in the way. They are met from both ends by turns, since they tend to be in order.
  constexpr std::int64_t lowest_place(const std::int64_t* offsets, int b, const int* neighbours, int count) const {
    std::int64_t offset = 0;
    for (std::int64_t before = -1, pass = 0; offset != before; ++pass) {
      before = offset;
      for (int i = 0; i < count; ++i) {
        const int other = neighbours[pass % 2 == 0 ? i : count - 1 - i];
        if (offset < offsets[other] + blocks_[other].bytes && offsets[other] < offset + blocks_[b].bytes)
          offset = offsets[other] + blocks_[other].bytes;
      }
    }
    return offset;
  }

  /// Calls `visit` with each pair of blocks that must lie apart, until it returns false.
  constexpr void for_each_overlap(const auto& visit) const {
    for (int a = 0; a < count_; ++a) {
      for (int b = a + 1; b < count_ && blocks_[b].first <= blocks_[a].last; ++b)
        if (!visit(a, b)) return;
      for (int input = 0; blocks_[a].feedback == Feedback::apart && input < inputs_; ++input)
        if (!visit(input, a)) return;
    }
  }

  constexpr int overlaps() const {
    int count = 0;
    for_each_overlap([&](int /*a*/, int /*b*/) { return ++count <= max_overlaps; });
    return count;
  }

  /// Largest first, each at the lowest offset that is free for its whole life.
  constexpr Arena place_by_size() const {
    struct Link {
      int block;
      int next;
    };
    List<Link> links;
    List<int> first_link(count_, -1);
    const auto link = [&](int from, int to) {
      links.push_back({to, first_link[from]});
      return (first_link[from] = links.size() - 1) >= 0;
    };
    for_each_overlap([&](int a, int b) { return blocks_[a].bytes < blocks_[b].bytes ? link(a, b) : link(b, a); });

    Arena arena{List<std::int64_t>(count_, 0), 0};
    List<int> room(links.size() + 1, 0);
    int* neighbours = room.begin();
    const List<int> order = largest_first();  // nvcc 12.2 cannot evaluate a range-for over a temporary.
    for (const int b : order) {
      int count = 0;
      for (int l = first_link[b]; l >= 0; l = links[l].next) neighbours[count++] = links[l].block;
      arena.offsets[b] = lowest_place(arena.offsets.begin(), b, neighbours, count);
      arena.bytes = larger(arena.bytes, arena.offsets[b] + blocks_[b].bytes);
    }
    return arena;
  }

  /// Shell's sort. Of two equal blocks, the earlier comes first.
  constexpr List<int> largest_first() const {
    List<int> list(count_, 0);
    int* order = list.begin();
    for (int i = 0; i < count_; ++i) order[i] = i;
    const int gaps[] = {701, 132, 23, 4, 1};
    for (const int gap : gaps) {
      for (int i = gap; i < count_; ++i) {
        const int b = order[i];
        int j = i;
        for (; j >= gap && precedes(b, order[j - gap]); j -= gap) order[j] = order[j - gap];
        order[j] = b;
      }
    }
    return list;
  }

  constexpr bool precedes(int a, int b) const {
    return blocks_[a].bytes > blocks_[b].bytes || (blocks_[a].bytes == blocks_[b].bytes && a < b);
  }

  int count_;
  int inputs_ = 0;
  List<Lifetime> list_;
  Lifetime* blocks_;
};

}  // namespace constshape::detail
