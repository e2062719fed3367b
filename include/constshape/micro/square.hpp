#pragma once

// The innermost loop of an int8 convolution: 16 products in 15 instructions. It is assembly because no compiler
// chooses ldm, and because it needs 12 of the 14 registers.

#include <constshape/micro/dsp.hpp>

#include <cstdint>

// clang-format off
#define CONSTSHAPE_DETAIL_STEP              \
  "ldmia %[columns]!, {r0-r3}\n"            \
  "ldr %[odds], [%[weights], %[apart]]\n"   \
  "sxtb16 %[evens], %[odds]\n"              \
  "sxtb16 %[odds], %[odds], ror #8\n"       \
  "smlad %[c], r0, %[evens], %[c]\n"        \
  "smlad %[d], r2, %[evens], %[d]\n"        \
  "smlad %[c], r1, %[odds], %[c]\n"         \
  "smlad %[d], r3, %[odds], %[d]\n"         \
  "ldr %[odds], [%[weights]], #4\n"         \
  "sxtb16 %[evens], %[odds]\n"              \
  "sxtb16 %[odds], %[odds], ror #8\n"       \
  "smlad %[a], r0, %[evens], %[a]\n"        \
  "smlad %[b], r2, %[evens], %[b]\n"        \
  "smlad %[a], r1, %[odds], %[a]\n"         \
  "smlad %[b], r3, %[odds], %[b]\n"

// Not .rept, since the compiler judges the reach of its branches by counting lines.
#define CONSTSHAPE_DETAIL_TWICE(text) text text
#define CONSTSHAPE_DETAIL_FOUR_STEPS CONSTSHAPE_DETAIL_TWICE(CONSTSHAPE_DETAIL_TWICE(CONSTSHAPE_DETAIL_STEP))

#define CONSTSHAPE_DETAIL_STEPS(text, ...)                                                                  \
  asm volatile(text                                                                                         \
      : [a] "+r"(first[0]), [b] "+r"(first[1]), [c] "+r"(second[0]), [d] "+r"(second[1]),                   \
        [columns] "+r"(columns), [weights] "+r"(weights), [evens] "=&r"(evens), [odds] "=&r"(odds)          \
      : __VA_ARGS__                                                                                         \
      : "r0", "r1", "r2", "r3", "cc", "memory")
// clang-format on

namespace constshape::micro::detail::dsp {

/// The largest offset that a load can hold.
inline constexpr int max_depth = 4095;

/// The sums of two filters at two pixels.
struct Square {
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
  template <int Steps, int Apart>
  CONSTSHAPE_DETAIL_INLINE void add_next(const Halves*& columns, const std::int8_t*& weights) {
#if CONSTSHAPE_DETAIL_DSP && defined(__OPTIMIZE__)  // Without optimisation, g++ cannot find the registers.
    [[maybe_unused]] Halves evens;
    [[maybe_unused]] Halves odds;
    if constexpr (Steps >= 8) {
      const Halves* const end = columns + Steps / 8 * 32;
      CONSTSHAPE_DETAIL_STEPS("1:\n" CONSTSHAPE_DETAIL_TWICE(CONSTSHAPE_DETAIL_FOUR_STEPS)  //
                              "ldr r0, %[end]\ncmp r0, %[columns]\nbne 1b",
                              [apart] "i"(Apart), [end] "m"(end));
    }
    if constexpr ((Steps & 4) != 0) CONSTSHAPE_DETAIL_STEPS(CONSTSHAPE_DETAIL_FOUR_STEPS, [apart] "i"(Apart));
    if constexpr ((Steps & 2) != 0)
      CONSTSHAPE_DETAIL_STEPS(CONSTSHAPE_DETAIL_TWICE(CONSTSHAPE_DETAIL_STEP), [apart] "i"(Apart));
    if constexpr ((Steps & 1) != 0) CONSTSHAPE_DETAIL_STEPS(CONSTSHAPE_DETAIL_STEP, [apart] "i"(Apart));
#else
    for (int i = 0; i < Steps; ++i, columns += 4, weights += 4) add(columns, load(weights), load(weights + Apart));
#endif
  }
};

}  // namespace constshape::micro::detail::dsp

#undef CONSTSHAPE_DETAIL_STEP
#undef CONSTSHAPE_DETAIL_TWICE
#undef CONSTSHAPE_DETAIL_FOUR_STEPS
#undef CONSTSHAPE_DETAIL_STEPS
