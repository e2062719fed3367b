#pragma once

// The innermost loop of an int8 convolution: 16 products in 15 instructions. It is assembly because no compiler
// chooses ldm, and because it needs 12 of the 14 registers.

#include <constshape/backends/micro/dsp.hpp>

#include <cstdint>

// clang-format off
// The inputs go to r0-r3, and the even and the odd weights to ip and lr.
#define CONSTSHAPE_DETAIL_STEP        \
  "ldmia %[columns]!, {r0-r3}\n"      \
  "ldr lr, [%[weights], %[apart]]\n"  \
  "sxtb16 ip, lr\n"                   \
  "sxtb16 lr, lr, ror #8\n"           \
  "smlad %[c], r0, ip, %[c]\n"        \
  "smlad %[d], r2, ip, %[d]\n"        \
  "smlad %[c], r1, lr, %[c]\n"        \
  "smlad %[d], r3, lr, %[d]\n"        \
  "ldr lr, [%[weights]], #4\n"        \
  "sxtb16 ip, lr\n"                   \
  "sxtb16 lr, lr, ror #8\n"           \
  "smlad %[a], r0, ip, %[a]\n"        \
  "smlad %[b], r2, ip, %[b]\n"        \
  "smlad %[a], r1, lr, %[a]\n"        \
  "smlad %[b], r3, lr, %[b]\n"

// The same for weights at any address, in 21 instructions.
#define CONSTSHAPE_DETAIL_BYTEWISE_STEP                 \
  "ldmia %[columns]!, {r0-r3}\n"                        \
  "ldrsb lr, [%[weights], %[apart] + 2]\n"              \
  "ldrsb ip, [%[weights], %[apart]]\n"                  \
  CONSTSHAPE_DETAIL_PACK_AND_ADD("c", "r0", "d", "r2")  \
  "ldrsb lr, [%[weights], %[apart] + 3]\n"              \
  "ldrsb ip, [%[weights], %[apart] + 1]\n"              \
  CONSTSHAPE_DETAIL_PACK_AND_ADD("c", "r1", "d", "r3")  \
  "ldrsb lr, [%[weights], #3]\n"                        \
  "ldrsb ip, [%[weights], #1]\n"                        \
  CONSTSHAPE_DETAIL_PACK_AND_ADD("a", "r1", "b", "r3")  \
  "ldrsb lr, [%[weights], #2]\n"                        \
  "ldrsb ip, [%[weights]], #4\n"                        \
  CONSTSHAPE_DETAIL_PACK_AND_ADD("a", "r0", "b", "r2")

#define CONSTSHAPE_DETAIL_PACK_AND_ADD(left_sum, left, right_sum, right)  \
  "pkhbt ip, ip, lr, lsl #16\n"                                           \
  "smlad %[" left_sum "], " left ", ip, %[" left_sum "]\n"                \
  "smlad %[" right_sum "], " right ", ip, %[" right_sum "]\n"

// Repeats a step `Steps` times: in a loop of eight, and then what is left. Not with .rept, since the compiler judges
// the reach of its branches by counting lines.
#define CONSTSHAPE_DETAIL_REPEAT(step)                                                               \
  if constexpr (Steps >= 8) {                                                                        \
    const Halves* const end = columns + Steps / 8 * 32;                                              \
    CONSTSHAPE_DETAIL_STEPS("1:\n" step step step step step step step step                           \
                            "ldr r0, %[end]\ncmp r0, %[columns]\nbne 1b",                            \
                            [apart] "i"(Apart), [end] "m"(end));                                     \
  }                                                                                                  \
  if constexpr ((Steps & 4) != 0) CONSTSHAPE_DETAIL_STEPS(step step step step, [apart] "i"(Apart));  \
  if constexpr ((Steps & 2) != 0) CONSTSHAPE_DETAIL_STEPS(step step, [apart] "i"(Apart));            \
  if constexpr ((Steps & 1) != 0) CONSTSHAPE_DETAIL_STEPS(step, [apart] "i"(Apart))

#define CONSTSHAPE_DETAIL_STEPS(text, ...)                          \
  asm volatile(text                                                 \
      : [a] "+r"(a), [b] "+r"(b), [c] "+r"(c), [d] "+r"(d),         \
        [columns] "+r"(next_columns), [weights] "+r"(next_weights)  \
      : __VA_ARGS__                                                 \
      : "r0", "r1", "r2", "r3", "ip", "lr", "cc", "memory")
// clang-format on

namespace constshape::micro::detail::dsp {

/// A load's offset, which is at most 4,095, must reach the last byte of a word of the second filter.
inline constexpr int max_depth = 4092;

/// The sums of two filters at two pixels.
struct RegisterTile {
  std::int32_t first[2];  ///< Of one filter, at each pixel.
  std::int32_t second[2];

  /// Adds four inputs of each pixel. `columns` has the even and odd halves of one pixel and then of the other.
  CONSTSHAPE_DETAIL_INLINE void add(const Halves* columns, Bytes first_weights, Bytes second_weights) {
    add(first, columns, even(first_weights), odd(first_weights));
    add(second, columns, even(second_weights), odd(second_weights));
  }

  CONSTSHAPE_DETAIL_INLINE static void add(std::int32_t (&sums)[2], const Halves* columns, Halves evens, Halves odds) {
    sums[0] = add_products(add_products(sums[0], columns[0], evens), columns[1], odds);
    sums[1] = add_products(add_products(sums[1], columns[2], evens), columns[3], odds);
  }

  /// The same `Steps` times from memory, moving both pointers on. The second filter is `Apart` after the first.
  template <int Steps, int Apart, bool Aligned>
  CONSTSHAPE_DETAIL_INLINE void add_next(const Halves*& columns, const std::int8_t*& weights) {
#if CONSTSHAPE_DETAIL_DSP && defined(__OPTIMIZE__)  // Without optimisation, g++ cannot find the registers.
    // Left to choose, g++ at times finds no registers. r7 may hold the frame pointer, and r9 is the platform's.
    register std::int32_t a asm("r4") = first[0];
    register std::int32_t b asm("r5") = first[1];
    register std::int32_t c asm("r10") = second[0];
    register std::int32_t d asm("r11") = second[1];
    register const Halves* next_columns asm("r8") = columns;
    register const std::int8_t* next_weights asm("r6") = weights;
    if constexpr (Aligned) {
      CONSTSHAPE_DETAIL_REPEAT(CONSTSHAPE_DETAIL_STEP);
    } else {
      CONSTSHAPE_DETAIL_REPEAT(CONSTSHAPE_DETAIL_BYTEWISE_STEP);
    }
    *this = {{a, b}, {c, d}};
    columns = next_columns;
    weights = next_weights;
#else
    const auto load = [](const std::int8_t* from) { return Aligned ? load_aligned(from) : load_bytes<4>(from); };
    for (int i = 0; i < Steps; ++i, columns += 4, weights += 4) add(columns, load(weights), load(weights + Apart));
#endif
  }
};

}  // namespace constshape::micro::detail::dsp

#undef CONSTSHAPE_DETAIL_STEP
#undef CONSTSHAPE_DETAIL_BYTEWISE_STEP
#undef CONSTSHAPE_DETAIL_PACK_AND_ADD
#undef CONSTSHAPE_DETAIL_REPEAT
#undef CONSTSHAPE_DETAIL_STEPS
