#pragma once

#include <constshape/config/compiler.hpp>

#include <cstdio>
#include <cstdlib>

namespace constshape {

/// For a debugger: on bare metal, the message with which the library stopped the program.
inline const char* volatile last_failure = nullptr;

namespace detail {

/// For a call that cannot report a failure, and would otherwise give wrong values in silence.
[[noreturn]] CONSTSHAPE_DETAIL_COLD inline void abort_with(const char* message) {
#ifdef CONSTSHAPE_ON_FAILURE
  CONSTSHAPE_ON_FAILURE(message);
#endif
#ifdef CONSTSHAPE_DETAIL_HAS_STDERR
  static_cast<void>(std::fprintf(stderr, "constshape: %s\n", message));
  std::abort();
#else
  last_failure = message;
  CONSTSHAPE_DETAIL_TRAP();
#endif
}

}  // namespace detail
}  // namespace constshape
