#pragma once

// Threads come from OpenMP, and only in a file that is compiled with it.

#ifdef _OPENMP
#include <cfenv>
#endif

namespace constshape::detail {

struct Team {
  using Work = void (*)(void* context, int member);

  int size = 1;
  void (*run)(int size, Work work, void* context) = nullptr;  ///< Returns when every member has done its work.
};

// The two forms have different names, so that files with and without OpenMP can be linked together.
#ifdef _OPENMP
inline namespace with_openmp {

/// Each member takes on the caller's floating-point mode for the while, since results must not depend on who works.
inline void run_team(int size, Team::Work work, void* context) {
  std::fenv_t callers{};
  std::fegetenv(&callers);
#pragma omp parallel for num_threads(size) schedule(static)
  for (int member = 0; member < size; ++member) {
    std::fenv_t own{};
    std::fegetenv(&own);
    std::fesetenv(&callers);
    work(context, member);
    std::fesetenv(&own);
  }
}

inline Team team_of(int threads) { return {threads, run_team}; }

}  // namespace with_openmp
#else
inline namespace without_openmp {

inline Team team_of(int /*threads*/) { return {}; }

}  // namespace without_openmp
#endif

}  // namespace constshape::detail
