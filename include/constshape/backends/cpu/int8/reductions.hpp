#pragma once

// Runs of the int8 layers that combine many elements into each: pools, means, sums, maxima and minima.

#include <constshape/backends/cpu/int8/rounding.hpp>
#include <constshape/backends/cpu/int8/runs.hpp>
#include <constshape/primitives/int8_rows.hpp>
#include <constshape/primitives/int8_windows.hpp>

#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

template <>
inline constexpr bool has_run_formula<Int8Pool> = true;
template <>
inline constexpr bool has_run_formula<Int8Reduce> = true;

/// The sum, the largest or the smallest of some runs.
template <Arithmetic A, int Used>
struct Total {
  static constexpr int quarters = divide_up(Used, lanes);

  Ints sums[quarters]{};
  Bytes extreme = filled<Bytes>(A == Arithmetic::max ? INT8_MIN : INT8_MAX);

  CONSTSHAPE_DETAIL_INLINE void add(const std::int8_t* run) {
    if constexpr (A == Arithmetic::add) {
      CONSTSHAPE_DETAIL_UNROLL
      for (int i = 0; i < quarters; ++i) sums[i] += load_run<1>(run, i);
    } else {
      extreme = A == Arithmetic::max ? greater_of(extreme, load_run<1>(run)) : lesser_of(extreme, load_run<1>(run));
    }
  }
};

template <class K>
class RunFormula<K, Int8Pool> {
  static constexpr Int8Pool g = K::value();

 public:
  explicit RunFormula(const Operands& io) : io_(io) {}

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE void compute(const Point& at) const {
    const Pool::Reach d = Pool::reach<K, 0>(at);
    const Pool::Reach h = Pool::reach<K, 1>(at);
    const Pool::Reach w = Pool::reach<K, 2>(at);
    Total<g.average != 0 ? Arithmetic::add : Arithmetic::max, Used> total;
    Point from = at;
    for (int z = 0; z < d.count; ++z) {
      from[loop::depth] = d.first + z * g.windows[0].dilation;
      for (int y = 0; y < h.count; ++y) {
        from[loop::height] = h.first + y * g.windows[1].dilation;
        for (int x = 0; x < w.count; ++x) {
          from[loop::width] = w.first + x * g.windows[2].dilation;
          total.add(io_.in<std::int8_t>() + dot(from, g.a));
        }
      }
    }
    Bytes result = total.extreme;
    if constexpr (g.average != 0) {
      const std::int8_t padding = PadRecord{io_.records.head}.element();
      const int divisor = d.divisor * h.divisor * w.divisor;
      result = filled<Bytes>(padding);
      if (d.count > 0 && h.count > 0 && w.count > 0)
        result = Bounds(0, {}).of<divide_up(Used, lanes)>([&](int quarter) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
          const Ints sum = total.sums[quarter] + padding * (divisor - d.count * h.count * w.count);
          return (Ints(sum < 0) ? sum - divisor / 2 : sum + divisor / 2) / divisor;  // nvcc 12.2 needs the cast.
        });
    }
    store_bytes<1, Used>(io_.out<std::int8_t>() + dot(at, g.out), result);
  }

 private:
  Operands io_;
};

template <class K>
class RunFormula<K, Int8Reduce> {
  static constexpr Int8Reduce g = K::value();
  static constexpr int count = volume(g.row.space);

 public:
  explicit RunFormula(const Operands& io) : io_(io) {}

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE void compute(const Point& at) const {
    Total<g.arithmetic, Used> total;
    for (int i = 0; i < count; ++i)
      total.add(io_.in<std::int8_t>() + (dot(at, g.a) + dot(point_at(g.row.space, i), g.row.a)));
    Bytes result = total.extreme;
    if constexpr (g.arithmetic == Arithmetic::add) {
      const MeanRecord record{io_.records.head};
      const Rescale<Known::nothing> rescale(Multipliers::all(record.multiplier()));
      result = Bounds(record.output_zero_point(), {})
                   .of<divide_up(Used, lanes)>([&](int quarter) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
                     return rescale(total.sums[quarter] - record.input_zero_point() * count);
                   });
    }
    store_bytes<1, Used>(io_.out<std::int8_t>() + dot(at, g.out), result);
  }

 private:
  Operands io_;
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
