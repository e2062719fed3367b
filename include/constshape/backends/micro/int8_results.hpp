#pragma once

// From the sums of an int8 convolution to its outputs. The DSP forms give the bits of primitives/int8_records.hpp.

#include <constshape/backends/micro/alignment.hpp>
#include <constshape/backends/micro/dsp.hpp>
#include <constshape/backends/micro/walk.hpp>
#include <constshape/primitives/int8_records.hpp>

#include <cstdint>

namespace constshape::micro::detail {

using constshape::detail::Multiplier;  // Not the option of the shape aliases.

/// Turns each x into twice `multiplier.times(x)`, or into one less: the last halving is left to the caller, who can
/// often have it for nothing. A fraction of at least 2^30 is 1 less a share, which takes one instruction.
template <int N>
CONSTSHAPE_DETAIL_INLINE void nearly_multiply(std::int32_t (&values)[N], Multiplier multiplier) {
  const std::int32_t share = multiplier.fraction << 1;
  if (multiplier.shift < 0) [[likely]] {
    unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT {
      const std::int32_t x = dsp::add_share(values[i], share);
      values[i] = (x + (x >> 31)) >> ~multiplier.shift;
    });
  } else {
    unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT {
      const std::int32_t x = dsp::add_share(values[i] << multiplier.shift, share);
      values[i] = dsp::saturating_add(x, x);
    });
  }
}

/// A zero point, doubled and with the half that rounds.
struct Bump {
  std::int32_t halves;

  CONSTSHAPE_DETAIL_INLINE explicit Bump(std::int32_t zero_point) : halves(dsp::opaque(2 * zero_point + 1)) {}
  CONSTSHAPE_DETAIL_INLINE std::int32_t zero_point() const { return halves >> 1; }
};

template <int N>
CONSTSHAPE_DETAIL_INLINE void rescale(std::int32_t (&values)[N], Multiplier multiplier, Bump bump) {
  nearly_multiply(values, multiplier);
  unrolled<N>(
      [&](int i) CONSTSHAPE_DETAIL_FLAT { values[i] = dsp::narrow_half(dsp::saturating_add(values[i], bump.halves)); });
}

/// As ArithmeticRecord::term.
template <int N>
CONSTSHAPE_DETAIL_INLINE void to_terms(std::int32_t (&values)[N], ArithmeticRecord record, int input) {
  unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT {
    values[i] = (values[i] - record.zero_point(input)) << ArithmeticRecord::headroom;
  });
  nearly_multiply(values, record.multiplier(input));
  unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT { values[i] = (values[i] + 1) >> 1; });
}

/// Adds the residuals to the results of a convolution. `Residual` is as in Int8Filters.
template <int Residual, int N>
CONSTSHAPE_DETAIL_INLINE void add_residuals(std::int32_t (&values)[N], std::int32_t (&residuals)[N],
                                            ArithmeticRecord record) {
  if constexpr (dsp::available) {
    to_terms(values, record, Residual == 1 ? 0 : 1);
    to_terms(residuals, record, Residual == 1 ? 1 : 0);
    unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT { values[i] += residuals[i]; });
    rescale(values, record.output_multiplier(), Bump(record.output_zero_point()));
  } else {
    for (int i = 0; i < N; ++i)
      values[i] = std::int32_t{
          record.result<Arithmetic::add>(static_cast<std::int8_t>(Residual == 1 ? values[i] : residuals[i]),
                                         static_cast<std::int8_t>(Residual == 1 ? residuals[i] : values[i]))};
  }
}

/// A view of some neighbouring filters' part of a ConvRecord.
struct FilterRecords {
  ConvRecord record;
  Bump bump;

  CONSTSHAPE_DETAIL_INLINE FilterRecords from(int filter) const {
    return {{record.words + ConvRecord::per_filter * filter}, bump};
  }

  /// The sums of one filter become elements.
  template <int N>
  CONSTSHAPE_DETAIL_INLINE void finish(int filter, std::int32_t (&sums)[N]) const {
    if constexpr (dsp::available)
      rescale(sums, record.multiplier(filter), bump);
    else
      unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT {
        sums[i] = std::int32_t{saturated(record.multiplier(filter).times(sums[i]) + bump.zero_point())};
      });
  }
};

CONSTSHAPE_DETAIL_INLINE FilterRecords filter_records(const Call& io) {
  const ConvRecord record{io.records.head};
  return {record, Bump(record.output_zero_point())};
}

/// Minus the input's zero point, in both halves.
CONSTSHAPE_DETAIL_INLINE dsp::Halves input_offset(const Call& io) {
  const std::int32_t offset = -ConvRecord{io.records.head}.input_zero_point();
  return dsp::halves(offset, offset);
}

/// Where the results of one pixel go, and where its residuals lie.
struct Results {
  std::int8_t* out;
  const std::int8_t* residual;
};

template <class K>
CONSTSHAPE_DETAIL_INLINE Results results_at(const Point& at, const Call& io) {
  constexpr auto g = K::value();
  return {io.out<std::int8_t>() + dot(at, g.out), g.residual != 0 ? io.in<std::int8_t>(1) + dot(at, g.b) : nullptr};
}

/// Stores the results of a pixel's filters from `first` on, whose records these are.
template <class K, int N>
CONSTSHAPE_DETAIL_INLINE void store_filters(std::int32_t (&sums)[N], const FilterRecords& records, const Results& pixel,
                                            int first, const Call& io) {
  constexpr auto g = K::value();
  std::int8_t* out = pixel.out + first * g.out[inner];
  [[maybe_unused]] std::int32_t residuals[N];
  unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT {
    std::int32_t sum[] = {sums[i]};
    records.finish(i, sum);
    sums[i] = sum[0];
    if constexpr (g.residual != 0)
      residuals[i] = std::int32_t{pixel.residual[(first + i) * g.b[inner]]};
    else
      store_byte(out + i * g.out[inner], sums[i]);
  });
  if constexpr (g.residual != 0) {
    add_residuals<g.residual>(sums, residuals, {io.records.add});
    unrolled<N>([&](int i) CONSTSHAPE_DETAIL_FLAT { store_byte(out + i * g.out[inner], sums[i]); });
  }
}

/// A converter gives a clip's output just the range that it can have, so there is seldom anything to do here.
[[gnu::noinline]] inline void clip_all(std::int8_t* values, int count, ClipRecord record) {
  const std::int32_t low = record.low();
  const std::int32_t high = record.high();
  if (low == INT8_MIN && high == INT8_MAX) return;
  for (int i = 0; i < count; ++i) store_byte(values + i, saturated(values[i], low, high));
}

}  // namespace constshape::micro::detail
