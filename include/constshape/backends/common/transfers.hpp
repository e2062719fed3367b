#pragma once

// The arguments of `run` may lie in the arena themselves, as the outputs of an engine that shares it do.

#include <constshape/diagnostics/abort.hpp>
#include <constshape/shape/argument.hpp>
#include <constshape/shape/region.hpp>

#include <cstddef>
#include <type_traits>

namespace constshape::detail {

struct Transfer {
  void* to;
  const void* from;
  std::size_t bytes;

  /// Between an argument and its place in the arena.
  static Transfer of(auto&& tensor, void* place, bool is_input) {
    const void* argument = tensor.data();
    const std::size_t size = tensor.size() * sizeof *tensor.data();
    return is_input ? Transfer{place, argument, size} : Transfer{const_cast<void*>(argument), place, size};
  }

  bool overwrites(const Transfer& other) const {
    return to != from && share_memory(to, bytes, other.from, other.bytes);
  }

  bool perform(const auto& move) const {
    if (to != from) move(to, from, bytes);
    return true;
  }
};

struct StridedTransfer {
  Region to;
  Region from;

  static StridedTransfer of(auto&& tensor, void* place, bool is_input) {
    const Region argument = Region::of(tensor);
    const Region packed = argument.packed_at(place);
    return is_input ? StridedTransfer{packed, argument} : StridedTransfer{argument, packed};
  }

  bool overwrites(const StridedTransfer& other) const { return !same_places(to, from) && share_memory(to, other.from); }
  bool perform(const auto& move) const { return move_region(to, from, move); }
};

/// A call pays for strides only if it may have some.
template <class... Arguments>
using TransferFor = std::conditional_t<(SurelyPacked<Arguments> && ...), Transfer, StridedTransfer>;

/// Performs each by calls of `move(to, from, bytes)`, in an order in which none overwrites what is yet to be read.
/// False if there is no such order, as when two change places.
template <int Count, class SomeTransfer, class Move>
bool transfer_all(const SomeTransfer* transfers, const Move& move) {
  bool done[Count]{};
  for (int turn = 0; turn < Count; ++turn) {
    const auto can_go = [&](int i) {
      bool free = !done[i];
      for (int other = 0; free && other < Count; ++other)
        free = other == i || done[other] || !transfers[i].overwrites(transfers[other]);
      return free;
    };
    int next = 0;
    while (next < Count && !can_go(next)) ++next;
    if (next == Count || !transfers[next].perform(move)) return false;
    done[next] = true;
  }
  return true;
}

template <int Count, class Each, class Move>
void transfer_or_abort(const Each* transfers, const Move& move) {
  if (!transfer_all<Count>(transfers, move))
    abort_with("the arguments of run lie on each other's places in the arena. Copy one to a Buffer first");
}

}  // namespace constshape::detail
