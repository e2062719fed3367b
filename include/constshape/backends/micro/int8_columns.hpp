#pragma once

// The fastest int8 convolution for the DSP instructions. It widens the windows of two pixels once, into scratch
// memory, and then takes the filters over them two at a time. Both windows are read before either pixel is written.

#include <constshape/backends/micro/alignment.hpp>
#include <constshape/backends/micro/dsp.hpp>
#include <constshape/backends/micro/int8_results.hpp>
#include <constshape/backends/micro/register_tile.hpp>
#include <constshape/backends/micro/walk.hpp>
#include <constshape/primitives/int8_windows.hpp>

#include <cstdint>

namespace constshape::micro::detail {

constexpr int depth_in_words(const Conv& g) { return (g.taps() * g.channels + 3) / 4; }

/// Otherwise a window's bytes are first gathered, after the columns.
constexpr bool widens_in_place(const Conv& g) { return g.channels % 4 == 0 && has_aligned_channels(g); }

/// The scratch memory that this kernel needs, or 0 if it does not suit the layer.
constexpr int column_bytes(const Conv& g) {
  const bool suits = g.space[loop::group] == 1 && g.filters() > 1 && volume(g.space) > g.filters() &&
                     g.taps() * g.channels <= dsp::max_depth;
  return suits ? depth_in_words(g) * (widens_in_place(g) ? 16 : 20) : 0;
}

template <int Words>
CONSTSHAPE_DETAIL_INLINE void widen(const std::int8_t* from, dsp::Halves* column, dsp::Halves offset) {
  for_each_tile<Words, (Words <= 12 ? 12 : 8)>([&]<int N>(int first, Count<N>) CONSTSHAPE_DETAIL_FLAT {
    CONSTSHAPE_DETAIL_UNROLL
    for (int word = first; word < first + N; ++word) {
      const dsp::Bytes four = dsp::load_aligned(from + 4 * word);
      const dsp::Halves even = dsp::even(four, offset);
      const dsp::Halves odd = dsp::odd(four, offset);
      column[4 * word] = even;
      column[4 * word + 1] = odd;
    }
  });
}

template <int Length, int Stride>
CONSTSHAPE_DETAIL_INLINE void gather_run(const std::int8_t* from, std::int8_t* to) {
  for_each_tile<Length, (Length <= 12 ? 12 : 4)>([&]<int N>(int first, Count<N>) CONSTSHAPE_DETAIL_FLAT {
    CONSTSHAPE_DETAIL_UNROLL
    for (int i = first; i < first + N; ++i) store_byte(to + i, from[i * Stride]);
  });
}

/// Copies a window's bytes in the order of a filter, with the zero point for padding.
template <class K>
CONSTSHAPE_DETAIL_INLINE void gather_window(const Point& at, const std::int8_t* in, std::int8_t* to, int zero_point) {
  constexpr int channels = K::value().channels;
  constexpr int stride = K::value().a[inner];
  constexpr int taps = K::value().taps();
  constexpr int row = K::value().windows[2].kernel;
  if (constexpr bool by_rows = has_adjacent_taps(K::value()); by_rows && is_inside<K>(at)) {
    const std::int8_t* window = in + window_start<K>(at);
    CONSTSHAPE_DETAIL_UNROLL
    for (int tap = 0; tap < taps; tap += row)
      gather_run<row * channels, 1>(window + tap_offset<K>(tap), to + tap * channels);
    return;
  }
  constexpr int words = depth_in_words(K::value());
  const Word padding{static_cast<std::int32_t>(0x01010101U * static_cast<std::uint8_t>(zero_point))};
  for (int word = 0; word < words; ++word, keep_apart()) reinterpret_cast<Word*>(to)[word] = padding;
  Conv::for_each_tap<K>(at, [&](int tap, int from) CONSTSHAPE_DETAIL_FLAT {
    gather_run<channels, stride>(in + from, to + tap * channels);
  });
}

/// `column` is the first of one pixel's words. They come in pairs, which alternate with those of the other pixel.
template <class K>
CONSTSHAPE_DETAIL_INLINE void fill_column(const Point& at, const Call& io, dsp::Halves* column, dsp::Halves offset) {
  constexpr int words = depth_in_words(K::value());
  if constexpr (widens_in_place(K::value())) {
    constexpr int tap_words = K::value().channels / 4;
    if (constexpr bool by_rows = has_adjacent_taps(K::value()); by_rows && is_inside<K>(at)) {
      constexpr int row = K::value().windows[2].kernel;
      const std::int8_t* window = io.in<std::int8_t>() + window_start<K>(at);
      for (int tap = 0; tap < words / tap_words; tap += row)
        widen<row * tap_words>(window + tap_offset<K>(tap), column + 4 * tap * tap_words, offset);
      return;
    }
    int filled = 0;
    const auto pad_to = [&](int end) CONSTSHAPE_DETAIL_FLAT {
      for (; filled < end; ++filled) column[4 * filled] = column[4 * filled + 1] = 0;
    };
    Conv::for_each_tap<K>(at, [&](int tap, int from) CONSTSHAPE_DETAIL_FLAT {
      pad_to(tap * tap_words);
      widen<tap_words>(io.in<std::int8_t>() + from, column + 4 * tap * tap_words, offset);
      filled = (tap + 1) * tap_words;
    });
    pad_to(words);
  } else {
    auto* bytes = reinterpret_cast<std::int8_t*>(io.scratch) + 16 * words;
    gather_window<K>(at, io.in<std::int8_t>(), bytes, -dsp::low(offset));
    widen<words>(bytes, column, offset);
  }
}

/// Takes the filters over the columns of two pixels. A last filter that is alone is taken twice.
template <class K, KernelOptions M>
class FilterPairs {
 public:
  CONSTSHAPE_DETAIL_INLINE FilterPairs(const Call& io, const FilterRecords& records, Results left, Results right)
      : columns_(reinterpret_cast<const dsp::Halves*>(io.scratch)),
        weights_(io.int8_values),
        records_(records),
        add_{io.records.add},
        left_(left),
        right_(right) {}

  CONSTSHAPE_DETAIL_INLINE void run() {
    const std::int8_t* const end = weights_ + filters / 2 * 2 * depth;
    do next<1>();
    while (weights_ != end);
    if constexpr (filters % 2 != 0) next<0>();
  }

 private:
  static constexpr int filters = K::value().filters();
  static constexpr int depth = K::value().taps() * K::value().channels;
  static constexpr bool aligned = M.aligned_weights && depth % 4 == 0;
  static constexpr int residual = K::value().residual;
  static constexpr int out_stride = K::value().out[inner];
  static constexpr int residual_stride = K::value().b[inner];

  /// `Second` is how far the second filter is from the first.
  template <int Second>
  CONSTSHAPE_DETAIL_INLINE void next() {
    const ConvRecord record = records_.record;
    dsp::RegisterTile tile{{record.bias(0), record.bias(0)}, {record.bias(Second), record.bias(Second)}};
    const dsp::Halves* columns = columns_;
    const std::int8_t* weights = weights_;
    tile.add_next<depth / 4, Second * depth, aligned>(columns, weights);
    if constexpr (depth % 4 != 0)
      tile.add(columns, dsp::load_bytes<depth % 4>(weights), dsp::load_bytes<depth % 4>(weights + Second * depth));
    weights_ = weights + (depth % 4 + Second * depth);
    records_.finish(0, tile.first);
    records_.finish(Second, tile.second);
    records_ = records_.from(1 + Second);
    store<Second>(tile);
  }

  template <int Second>
  CONSTSHAPE_DETAIL_INLINE void store(const dsp::RegisterTile& tile) {
    std::int32_t results[] = {tile.first[0], tile.first[1], tile.second[0], tile.second[1]};
    if constexpr (residual != 0) {
      std::int32_t residuals[] = {left_.residual[0], right_.residual[0], left_.residual[Second * residual_stride],
                                  right_.residual[Second * residual_stride]};
      add_residuals<residual>(results, residuals, add_);
      left_.residual += 2 * Second * residual_stride;
      right_.residual += 2 * Second * residual_stride;
    }
    store_byte(left_.out, results[0]);
    store_byte(right_.out, results[1]);
    store_byte(left_.out + Second * out_stride, results[2]);
    store_byte(right_.out + Second * out_stride, results[3]);
    left_.out += 2 * Second * out_stride;
    right_.out += 2 * Second * out_stride;
  }

  const dsp::Halves* columns_;
  const std::int8_t* weights_;
  FilterRecords records_;
  ArithmeticRecord add_;
  Results left_;
  Results right_;
};

template <class K, KernelOptions M>
CONSTSHAPE_DETAIL_INLINE void run_columns(const Call& io) {
  constexpr int count = volume(K::value().space) / K::value().filters();
  constexpr int words = depth_in_words(K::value());
  const FilterRecords records = filter_records(io);
  const dsp::Halves offset = input_offset(io);
  auto* columns = reinterpret_cast<dsp::Halves*>(io.scratch);
  Results left{};
  int done = 0;
  walk<K, M.backwards, loop::group>([&](const Point& at) CONSTSHAPE_DETAIL_FLAT {
    const int side = done++ & 1;
    fill_column<K>(at, io, columns + 2 * side, offset);
    const Results here = results_at<K>(at, io);
    if (side == 0) {
      left = here;
      if (count % 2 == 0 || done < count) return;
      for (int word = 0; word < 4 * words; word += 4) {  // A last pixel that is alone is taken twice.
        columns[word + 2] = columns[word];
        columns[word + 3] = columns[word + 1];
      }
    }
    FilterPairs<K, M>(io, records, left, here).run();
  });
}

}  // namespace constshape::micro::detail
