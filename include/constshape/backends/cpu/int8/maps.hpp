#pragma once

// Runs of the int8 layers whose output depends on one element of each input.

#include <constshape/backends/cpu/int8/rounding.hpp>
#include <constshape/backends/cpu/int8/runs.hpp>
#include <constshape/primitives/int8_map.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

template <>
inline constexpr bool has_run_formula<Int8Map> = true;
template <>
inline constexpr bool has_run_formula<Quantize> = true;
template <>
inline constexpr bool has_run_formula<Dequantize> = true;

constexpr bool rescales(Arithmetic a) { return a == Arithmetic::add || a == Arithmetic::sub || a == Arithmetic::mul; }

/// A clip, a maximum or a minimum.
template <class K>
class RunFormula<K, Int8Map> {
  static constexpr Int8Map g = K::value();

 public:
  explicit RunFormula(const Operands& io) : io_(io), bounds_(0, io.records) {}

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE void compute(const Point& at) const {
    Bytes x = load_run<g.a[inner]>(io_.in<std::int8_t>() + dot(at, g.a));
    if constexpr (g.arithmetic != Arithmetic::none) {
      const Bytes y = load_run<g.b[inner]>(io_.in<std::int8_t>(1) + dot(at, g.b));
      x = g.arithmetic == Arithmetic::max ? greater_of(x, y) : lesser_of(x, y);
    }
    store_bytes<1, Used>(io_.out<std::int8_t>() + dot(at, g.out), bounds_(x));
  }

 private:
  Operands io_;
  Bounds bounds_;
};

template <class K>
  requires(rescales(K::value().arithmetic))
class RunFormula<K, Int8Map> {
  static constexpr Int8Map g = K::value();

  struct NoTerm {
    NoTerm(ArithmeticRecord /*record*/, int /*input*/) {}
  };
  using Input = std::conditional_t<g.arithmetic == Arithmetic::mul, NoTerm, Term>;

 public:
  explicit RunFormula(const Operands& io) : RunFormula(io, ArithmeticRecord{io.records.head}) {}

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE void compute(const Point& at) const {
    const Bytes x = bounds_.of<divide_up(Used, lanes)>([&](int quarter) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const Ints a = load_run<g.a[inner]>(io_.in<std::int8_t>() + dot(at, g.a), quarter) - zeros_[0];
      const Ints b = load_run<g.b[inner]>(io_.in<std::int8_t>(1) + dot(at, g.b), quarter) - zeros_[1];
      if constexpr (g.arithmetic == Arithmetic::mul)
        return rescale_(a * b);
      else
        return rescale_(g.arithmetic == Arithmetic::add ? a_(a) + b_(b) : a_(a) - b_(b));
    });
    store_bytes<1, Used>(io_.out<std::int8_t>() + dot(at, g.out), x);
  }

 private:
  RunFormula(const Operands& io, ArithmeticRecord record)
      : zeros_{Ints{} + record.zero_point(0), Ints{} + record.zero_point(1)},
        rescale_(Multipliers::all(record.output_multiplier())),
        bounds_(record.output_zero_point(), io.records),
        a_(record, 0),
        b_(record, 1),
        io_(io) {}

  Ints zeros_[2];
  Rescale<Known::nothing> rescale_;
  Bounds bounds_;
  Input a_;
  Input b_;
  Operands io_;
};

template <class K>
class RunFormula<K, Quantize> {
  static constexpr Quantize g = K::value();

 public:
  explicit RunFormula(const Operands& io)
      : io_(io), quantization_(QuantizationRecord{io.records.head}.value()), bounds_(quantization_.zero_point, {}) {}

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE void compute(const Point& at) const {
    const Bytes x = bounds_.of<divide_up(Used, lanes)>([&](int quarter) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const Reals steps = read<Reals>(io_.in() + (dot(at, g.a) + quarter * lanes)) / quantization_.scale;
      const Ints is_number = (as<Ints>(steps) & INT32_MAX) <= 0x7F800000;
      const Ints halves = __builtin_convertvector(2 * clamp(as<Reals>(as<Ints>(steps) & is_number), -256, 256), Ints);
      return halves - halves / 2;
    });
    store_bytes<1, Used>(io_.out<std::int8_t>() + dot(at, g.out), x);
  }

 private:
  Operands io_;
  Quantization quantization_;
  Bounds bounds_;
};

template <class K>
class RunFormula<K, Dequantize> {
  static constexpr Dequantize g = K::value();

 public:
  explicit RunFormula(const Operands& io) : io_(io), quantization_(QuantizationRecord{io.records.head}.value()) {}

  template <int Used>
  CONSTSHAPE_DETAIL_INLINE void compute(const Point& at) const {
    in_pieces<Used, lanes>([&]<int Lanes>(int first, Count<Lanes>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const Ints x = widen(io_.in<std::int8_t>() + (dot(at, g.a) + first)) - quantization_.zero_point;
      store<1, Reals, Lanes>(io_.out() + (dot(at, g.out) + first),
                             __builtin_convertvector(x, Reals) * quantization_.scale);
    });
  }

 private:
  Operands io_;
  Quantization quantization_;
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
