#pragma once

#include <constshape/graph/trace.hpp>
#include <constshape/shape/view.hpp>

#include <type_traits>

namespace constshape::detail {

/// An output in the arena of an engine for `D`.
template <class D, class T, class S>
struct ArenaOutput : View<const T, S> {
  using OutputOf = D;
  explicit ArenaOutput(const T* data) : View<const T, S>(data) {}
};

template <class T, class D>
concept OutputOf = std::is_same_v<typename std::remove_cvref_t<T>::OutputOf, D>;

/// Copying one input into the arena can overwrite such an output before it is read as another input.
template <class D, class... Arguments>
struct FeedbackCheck {
  static constexpr bool failed = outline<D>.totals.inputs > 1 && (OutputOf<Arguments, D> || ...);

  static constexpr Fault fault() {
    constexpr bool in_arena[] = {OutputOf<Arguments, D>...};
    int index = 0;
    while (!in_arena[index]) ++index;
    return make_fault(FaultKind::wrong_view,
                      {"argument ", say(index + 1, Label::argument), " is ", say("in the arena", Label::got),
                       ", where another input can overwrite it. To feed a result back, keep it in a Buffer."});
  }
};

}  // namespace constshape::detail
