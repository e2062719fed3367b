#pragma once

// Files share their inline functions, the standard library's too, and the linker keeps any one copy. So if files are
// built with different -march flags, one for an old processor can come to run the instructions of a new one. These two
// guards make that fail on every machine, with its cause.

#include <constshape/config/compiler.hpp>
#include <constshape/target/features.hpp>

#include <cstdio>
#include <cstdlib>

// nvcc is seldom given the -march of the rest of a program.
#if defined(CONSTSHAPE_DETAIL_GNU_EXTENSIONS) && !defined(CONSTSHAPE_DETAIL_NVCC)
namespace constshape::detail {

#define CONSTSHAPE_DETAIL_MIXED_TARGETS                                                                                \
  "constshape: files that share code have different -march flags. Give all the same, and use cpu::Variant for faster " \
  "kernels"

#ifdef __ELF__
/// The linker keeps one copy for each set of features, and every copy defines the same symbol.
template <Features>
[[gnu::used, gnu::noinline, gnu::visibility("hidden")]] inline void refuse_mixed_objects() {
  // NOLINTNEXTLINE(portability-no-assembler)
  __asm__(".globl \"" CONSTSHAPE_DETAIL_MIXED_TARGETS "\"\n.hidden \"" CONSTSHAPE_DETAIL_MIXED_TARGETS
          "\"\n\"" CONSTSHAPE_DETAIL_MIXED_TARGETS "\":");
}
template void refuse_mixed_objects<built_features>();
#endif

/// It is shared whenever the standard library's functions are.
[[gnu::visibility("default")]] inline Features features_of_shared_code() { return built_features; }

/// Shared libraries meet only when the program starts. This runs before their other constructors.
[[gnu::constructor(101)]] static void refuse_mixed_libraries() {
  Features (*const volatile whichever_was_kept)() = features_of_shared_code;
  if (whichever_was_kept() == built_features) return;
  static_cast<void>(std::fputs(CONSTSHAPE_DETAIL_MIXED_TARGETS "\n", stderr));
  std::abort();
}

}  // namespace constshape::detail
#endif
