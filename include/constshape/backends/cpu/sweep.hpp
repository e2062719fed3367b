#pragma once

// Walks the space of a geometry that has a formula for each point, in runs along its innermost loop.

#include <constshape/backends/cpu/tasks.hpp>
#include <constshape/primitives/team.hpp>
#include <constshape/shape/checked.hpp>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <class K>
class Sweep {
  static constexpr Point space = K::value().space;
  static constexpr int longest_run = 4096;

  /// The tasks are the turns of this loop: the first that has enough of them, or else the last, in whole runs.
  static constexpr int split = [] {
    int loop = 0;
    while (loop < inner && space[loop] < 8) ++loop;
    return loop;
  }();

 public:
  static constexpr int tasks = split == inner ? divide_up(space[inner], longest_run) : space[split];

  /// Calls `visit(first point, Count<length>)` for each run. The loops are written out, since g++ optimises the body
  /// again in every function that it is inlined into.
  template <class Visit>
  CONSTSHAPE_DETAIL_INLINE static void for_each_run(Range wanted, const Visit& visit) {
    Point first{};
    Point end = space;
    first[split] = wanted.first;
    end[split] = wanted.end;
    for (int a = first[0]; a < end[0]; ++a)
      for (int b = first[1]; b < end[1]; ++b)
        for (int c = first[2]; c < end[2]; ++c)
          for (int d = first[3]; d < end[3]; ++d)
            for (int e = first[4]; e < end[4]; ++e)
              if constexpr (split == inner && tasks > 1)
                in_pieces<space[inner], longest_run>(wanted, [&](int f, auto length) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
                  visit(Point{{a, b, c, d, e, f}}, length);
                });
              else
                visit(Point{{a, b, c, d, e, 0}}, Count<space[inner]>{});
  }
};

/// Runs a geometry by its own formula.
template <class K>
class FormulaKernel : public Kernel {
 public:
  static constexpr const char* name = "formula";
  static constexpr int tasks = Sweep<K>::tasks;

  static void run(const Operands& operands, const Share& share) {
    const Operands io = operands;  // A copy that no store can change, so its pointers stay in registers.
    Sweep<K>::for_each_run(share.tasks, [&]<int Length>(Point at, Count<Length>) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      compute<(K::value().lanewise() ? lanes : 1), Length>(at, io);
    });
  }

 private:
  /// Whole vectors, and then narrower ones for what is left.
  template <int Lanes, int Length>
  CONSTSHAPE_DETAIL_INLINE static void compute(Point at, const Operands& io) {
    if constexpr (Length >= Lanes)
      for (int turn = 0; turn < Length / Lanes; ++turn, at[inner] += Lanes)
        K::Geometry::template compute<ForTarget<K>, Floats<Lanes>>(at, io);
    if constexpr (Length % Lanes != 0) compute<(Lanes > 4 ? Lanes / 2 : 1), Length % Lanes>(at, io);
  }
};

/// Runs work that has phases, with one thread for each of its tasks.
template <class K>
struct SoloKernel : Kernel {
  static constexpr const char* name = "phases";
  static constexpr int tasks = K::value().tasks();

  static void run(const Operands& operands, const Share& share) {
    const Operands io = operands;
    for (int task = share.tasks.first; task < share.tasks.end; ++task)
      K::Geometry::template cooperate<ForTarget<K>>(Solo{}, task, io);
  }
};

/// Runs a user's layer that fills its whole output in one call.
template <class K>
struct WholeKernel : Kernel {
  static constexpr const char* name = "user's";
  static constexpr int tasks = 1;

  static void run(const Operands& io, const Share& /*share*/) { K::Geometry::template run_whole<ForTarget<K>>(io); }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
