#pragma once

// Some work has phases, each of which reads what the last one wrote. Its geometry has no formula for a point, but
//
//   constexpr int tasks() const;   // Independent of each other.
//   constexpr int width() const;   // The most turns in a phase.
//   template <class K, class Team> static void cooperate(Team team, int task, const Operands& io);
//
// Every member of a team makes that call. On a GPU a team is a block of threads, and elsewhere it is `Solo`.

#include <constshape/config/compiler.hpp>
#include <constshape/shape/host_device.hpp>

#include <cstddef>

namespace constshape::detail {

template <class G>
concept Teamwork = requires(const G& g) { g.width(); };

/// A team of one. Each function is a phase, which all members finish before any goes on.
struct Solo {
  /// Calls `turn(i)` for each i below `count`, in any order.
  template <class Turn>
  CONSTSHAPE_DETAIL_FORMULA void each(int count, const Turn& turn) const {
    for (int i = 0; i < count; ++i) turn(i);
  }

  /// The two ranges must not overlap.
  template <class T>
  CONSTSHAPE_DETAIL_FORMULA void copy(T* to, const T* from, int count) const {
    CONSTSHAPE_DETAIL_MEMCPY(to, from, static_cast<std::size_t>(count) * sizeof(T));
  }
};

}  // namespace constshape::detail
