#pragma once

// The bytes of a view, whatever its type: whether two share any, and how to copy one to another.

#include <constshape/shape/strides.hpp>
#include <constshape/shape/view_check.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace constshape::detail {

inline std::uintptr_t address_bits(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

inline bool share_memory(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  return address_bits(a) < address_bits(b) + b_bytes && address_bits(b) < address_bits(a) + a_bytes;
}

/// Its strides count bytes. They are positive, and no two of its elements share a place.
struct Region {
  std::byte* start = nullptr;
  std::ptrdiff_t element = 0;
  AxisNumbers extents;
  AxisNumbers strides;

  template <Shaped Tensor>
  static Region of(Tensor& tensor) {
    Region region{static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(origin_of(tensor)))),
                  sizeof(Pointee<Tensor>), extents_of<ShapeIn<Tensor>>(), strides_of(tensor)};
    for (int i = 0; i < max_rank; ++i)
      region.strides[i] = region.extents[i] > 1 ? region.strides[i] * region.element : 0;
    return region;
  }

  /// The same elements with no gaps, in the shape's order.
  Region packed_at(void* place) const {
    return {static_cast<std::byte*>(place), element, extents, packed_strides(extents, element)};
  }

  bool is_packed() const { return first_unpacked(extents, strides, element) < 0; }

  /// From its first byte to the end of its last.
  std::size_t reach() const { return static_cast<std::size_t>(last_offset(extents, strides) + element); }

  /// Whether the shape's order is also that of the addresses.
  bool ascends() const {
    std::ptrdiff_t inner_stride = 0;
    for (int i = max_rank - 1; i >= 0; --i) {
      if (extents[i] == 1) continue;
      if (strides[i] < inner_stride) return false;
      inner_stride = strides[i];
    }
    return true;
  }
};

/// The offsets that some axes reach together. Those of one stride add up to one axis, which keeps a search short.
class Offsets {
 public:
  void add(std::ptrdiff_t stride, std::ptrdiff_t steps) {
    if (steps == 0) return;
    int i = 0;
    while (i < count_ && axes_[i].stride > stride) ++i;
    if (i == count_ || axes_[i].stride != stride) {
      for (int later = count_++; later > i; --later) axes_[later] = axes_[later - 1];
      axes_[i] = {stride, 0};
    }
    axes_[i].steps += steps;
  }

  /// Tries each number of steps along the widest axis that leaves no more than the others reach.
  bool contains(std::ptrdiff_t offset, int first = 0) const {  // NOLINT(misc-no-recursion): once for each axis
    if (first == count_) return offset == 0;
    std::ptrdiff_t others = 0;
    for (int i = first + 1; i < count_; ++i) others += axes_[i].stride * axes_[i].steps;
    const auto [stride, most] = axes_[first];
    for (auto steps = offset / stride < most ? offset / stride : most; steps >= 0 && offset - steps * stride <= others;
         --steps)
      if (contains(offset - steps * stride, first + 1)) return true;
    return false;
  }

 private:
  struct Steps {
    std::ptrdiff_t stride;
    std::ptrdiff_t steps;
  };

  Steps axes_[2 * max_rank + 1]{};  ///< Widest first.
  int count_ = 0;
};

/// Exact, so two channels of an image, or two crops side by side, share nothing. A byte of `a`, counted from its first,
/// is a byte of `b`, counted back from its last, if the two offsets add up to the distance between those.
inline bool share_memory(const Region& a, const Region& b) {
  if (!share_memory(a.start, a.reach(), b.start, b.reach())) return false;
  Offsets offsets;
  offsets.add(1, a.element + b.element - 2);
  for (int i = 0; i < max_rank; ++i) {
    offsets.add(a.strides[i], a.extents[i] - 1);
    offsets.add(b.strides[i], b.extents[i] - 1);
  }
  return offsets.contains(static_cast<std::ptrdiff_t>(address_bits(b.start) + b.reach() - 1 - address_bits(a.start)));
}

/// A copy between regions of one shape, as runs of bytes that are contiguous in both.
class Runs {
 public:
  struct Loop {
    std::ptrdiff_t count = 1;
    std::ptrdiff_t to = 0;
    std::ptrdiff_t from = 0;
  };

  struct Ends {
    std::byte* to;
    const std::byte* from;
  };

  Runs(const Region& to, const Region& from) : first_{to.start, from.start}, bytes_(to.element) {
    for (int i = max_rank - 1; i >= 0; --i)
      if (to.extents[i] > 1) add({to.extents[i], to.strides[i], from.strides[i]});
  }

  std::size_t bytes() const { return static_cast<std::size_t>(bytes_); }

  /// The innermost loop. Its turns make a line.
  const Loop& line() const { return loops_[0]; }

  /// For a copy that may go in any order: there are then fewest lines.
  void make_lines_longest() {
    for (int i = 1; i < depth_; ++i)
      if (loops_[i].count > loops_[0].count) std::swap(loops_[0], loops_[i]);
  }

  std::ptrdiff_t count() const {
    std::ptrdiff_t runs = 1;
    for (int i = 0; i < depth_; ++i) runs *= loops_[i].count;
    return runs;
  }

  Ends operator[](std::ptrdiff_t run) const {
    Ends ends = first_;
    for (int i = 0; i < depth_; run /= loops_[i++].count) {
      ends.to += run % loops_[i].count * loops_[i].to;
      ends.from += run % loops_[i].count * loops_[i].from;
    }
    return ends;
  }

 private:
  void add(const Loop& loop) {
    Loop& last = loops_[depth_ > 0 ? depth_ - 1 : 0];
    if (depth_ == 0 && loop.to == bytes_ && loop.from == bytes_)
      bytes_ *= loop.count;
    else if (depth_ > 0 && loop.to == last.to * last.count && loop.from == last.from * last.count)
      last.count *= loop.count;
    else
      loops_[depth_++] = loop;
  }

  Ends first_;
  std::ptrdiff_t bytes_;
  Loop loops_[max_rank];  ///< Innermost first.
  int depth_ = 0;
};

template <class Move>
void move_apart(Runs runs, const Move& move) {
  if (runs.line().count < 16) runs.make_lines_longest();  // Otherwise it is better to follow the memory.
  const Runs::Loop line = runs.line();
  const auto move_lines = [&](auto bytes) {
    for (std::ptrdiff_t first = 0, count = runs.count(); first < count; first += line.count) {
      const auto [to, from] = runs[first];
      for (std::ptrdiff_t i = 0; i < line.count; ++i) move(to + i * line.to, from + i * line.from, bytes);
    }
  };
  // As a constant, the size of a lone element makes its move a load and a store.
  if (runs.bytes() == 1)
    move_lines(std::integral_constant<std::size_t, 1>{});
  else if (runs.bytes() == 4)
    move_lines(std::integral_constant<std::size_t, 4>{});
  else
    move_lines(runs.bytes());
}

/// Where both regions ascend, a run that moves down can overwrite only earlier ones that do, and one that moves up only
/// later ones that do.
template <class Move>
void move_overlapping(const Runs& runs, const Move& move) {
  const std::ptrdiff_t count = runs.count();
  for (std::ptrdiff_t i = 0; i < count; ++i)
    if (const auto [to, from] = runs[i]; address_bits(to) < address_bits(from)) move(to, from, runs.bytes());
  for (std::ptrdiff_t i = count - 1; i >= 0; --i)
    if (const auto [to, from] = runs[i]; address_bits(to) > address_bits(from)) move(to, from, runs.bytes());
}

inline bool same_places(const Region& a, const Region& b) {
  bool same = a.start == b.start;
  for (int i = 0; i < max_rank; ++i) same = same && (a.extents[i] == 1 || a.strides[i] == b.strides[i]);
  return same;
}

/// As memmove, by calls of `move(to, from, bytes)`. False, with nothing copied, if the regions overlap and their axes
/// lie in different orders: that would need memory between them.
template <class Move>
bool move_region(const Region& to, const Region& from, const Move& move) {
  if (same_places(to, from)) return true;
  if (!share_memory(to, from))
    move_apart({to, from}, move);
  else if (to.ascends() && from.ascends())
    move_overlapping({to, from}, move);
  else
    return false;
  return true;
}

}  // namespace constshape::detail
