#pragma once

// What convolutions and depthwise convolutions share: their filters' constants, and the way from sums to elements.

#include <constshape/backends/cpu/int8/patches.hpp>
#include <constshape/backends/cpu/int8/rounding.hpp>
#include <constshape/primitives/int8_windows.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

/// The constants of a vector of filters.
struct FilterLanes {
  Ints bias;  ///< It takes off what the inputs' zero point and `input_offset` add to a sum.
  Multipliers multipliers;
};

/// A layer's packed data: what is known of its sums, the constants of each vector of filters, and the weights.
/// `g` is the geometry as the kernel sees it, and each of its groups starts a new vector.
template <class K, const Conv& g>
struct Packed {
  static constexpr int group_vectors = divide_up(g.space[inner], lanes);
  static constexpr std::size_t vectors = std::size_t{group_vectors} * g.space[loop::group];
  static constexpr std::size_t weights_start = vector_bytes + vectors * sizeof(FilterLanes);

  const std::byte* data;

  Known known() const { return static_cast<Known>(data[0]); }
  const FilterLanes* filters() const { return reinterpret_cast<const FilterLanes*>(data + vector_bytes); }

  template <class Weight>
  const Weight* weights() const {
    return reinterpret_cast<const Weight*>(data + weights_start);
  }

  /// Each vector has `words` words of weights.
  template <class Weight>
  static constexpr std::int64_t bytes(std::int64_t words) {
    return std::int64_t{weights_start} + std::int64_t{vectors} * words * lanes * word_size * int{sizeof(Weight)};
  }

  /// `place(group, filter, tap, channel)` is the index of one weight.
  template <class Weight, class Place>
  static void make(const Operands& io, std::byte* to, const Place& place) {
    auto* filters = reinterpret_cast<FilterLanes*>(to + vector_bytes);
    auto* weights = reinterpret_cast<Weight*>(to + weights_start);
    const ConvRecord record{io.records.head};
    const Bounds bounds(record.output_zero_point(), io.records);
    bool small = true;
    bool clipped = true;
    for (std::size_t v = 0; v < vectors; ++v) filters[v].multipliers = Multipliers::all({0, -1});
    for (int filter = 0; filter < g.filters(); ++filter) {
      const int group = filter / g.space[inner];
      const int member = filter % g.space[inner];
      std::int64_t total = 0;
      std::int64_t largest = std::abs(std::int64_t{record.bias(filter)});
      for (int tap = 0; tap < g.taps(); ++tap) {
        for (int c = 0; c < g.channels; ++c) {
          const Weight value = weights[place(group, member, tap, c)] = Weight{weight(io, filter, tap, c)};
          total += value;
          largest += std::int64_t{UINT8_MAX} * std::abs(value);
        }
      }
      FilterLanes& constants = filters[group * group_vectors + member / lanes];
      // This may wrap. So does the sum that is added to it, and the result is known to fit.
      constants.bias[member % lanes] =
          static_cast<std::int32_t>(record.bias(filter) - total * (record.input_zero_point() + input_offset));
      constants.multipliers.set(member % lanes, record.multiplier(filter));
      small = small && stays_small(largest, record.multiplier(filter));
      clipped = clipped && bounds.hide_negatives(record.multiplier(filter));
    }
    if constexpr (g.residual != 0) {
      const ArithmeticRecord add{io.records.add};
      const bool small_sums = small;
      clipped = small_sums && Bounds(add.output_zero_point(), io.records).hide_negatives(add.output_multiplier());
      small = small_sums && stays_small(2 * Term::largest, add.output_multiplier());
    }
    to[0] = static_cast<std::byte>(clipped ? Known::clipped : (small ? Known::small : Known::nothing));
  }

 private:
  static std::int8_t weight(const Operands& io, int filter, int tap, int channel) {
    if constexpr (std::is_same_v<typename K::Geometry, Int8Depthwise>)
      return io.int8_values[tap * g.filters() + filter];
    else
      return io.int8_values[(filter * g.taps() + tap) * g.channels + channel];
  }
};

/// The sums of some filters for the pixels of a patch, and where their elements go.
struct Sums {
  const Ints* values;  ///< [vector][pixel]
  int pixels;
  const FilterLanes* filters;
  const std::int8_t* residual;
  std::int8_t* output;
};

/// Rescales sums, adds the residual, clips and stores. Layers with the same strides share one.
template <int Filters, int Residual, int PixelStep, int FilterStep, int ResidualPixelStep, int ResidualFilterStep>
class Epilogue {
  static constexpr bool has_one_pixel = PixelStep == 0;

 public:
  /// With a residual, `Case` is that of the add. The convolution's own sums are then small, if anything is known.
  template <Known Case>
  [[gnu::noinline]] static void run(const Sums& given, const Records& records) {
    const Sums sums = given;  // A copy that no store can change.
    const std::int32_t zero_point = ConvRecord{records.head}.output_zero_point();
    if constexpr (Residual == 0 && has_one_pixel) {
      store_only_pixel<Case>(sums, Bounds(zero_point, records));
    } else if constexpr (Residual == 0) {
      store<Case>(sums, Bounds(zero_point, records), [](Ints x, auto&&...) { return x; });
    } else {
      const ArithmeticRecord add{records.add};
      const Term ours(add, Residual - 1);
      const Term theirs(add, 2 - Residual);
      const Rescale<Case> rescale(Multipliers::all(add.output_multiplier()));
      const Ints low = Ints{} + (INT8_MIN - zero_point);
      const Ints high = Ints{} + (INT8_MAX - zero_point);
      const Ints their_zero = Ints{} + add.zero_point(2 - Residual);
      constexpr Known of_sums = Case == Known::nothing ? Known::nothing : Known::small;
      store<of_sums>(sums, Bounds(add.output_zero_point(), records),
                     [&](Ints x, int pixel, int filter, auto used) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
                       const Ints residual = load_ints<ResidualFilterStep, used()>(
                           sums.residual + (pixel * ResidualPixelStep + filter * ResidualFilterStep));
                       return rescale(ours(lesser_of(greater_of(x, low), high)) + theirs(residual - their_zero));
                     });
    }
  }

 private:
  /// Four vectors are narrowed at once. With only one pixel, they are neighbouring filters.
  template <Known Case>
  CONSTSHAPE_DETAIL_INLINE static void store_only_pixel(const Sums& sums, const Bounds& bounds) {
    in_pieces<Filters, 4 * lanes>([&]<int Used>(int filter, Count<Used>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const Bytes bytes = bounds.of<divide_up(Used, lanes)>([&](int i) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        return Rescale<Case>(sums.filters[filter / lanes + i].multipliers)(sums.values[filter / lanes + i]);
      });
      store_bytes<FilterStep, Used>(sums.output + filter * FilterStep, bytes);
    });
  }

  template <Known Case, class Then>
  CONSTSHAPE_DETAIL_INLINE static void store(const Sums& sums, const Bounds& bounds, const Then& then) {
    in_pieces<Filters, lanes>([&]<int Used>(int filter, Count<Used> used) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const Rescale<Case> rescale(sums.filters[filter / lanes].multipliers);
      const Ints* values = sums.values + filter / lanes * sums.pixels;
      const auto store_pixels = [&]<int Pixels>(int first, Count<Pixels>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        const Bytes bytes = bounds.of<Pixels>([&](int i) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          return then(rescale(values[first + i]), first + i, filter, used);
        });
        std::int8_t* to = sums.output + (first * PixelStep + filter * FilterStep);
        if constexpr (Used == lanes && PixelStep == lanes && FilterStep == 1) {
          store_bytes<1, Pixels * lanes>(to, bytes);
        } else {
          CONSTSHAPE_DETAIL_UNROLL
          for (int i = 0; i < Pixels; ++i)
            store_bytes<FilterStep, Used>(to + std::ptrdiff_t{i} * PixelStep, bytes, i * lanes);
        }
      };
      int pixel = 0;
      for (; pixel + 4 <= sums.pixels; pixel += 4) store_pixels(pixel, Count<4>{});
      for (; pixel < sums.pixels; ++pixel) store_pixels(pixel, Count<1>{});
    });
  }
};

/// A patch is whole rows or a part of one, so its pixels are evenly spaced.
constexpr int pixel_stride(const Point& strides) {
  return strides[strides[loop::width] != 0 ? loop::width : loop::height];
}

/// For `Filters` filters from `patch.at`.
template <const Conv& g, int Filters>
CONSTSHAPE_DETAIL_INLINE void finish(const Operands& io, const Patch& patch, const Ints* values,
                                     const FilterLanes* filters, Known known) {
  constexpr Point b = g.residual != 0 ? g.b : Point{};
  using End = Epilogue<Filters, g.residual, pixel_stride(g.out), g.out[inner], pixel_stride(b), b[inner]>;
  const Sums sums{values, patch.rows * patch.columns, filters,
                  g.residual != 0 ? io.in<std::int8_t>(1) + dot(patch.at, g.b) : nullptr,
                  io.out<std::int8_t>() + dot(patch.at, g.out)};
  if (known == Known::clipped)
    End::template run<Known::clipped>(sums, io.records);
  else if (known == Known::small)
    End::template run<Known::small>(sums, io.records);
  else
    End::template run<Known::nothing>(sums, io.records);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
