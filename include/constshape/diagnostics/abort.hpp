#pragma once

#include <cstdio>
#include <cstdlib>

namespace constshape {

/// For a debugger: on bare metal, the message with which the library stopped the program.
inline const char* volatile last_failure = nullptr;

namespace detail {

/// For a call that cannot report a failure, and would otherwise give wrong values in silence.
[[noreturn, gnu::cold]] inline void abort_with(const char* message) {
#ifdef CONSTSHAPE_ON_FAILURE
  CONSTSHAPE_ON_FAILURE(message);
#endif
#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
  static_cast<void>(std::fprintf(stderr, "constshape: %s\n", message));
  std::abort();
#else  // Either of those calls would bring a heap into firmware.
  last_failure = message;
  __builtin_trap();
#endif
}

}  // namespace detail
}  // namespace constshape
