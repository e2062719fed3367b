#pragma once

// The arguments of `run` may lie in the arena themselves, as the outputs of an engine that shares it do.

#include <cstddef>
#include <cstdint>

namespace constshape::detail {

inline bool share_memory(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a);
  const auto b_start = reinterpret_cast<std::uintptr_t>(b);
  return a_start < b_start + b_bytes && b_start < a_start + a_bytes;
}

struct Transfer {
  void* to;
  const void* from;
  std::size_t bytes;

  /// Between an argument and its place in the arena.
  static Transfer of(auto& tensor, void* place, bool is_input) {
    const void* argument = tensor.data();
    const std::size_t size = tensor.size() * sizeof *tensor.data();
    return is_input ? Transfer{place, argument, size} : Transfer{const_cast<void*>(argument), place, size};
  }

  bool overwrites(const Transfer& other) const {
    return to != from && share_memory(to, bytes, other.from, other.bytes);
  }
};

/// Calls `move(to, from, bytes)` for each, in an order in which none overwrites what another has yet to read. False if
/// there is no such order, as when two change places.
template <int Count, class Move>
bool transfer_all(const Transfer* transfers, const Move& move) {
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
    if (next == Count) return false;
    if (transfers[next].to != transfers[next].from)
      move(transfers[next].to, transfers[next].from, transfers[next].bytes);
    done[next] = true;
  }
  return true;
}

}  // namespace constshape::detail
