#pragma once

#include <constshape/graph/overrides.hpp>
#include <constshape/hints/trial.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::detail {

struct Effort {
  int traces = 0;
  int layers = 0;  ///< In all of them.
  /// Branches that disagree for a whole period of their strides do so for another reason than rounding.
  int past_period = 0;
};

/// Looks for the nearest input size that works, upwards or downwards.
///
/// A fault along one axis rules out that axis's extent whatever the others are. So the search steps along whichever
/// axis is blamed, and the first size that works is the nearest along every axis. Where a window is too large it
/// bisects instead, since every smaller input fails too. A fault that blames no axis, such as a block's own rule,
/// leaves it to guess: each set of axes is moved by 1, 2, 3 and so on, and all are rounded to that multiple.
struct SizeSearch {
  Size declared{};
  Size size{};
  int direction = 1;
  Effort effort{};
  bool found = false;

  Size steps{};  ///< Taken along each axis since the last bisection.
  Size periods{};

  int bisected = -1;  ///< An axis. `size` is too small along it, and `enough` is not, or is 0 until one is known.
  std::int64_t enough = 0;
  std::int64_t distance = 0;  ///< Of the guess, once it is guessing.
  unsigned moved = 0;         ///< The axes that the guess moves. With none, it rounds.

  constexpr bool done() const { return found || effort.traces <= 0 || effort.layers <= 0; }
  constexpr void give_up() { effort.traces = 0; }
  constexpr Overrides next() const { return {declared, bisected >= 0 ? pivot() : guess()}; }

  constexpr void observe(const Outcome& outcome) {
    --effort.traces;
    effort.layers -= outcome.cost;
    const int axis = blamed(outcome);
    const bool too_small = outcome.kind == FaultKind::window_too_large;
    if (bisected >= 0) {
      narrow(too_small && axis == bisected);
    } else if (outcome.valid()) {
      size = guess();
      found = true;
    } else if (distance > 0 || axis < 0) {
      guess_again();
    } else if (too_small && direction > 0) {
      bisected = axis;
      enough = steps.along[axis] = 0;
    } else if (too_small) {
      give_up();
    } else {
      step(axis, outcome.period);
    }
  }

 private:
  static constexpr std::int64_t largest = 1 << 24;

  constexpr int rank() const { return int{size.along[0] != 0} + int{size.along[1] != 0} + int{size.along[2] != 0}; }

  /// The only axis of a sequence is to blame for everything, whatever later layers call it.
  constexpr int blamed(const Outcome& outcome) const {
    for (int i = 0; i < max_spatial_rank; ++i)
      if (size.along[i] != 0 && (i == outcome.along || rank() == 1)) return i;
    return -1;
  }

  constexpr void step(int axis, std::int64_t period) {
    periods.along[axis] = larger(periods.along[axis], period);
    const bool hopeless = period > 0 && ++steps.along[axis] > periods.along[axis] + effort.past_period;
    size.along[axis] += direction;
    if (size.along[axis] < 1 || hopeless) give_up();
  }

  /// The other axes are made roomy, so that their faults do not hide this one's.
  constexpr Size pivot() const {
    const std::int64_t extent = enough == 0 ? 2 * size.along[bisected] : (size.along[bisected] + enough) / 2;
    std::int64_t roomy = 2;
    while (roomy < 2 * extent) roomy *= 2;
    Size tried = size;
    for (std::int64_t& other : tried.along) other = other == 0 ? 0 : divide_up(other, roomy) * roomy;
    tried.along[bisected] = extent;
    return tried;
  }

  constexpr void narrow(bool too_small) {
    const Size tried = pivot();
    (too_small ? size.along[bisected] : enough) = tried.along[bisected];
    if (size.along[bisected] > largest) give_up();
    if (enough != size.along[bisected] + 1) return;
    size.along[bisected] = enough;
    bisected = -1;
  }

  constexpr Size guess() const {
    Size tried = size;
    for (int i = 0; i < max_spatial_rank && distance > 0; ++i) {
      std::int64_t& extent = tried.along[i];
      if (moved == 0) extent = (direction > 0 ? divide_up(extent, distance) : extent / distance) * distance;
      if (has(moved, i)) extent += direction * distance;
    }
    return tried;
  }

  constexpr bool worth_trying() const {
    const Size tried = guess();
    for (int i = 0; i < max_spatial_rank; ++i)
      if (size.along[i] == 0 ? has(moved, i) : tried.along[i] < 1) return false;
    return tried != size;
  }

  constexpr void guess_again() {
    const std::int64_t longest = longest_of(size);
    do {
      moved = distance == 0 ? 0 : (moved + 1) % (1U << max_spatial_rank);
      if (moved == 0) ++distance;
      if (direction < 0 && distance > longest) give_up();
    } while (!done() && !worth_trying());
  }
};

constexpr SizeSearch nearest_search(const Size& declared, int direction, Effort effort) {
  return {declared, declared, direction, declared.empty() ? Effort{} : effort};
}

constexpr SizeSearch smallest_search(const Size& declared, Effort effort) {
  SizeSearch search = nearest_search(declared, 1, effort);
  for (std::int64_t& extent : search.size.along) extent = smaller(extent, 1);
  return search;
}

}  // namespace constshape::detail
