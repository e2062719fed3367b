#pragma once

// Pools with small windows. The formula's loops end at the edge of the input, so each load would wait for the last.
// Here a thread goes through every tap, and all of its loads are under way together.

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/half.hpp>
#include <constshape/backends/cuda/kernels/int8_elements.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/primitives/int8_windows.hpp>
#include <constshape/primitives/pool.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::cuda::detail {

template <class G>
constexpr bool is_small_pool([[maybe_unused]] const G& g) {
  if constexpr (std::is_base_of_v<Pool, G>) {
    std::int64_t taps = 1;
    for (const PlacedWindow& window : g.windows) taps = checked_mul(taps, window.kernel);
    return g.adaptive == 0 && taps <= 25 && g.a[inner] == 1 && g.out[inner] == 1 && writes_quads(g) &&
           keeps_quads_aligned(g.a);
  } else {
    return false;
  }
}

/// A thread has four channels of a pixel.
template <class K>
class SmallPool : public ThreadForEach<volume(K::value().space) / 4> {
  using Reaches = Pool::Reach[3];
  static constexpr bool average = K::value().average != 0;

 public:
  static constexpr const char* name = "small pool";

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    if (SmallPool::is_spare(block)) return;
    constexpr auto g = K::value();
    const Operands& io = arguments.io;
    const Point at = point_at(g.space, 4 * SmallPool::item(block));
    const Reaches reach{Pool::reach<K, 0>(at), Pool::reach<K, 1>(at), Pool::reach<K, 2>(at)};
    if constexpr (std::is_same_v<typename K::Geometry, Int8Pool>)
      *reinterpret_cast<std::uint32_t*>(io.out<std::int8_t>() + dot(at, g.out)) = of_words(io, at, reach);
    else
      store<1>(K::out(io) + dot(at, g.out), of_floats(io, at, reach));
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE static int divisor(const Reaches& reach) {
    return reach[0].divisor * reach[1].divisor * reach[2].divisor;
  }

  CONSTSHAPE_DETAIL_DEVICE static Quad of_floats(const Operands& io, const Point& at, const Reaches& reach) {
    constexpr float neutral = average ? 0 : K::value().empty_max;
    Quad total(neutral);
    for_each_tap(K::in(io), at, reach, Quad(neutral),
                 [&](const Quad& value) { total = average ? total + value : Pool::maximum<K>(total, value); });
    if constexpr (average) total /= static_cast<float>(divisor(reach));
    return total;
  }

  CONSTSHAPE_DETAIL_DEVICE static std::uint32_t of_words(const Operands& io, const Point& at, const Reaches& reach) {
    constexpr std::int32_t neutral = average ? 0 : INT8_MIN;
    QuadOf<std::int32_t> totals(neutral);
    const auto add = [&](std::uint32_t word) {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < 4; ++i) {
        const auto value = static_cast<std::int8_t>(word >> 8 * i);
        totals[i] = average ? totals[i] + value : constshape::detail::greater_of<std::int32_t>(value, totals[i]);
      }
    };
    const int count = for_each_tap(io.in<std::int8_t>(), at, reach, as_byte(neutral, 0) * 0x01010101U, add);
    std::uint32_t word = 0;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int i = 0; i < 4; ++i)
      word |= as_byte(average ? PadRecord{io.records.head}.average(totals[i], count, divisor(reach)) : totals[i], i);
    return word;
  }

  /// Visits four channels of each tap, or `neutral` if it is beyond the reach. Returns how many were not.
  template <class T, class Four, class Visit>
  CONSTSHAPE_DETAIL_DEVICE static int for_each_tap(const T* input, const Point& at, const Reaches& reach,
                                                   const Four& neutral, const Visit& visit) {
    constexpr auto g = K::value();
    constexpr Point window{{1, g.windows[0].kernel, g.windows[1].kernel, g.windows[2].kernel, 1, 1}};
    int count = 0;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int index = 0; index < volume(window); ++index) {
      const Point tap = point_at(window, index);
      Point from = at;
      bool inside = true;
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        from[loop::depth + axis] = reach[axis].first + tap[loop::depth + axis] * g.windows[axis].dilation;
        inside = all_of(inside, tap[loop::depth + axis] < reach[axis].count);
      }
      Four value = neutral;
      if constexpr (std::is_same_v<T, std::int8_t>) {
        if (inside) value = load_word<1>(input + wrapped_dot(from, g.a));
      } else if (inside) {
        value = load<Quad>(input + wrapped_dot(from, g.a));
      }
      visit(value);
      count += inside ? 1 : 0;
    }
    return count;
  }
};

}  // namespace constshape::cuda::detail
