#pragma once

// Chooses an int8 convolution's register tile from its geometry: some pixels of one row, times some vectors of filters.

#include <constshape/backends/cpu/int8/primitives.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

struct Tile {
  int pixels;
  int vectors;

  /// A turn of its loop keeps the shorter side in registers, and passes over the other.
  constexpr bool fits() const {
    const std::int64_t held = loads_inputs_ahead ? pixels + vectors : smaller(pixels, vectors);
    return pixels * vectors + held + spare_registers <= vector_registers;
  }

  /// Of one turn, which is bound by its products, its loads or the wait for a sum. Each load adds a little.
  constexpr std::int64_t cost() const {
    if (pixels == 0 || vectors == 0) return 0;
    return 4 * larger(larger(pixels * vectors, pixels + vectors), sums_in_flight) + pixels + vectors;
  }
};

constexpr Tile choose_tile(int width, int filters) {
  const int needed = divide_up(filters, lanes);
  Tile best{1, 1};
  std::int64_t least = overflowed;
  for (int vectors = 1; vectors <= needed && vectors <= 8; ++vectors) {
    for (int pixels = 1; pixels <= width && pixels <= 16 && Tile{pixels, vectors}.fits(); ++pixels) {
      const auto row = [&](int some) {
        return width / pixels * Tile{pixels, some}.cost() + Tile{width % pixels, some}.cost();
      };
      const std::int64_t cost = needed / vectors * row(vectors) + row(needed % vectors);
      if (cost < least) best = {pixels, vectors};
      least = smaller(least, cost);
    }
  }
  return best;
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
