#pragma once

// The optional instructions that a compiler may use of its own accord: those that this file is built for, and those
// that the processor has.

#include <constshape/config/compiler.hpp>

#include <cstddef>
#include <cstdint>

#if defined(__x86_64__) || defined(__i386__)
#ifdef CONSTSHAPE_DETAIL_GNU_EXTENSIONS
#include <cpuid.h>
#endif
#elif defined(__linux__)
#include <sys/auxv.h>
#endif

#define CONSTSHAPE_DETAIL_QUOTE(word) #word
#define CONSTSHAPE_DETAIL_SPELL(macro) CONSTSHAPE_DETAIL_QUOTE(macro)

/// A macro that is not defined is spelled as its own name.
#define CONSTSHAPE_DETAIL_FEATURE(macro, word, bit) {CONSTSHAPE_DETAIL_SPELL(macro)[0] != '_', word, bit}

namespace constshape::detail {

struct Feature {
  bool is_built_for;
  int word;  ///< Where the processor reports it.
  int bit;
};

// The table differs from file to file, so it is static, as is all that reads it.
// clang-format off
#if defined(__x86_64__) || defined(__i386__)
// The words are CPUID's: ECX of leaf 1; EBX, ECX and EDX of leaf 7; EAX and EDX of its subleaf 1; ECX of 0x80000001.
static constexpr Feature feature_table[] = {
    CONSTSHAPE_DETAIL_FEATURE(__SSE3__, 0, 0),          CONSTSHAPE_DETAIL_FEATURE(__SSSE3__, 0, 9),
    CONSTSHAPE_DETAIL_FEATURE(__FMA__, 0, 12),          CONSTSHAPE_DETAIL_FEATURE(__SSE4_1__, 0, 19),
    CONSTSHAPE_DETAIL_FEATURE(__SSE4_2__, 0, 20),       CONSTSHAPE_DETAIL_FEATURE(__MOVBE__, 0, 22),
    CONSTSHAPE_DETAIL_FEATURE(__POPCNT__, 0, 23),       CONSTSHAPE_DETAIL_FEATURE(__AVX__, 0, 28),
    CONSTSHAPE_DETAIL_FEATURE(__F16C__, 0, 29),         CONSTSHAPE_DETAIL_FEATURE(__BMI__, 1, 3),
    CONSTSHAPE_DETAIL_FEATURE(__AVX2__, 1, 5),          CONSTSHAPE_DETAIL_FEATURE(__BMI2__, 1, 8),
    CONSTSHAPE_DETAIL_FEATURE(__AVX512F__, 1, 16),      CONSTSHAPE_DETAIL_FEATURE(__AVX512DQ__, 1, 17),
    CONSTSHAPE_DETAIL_FEATURE(__AVX512IFMA__, 1, 21),   CONSTSHAPE_DETAIL_FEATURE(__AVX512ER__, 1, 27),
    CONSTSHAPE_DETAIL_FEATURE(__AVX512CD__, 1, 28),     CONSTSHAPE_DETAIL_FEATURE(__AVX512BW__, 1, 30),
    CONSTSHAPE_DETAIL_FEATURE(__AVX512VL__, 1, 31),     CONSTSHAPE_DETAIL_FEATURE(__AVX512VBMI__, 2, 1),
    CONSTSHAPE_DETAIL_FEATURE(__AVX512VBMI2__, 2, 6),   CONSTSHAPE_DETAIL_FEATURE(__GFNI__, 2, 8),
    CONSTSHAPE_DETAIL_FEATURE(__AVX512VNNI__, 2, 11),   CONSTSHAPE_DETAIL_FEATURE(__AVX512BITALG__, 2, 12),
    CONSTSHAPE_DETAIL_FEATURE(__AVX512VPOPCNTDQ__, 2, 14), CONSTSHAPE_DETAIL_FEATURE(__AVX512FP16__, 3, 23),
    CONSTSHAPE_DETAIL_FEATURE(__AVXVNNI__, 4, 4),       CONSTSHAPE_DETAIL_FEATURE(__AVX512BF16__, 4, 5),
    CONSTSHAPE_DETAIL_FEATURE(__AVXVNNIINT8__, 5, 4),   CONSTSHAPE_DETAIL_FEATURE(__APX_F__, 5, 21),
    CONSTSHAPE_DETAIL_FEATURE(__LZCNT__, 6, 5),         CONSTSHAPE_DETAIL_FEATURE(__SSE4A__, 6, 6),
    CONSTSHAPE_DETAIL_FEATURE(__XOP__, 6, 11),          CONSTSHAPE_DETAIL_FEATURE(__FMA4__, 6, 16),
    CONSTSHAPE_DETAIL_FEATURE(__TBM__, 6, 21)};
#elif defined(__aarch64__)
// The words are Linux's AT_HWCAP and AT_HWCAP2.
static constexpr Feature feature_table[] = {
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_CRC32, 0, 7),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_ATOMICS, 0, 8),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC, 0, 10),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_QRDMX, 0, 12),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_COMPLEX, 0, 14),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_RCPC, 0, 15),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_SHA3, 0, 17),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_DOTPROD, 0, 20),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_SVE, 0, 22),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_SVE2, 1, 1),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_MATMUL_INT8, 1, 13),
    CONSTSHAPE_DETAIL_FEATURE(__ARM_FEATURE_BF16_VECTOR_ARITHMETIC, 1, 14)};
#else
static constexpr Feature feature_table[] = {CONSTSHAPE_DETAIL_FEATURE(__ARM_NEON, 0, 12)};
#endif
// clang-format on

/// A bit for each row of the table.
using Features = std::uint64_t;

static constexpr Features features_where(const auto& holds) {
  Features found = 0;
  for (const Feature& feature : feature_table) found = found << 1U | (holds(feature) ? 1U : 0U);
  return found;
}

static constexpr Features built_features = features_where([](const Feature& feature) { return feature.is_built_for; });

/// On a system that does not tell, only those that this file is built for.
[[maybe_unused]] static Features processor_features() {
  unsigned words[7]{};
#if defined(__x86_64__) || defined(__i386__)
#ifdef CONSTSHAPE_DETAIL_GNU_EXTENSIONS
  unsigned other = 0;
  __get_cpuid(1, &other, &other, &words[0], &other);
  __get_cpuid_count(7, 0, &other, &words[1], &words[2], &words[3]);
  __get_cpuid_count(7, 1, &words[4], &other, &other, &words[5]);
  __get_cpuid(0x80000001U, &other, &other, &words[6], &other);
  // The operating system must also save the wider registers.
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx")) words[0] &= ~unsigned{bit_AVX};
  if (!__builtin_cpu_supports("avx512f")) words[1] &= ~unsigned{bit_AVX512F};
#endif
#elif defined(__linux__)
  words[0] = static_cast<unsigned>(getauxval(AT_HWCAP));
  words[1] = static_cast<unsigned>(getauxval(AT_HWCAP2));
#endif
  return built_features |
         features_where([&](const Feature& feature) { return (words[feature.word] >> feature.bit & 1U) != 0; });
}

}  // namespace constshape::detail
