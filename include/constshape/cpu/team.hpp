#pragma once

// Threads come from OpenMP, and only in a file that is compiled with it.

namespace constshape::detail {

struct Team {
  using Work = void (*)(void* context, int member);

  int size = 1;
  void (*run)(int size, Work work, void* context) = nullptr;  ///< Returns when every member has done its work.
};

// The two forms have different names, so that files with and without OpenMP can be linked together.
#ifdef _OPENMP
inline namespace with_openmp {

inline Team team_of(int threads) {
  return {threads, [](int size, Team::Work work, void* context) {
#pragma omp parallel for num_threads(size) schedule(static)
            for (int member = 0; member < size; ++member) work(context, member);
          }};
}

}  // namespace with_openmp
#else
inline namespace without_openmp {

inline Team team_of(int /*threads*/) { return {}; }

}  // namespace without_openmp
#endif

}  // namespace constshape::detail
