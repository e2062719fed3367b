#pragma once

// Int8 convolutions and dense layers that read their input where it lies, for a few filters at a time.

#include <constshape/backends/micro/dsp.hpp>
#include <constshape/backends/micro/int8_results.hpp>
#include <constshape/backends/micro/walk.hpp>
#include <constshape/primitives/int8_windows.hpp>

#include <cstdint>

namespace constshape::micro::detail {

/// Adds the products of `Length` inputs that lie `Stride` apart to the sums of filters that lie `Depth` apart.
/// `Aligned` inputs and weights are whole words.
template <int Length, int Stride, int Depth, bool Aligned, int Filters>
CONSTSHAPE_DETAIL_INLINE void add_run(std::int32_t (&sums)[Filters], const std::int8_t* in, const std::int8_t* weights,
                                      dsp::Halves offset) {
  constexpr int words = dsp::available && Aligned ? Length / 4 : 0;
  for_each_tile<words, 8>([&]<int N>(int /*first*/, Count<N>) CONSTSHAPE_DETAIL_FLAT {
    weights = dsp::opaque(weights);
    CONSTSHAPE_DETAIL_UNROLL
    for (int word = 0; word < N; ++word, in += 4, weights += 4) {
      const dsp::Bytes four = dsp::load_aligned(in);
      const dsp::Halves even = dsp::even(four, offset);
      const dsp::Halves odd = dsp::odd(four, offset);
      unrolled<Filters>([&](int i) CONSTSHAPE_DETAIL_FLAT {
        const dsp::Bytes filter = dsp::load_aligned(weights + i * Depth);
        sums[i] = dsp::add_products(sums[i], even, dsp::even(filter));
        sums[i] = dsp::add_products(sums[i], odd, dsp::odd(filter));
      });
    }
  });
  for (int c = 0; c < Length - 4 * words; ++c) {
    const auto x = static_cast<std::int16_t>(in[c * Stride] + dsp::low(offset));
    unrolled<Filters>([&](int i) CONSTSHAPE_DETAIL_FLAT { sums[i] += x * weights[i * Depth + c]; });
  }
}

template <class K, KernelOptions M, int Filters>
CONSTSHAPE_DETAIL_INLINE void direct_tile(const Point& at, int first, const Call& io, const FilterRecords& all,
                                          dsp::Halves offset) {
  constexpr int channels = K::value().channels;
  constexpr int depth = K::value().taps() * channels;
  constexpr int group_filters = K::value().space[inner];
  constexpr bool aligned = M.aligned_weights && channels % 4 == 0 && has_aligned_channels(K::value());
  const int filter = at[loop::group] * group_filters + first;
  const FilterRecords records = all.from(filter);
  std::int32_t sums[Filters];
  unrolled<Filters>([&](int i) CONSTSHAPE_DETAIL_FLAT { sums[i] = records.record.bias(i); });
  Conv::for_each_tap<K>(at, [&](int tap, int from) CONSTSHAPE_DETAIL_FLAT {
    add_run<channels, K::value().a[inner], depth, aligned>(sums, io.in<std::int8_t>() + from,
                                                           io.int8_values + (filter * depth + tap * channels), offset);
  });
  store_filters<K>(sums, records, results_at<K>(at, io), first, io);
}

template <class K, KernelOptions M>
CONSTSHAPE_DETAIL_INLINE void run_direct(const Call& io) {
  const FilterRecords records = filter_records(io);
  const dsp::Halves offset = input_offset(io);
  walk<K, M.backwards, inner>([&](const Point& at) CONSTSHAPE_DETAIL_FLAT {
    for_each_tile<K::value().space[inner], 4>([&]<int N>(int first, Count<N>) CONSTSHAPE_DETAIL_FLAT {
      direct_tile<K, M, N>(at, first, io, records, offset);
    });
  });
}

}  // namespace constshape::micro::detail
