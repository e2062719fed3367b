#pragma once

// The primitives of the int8 kernels for AVX2 and AVX-512, each with or without VNNI. primitives.hpp describes them.

#include <constshape/backends/cpu/int8/vectors.hpp>

#ifdef CONSTSHAPE_DETAIL_X86_STAND_INS  // Tests set this, to run instructions that their processor lacks.
#include CONSTSHAPE_DETAIL_X86_STAND_INS
#else
#include <constshape/backends/cpu/int8/x86_instructions.hpp>
#endif

#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

inline constexpr int vector_registers = 2 * lanes;
inline constexpr bool loads_inputs_ahead = false;

#ifdef CONSTSHAPE_DETAIL_INT8_DOT
inline constexpr int input_offset = 128;  // VNNI takes one side as unsigned.
inline constexpr int spare_registers = 1;
inline constexpr int sums_in_flight = 10;

CONSTSHAPE_DETAIL_INLINE Ints load_inputs(const std::int8_t* from) { return as<Ints>(read<Bytes>(from) ^ INT8_MIN); }
CONSTSHAPE_DETAIL_INLINE Ints load_weights(const std::int8_t* from) { return read<Ints>(from); }
CONSTSHAPE_DETAIL_INLINE void add_products(Ints& sum, Ints inputs, Ints weights) { vpdpbusd(sum, inputs, weights); }
#else
inline constexpr int input_offset = 0;
inline constexpr int spare_registers = 2;
inline constexpr int sums_in_flight = 2;

CONSTSHAPE_DETAIL_INLINE Ints load_inputs(const std::int8_t* from) { return as<Ints>(vpmovsxbw(from)); }
CONSTSHAPE_DETAIL_INLINE Ints load_weights(const std::int8_t* from) { return load_inputs(from); }
CONSTSHAPE_DETAIL_INLINE void add_products(Ints& sum, Ints inputs, Ints weights) {
  vpaddd(sum, vpmaddwd(weights, inputs));
}
#endif

constexpr int slot(int lane, int index) { return lane * word_size + index; }

using Spread = Ints;
CONSTSHAPE_DETAIL_INLINE Spread spread(const Operand* word) { return Ints{} + read<std::int32_t>(word); }

CONSTSHAPE_DETAIL_INLINE Ints widen(const std::int8_t* from) { return vpmovsxbd(from); }

template <int Count>
CONSTSHAPE_DETAIL_INLINE Ints interleave(const std::int8_t* const (&from)[Count]) {
  constexpr int bits = 32 / word_size;
  Ints words = widen(from[Count - 1]) << (bits * (Count - 1));
  CONSTSHAPE_DETAIL_UNROLL
  for (int i = 0; i < Count - 1; ++i) words |= (widen(from[i]) & ((1 << bits) - 1)) << (bits * i);
  return input_offset == 0 ? words : as<Ints>(as<Bytes>(words) ^ INT8_MIN);
}

/// Each lane takes the one that `Source` names among those of `a` and then `b`.
template <int (&Source)(int), class V, int... Lane>
CONSTSHAPE_DETAIL_INLINE V shuffle(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Source(Lane)...);
#else
  return __builtin_shuffle(a, b, Ints{std::integral_constant<int, Source(Lane)>::value...});
#endif
}

inline constexpr std::make_integer_sequence<int, lanes> each_lane;

// Each is one instruction. All but the last work within 16 bytes, as packing does, and the last undoes that.
constexpr int unpack_low(int lane) { return lane % 2 * lanes + lane / 4 * 4 + lane % 4 / 2; }
constexpr int unpack_high(int lane) { return unpack_low(lane) + 2; }
constexpr int odd_lanes(int lane) { return lane % 4 / 2 * lanes + lane / 4 * 4 + lane % 2 * 2 + 1; }
constexpr int after_packing(int lane) { return lane % (lanes / 4) * 4 + lane / (lanes / 4); }

/// x86 multiplies only half of the lanes to 64 bits at once.
struct Products {
  Longs low;
  Longs high;

  /// Each lane's number has the low half `a` and the high half `b`.
  CONSTSHAPE_DETAIL_INLINE static Products join(Ints a, Ints b) {
    return {as<Longs>(shuffle<unpack_low>(a, b, each_lane)), as<Longs>(shuffle<unpack_high>(a, b, each_lane))};
  }

  /// Of the low halves.
  CONSTSHAPE_DETAIL_INLINE Products operator*(const Products& other) const {
    return {vpmuldq(as<Ints>(low), as<Ints>(other.low)), vpmuldq(as<Ints>(high), as<Ints>(other.high))};
  }
  CONSTSHAPE_DETAIL_INLINE Products operator+(const Products& other) const {
    return {low + other.low, high + other.high};
  }
  CONSTSHAPE_DETAIL_INLINE Ints high_halves() const {
    return as<Ints>(shuffle<odd_lanes>(as<Reals>(low), as<Reals>(high), each_lane));
  }
};

/// With `~Ints{}` for the ones, nvcc fails an assertion of its own.
CONSTSHAPE_DETAIL_INLINE Ints low_bits(Ints count) { return ~(filled<Ints>(-1) << count); }

template <Known Case>
class Rescale {
 public:
  CONSTSHAPE_DETAIL_INLINE explicit Rescale(const Multipliers& m)
      : fraction_(Products::join(m.fraction, m.fraction)), left_(m.left), right_(m.right), mask_(low_bits(m.right)) {}

  CONSTSHAPE_DETAIL_INLINE Ints operator()(Ints x) const {
    x <<= left_;
    const Products product = Products::join(x, x) * fraction_ + Products{Longs{} + (1 << 30), Longs{} + (1 << 30)};
    x = (product + product).high_halves();
    return (x >> right_) - ((x & mask_) + (x >> 31) > mask_ >> 1);
  }

 private:
  Products fraction_;
  Ints left_;
  Ints right_;
  Ints mask_;
};

/// A spare bit lets the product fall in its high half, with room there to add the half that the shift rounds by.
template <>
class Rescale<Known::small> {
 public:
  CONSTSHAPE_DETAIL_INLINE explicit Rescale(const Multipliers& m)
      : fraction_(Products::join(m.fraction, m.fraction)),
        left_(m.left + 1),
        right_(m.right),
        rounds_down_below_((m.right == 0) & INT32_MIN) {
    const Ints mask = low_bits(m.right);
    halves_ = Products::join(Ints{} + INT32_MIN, mask - (mask >> 1));
  }

  CONSTSHAPE_DETAIL_INLINE Ints operator()(Ints x) const {
    x <<= left_;
    const Ints product = (Products::join(x, x) * fraction_ + halves_).high_halves();
    return (Ints(x < rounds_down_below_) ? product - 1 : product) >> right_;  // nvcc 12.2 needs the cast.
  }

 private:
  Products fraction_;
  Products halves_{};
  Ints left_;
  Ints right_;
  /// 0, so that halves round away from it. With no shift there are no halves, and nothing is below this.
  Ints rounds_down_below_;
};

/// When halves all round up, the two roundings are one: (x * fraction + 2^30 + 2^(30 + right)) >> (31 + right).
template <>
class Rescale<Known::clipped> {
 public:
  CONSTSHAPE_DETAIL_INLINE explicit Rescale(const Multipliers& m)
      : fraction_(Products::join(m.fraction, m.fraction)), right_(m.right - 1) {
    const Ints half = (Ints{} + 1) << right_;
    halves_ = Products::join(half << 31 | 1 << 30, half >> 1);
  }

  CONSTSHAPE_DETAIL_INLINE Ints operator()(Ints x) const {
    return (Products::join(x, x) * fraction_ + halves_).high_halves() >> right_;
  }

 private:
  Products fraction_;
  Products halves_{};
  Ints right_;
};

CONSTSHAPE_DETAIL_INLINE Bytes narrow(const Ints (&x)[4], Shorts offset) {
  const Bytes packed = vpacksswb(vpaddsw(vpackssdw(x[0], x[1]), offset), vpaddsw(vpackssdw(x[2], x[3]), offset));
  return as<Bytes>(shuffle<after_packing>(as<Ints>(packed), as<Ints>(packed), each_lane));
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
