#pragma once

// Int8 depthwise convolutions, four filters at a time.

#include <constshape/backends/micro/dsp.hpp>
#include <constshape/backends/micro/int8_results.hpp>
#include <constshape/backends/micro/walk.hpp>
#include <constshape/primitives/int8_windows.hpp>

#include <cstdint>

namespace constshape::micro::detail {

/// Adds one tap to neighbouring filters, whose inputs lie `Stride` apart. `Aligned` inputs and weights start on a word.
template <int Stride, bool Aligned, int Filters>
CONSTSHAPE_DETAIL_INLINE void add_tap(std::int32_t (&sums)[Filters], const std::int8_t* in, const std::int8_t* weights,
                                      dsp::Halves offset) {
  if constexpr (dsp::available && Aligned && Filters == 4) {
    const dsp::Bytes inputs = dsp::load_aligned(in);
    const dsp::Bytes filters = dsp::load_aligned(weights);
    dsp::Halves x = dsp::even(inputs, offset);
    dsp::Halves w = dsp::even(filters);
    sums[0] = dsp::add_low_product(sums[0], x, w);
    sums[2] = dsp::add_high_product(sums[2], x, w);
    x = dsp::odd(inputs, offset);
    w = dsp::odd(filters);
    sums[1] = dsp::add_low_product(sums[1], x, w);
    sums[3] = dsp::add_high_product(sums[3], x, w);
  } else {
    unrolled<Filters>([&](int i)
                          CONSTSHAPE_DETAIL_FLAT { sums[i] += (in[i * Stride] + dsp::low(offset)) * weights[i]; });
  }
}

/// The filters of one group at one pixel. `add_taps(sums, in, weights)` goes over the window that `in` is moved along.
template <class K, class AddTaps>
CONSTSHAPE_DETAIL_INLINE void depthwise_pixel(const Point& at, const std::int8_t* in, const Call& io,
                                              const FilterRecords& all, const AddTaps& add_taps) {
  constexpr int group_filters = K::value().space[inner];
  constexpr int stride = K::value().a[inner];
  const int filter = at[loop::group] * group_filters;
  const std::int8_t* weights = io.int8_values + filter;
  FilterRecords records = all.from(filter);
  Results results = results_at<K>(at, io);
  for_each_tile<group_filters, 4>([&]<int N>(int first, Count<N>) CONSTSHAPE_DETAIL_FLAT {
    std::int32_t sums[N];
    unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT { sums[i] = records.record.bias(i); });
    add_taps(sums, dsp::opaque(in + first * stride), dsp::opaque(weights + first));
    store_filters<K>(sums, records, results, first, io);
    records = records.from(N);
  });
}

template <class K, KernelOptions M>
CONSTSHAPE_DETAIL_INLINE void run_depthwise(const Call& io) {
  constexpr int taps = K::value().taps();
  constexpr int filters = K::value().filters();
  constexpr int stride = K::value().a[inner];
  constexpr bool aligned = M.aligned_weights && K::value().space[inner] % 4 == 0 && has_aligned_channels(K::value());
  const FilterRecords records = filter_records(io);
  const dsp::Halves offset = input_offset(io);
  const auto* input = io.in<std::int8_t>();

  walk<K, M.backwards, inner>([&](const Point& at) CONSTSHAPE_DETAIL_FLAT {
    if constexpr (dsp::available && taps <= 25) {
      // A small window is unrolled, which makes each tap's place part of its load.
      const auto each_tap = [&](const auto& wanted) CONSTSHAPE_DETAIL_FLAT {
        depthwise_pixel<K>(at, input + window_start<K>(at), io, records,
                           [&](auto& sums, const std::int8_t* in, const std::int8_t* weights) CONSTSHAPE_DETAIL_FLAT {
                             CONSTSHAPE_DETAIL_UNROLL
                             for (int tap = 0; tap < taps; ++tap)
                               if (wanted(tap))
                                 add_tap<stride, aligned>(sums, in + tap_offset<K>(tap), weights + tap * filters,
                                                          offset);
                           });
      };
      if (is_inside<K>(at))
        each_tap([](int /*tap*/) { return true; });
      else
        each_tap([some = taps_on_input<K>(at)](int tap) { return (some >> tap & 1U) != 0; });
    } else {
      depthwise_pixel<K>(at, input, io, records,
                         [&](auto& sums, const std::int8_t* in, const std::int8_t* weights) CONSTSHAPE_DETAIL_FLAT {
                           Conv::for_each_tap<K>(at, [&](int tap, int from) CONSTSHAPE_DETAIL_FLAT {
                             add_tap<stride, aligned>(sums, in + from, weights + tap * filters, offset);
                           });
                         });
    }
  });
}

}  // namespace constshape::micro::detail
