#pragma once

// A call that knows what shape it needs takes a container as well as a view. `ViewCheck` has passed its type.

#include <constshape/shape/container.hpp>
#include <constshape/shape/misfit.hpp>
#include <constshape/shape/strided_view.hpp>
#include <constshape/shape/view.hpp>

namespace constshape::detail {

template <class Argument>
concept SurelyPacked = Typed<Argument> || (!Shaped<Argument> && Flat<Argument>);

template <class T, class Shape, int Number, class Container>
constexpr Location<T> locate_argument(Container& container) {
  Location<T> found = locate_in<T, Shape, Spacing::strided, false>(container);
  found.misfit.argument = Number;
  return found;
}

/// A view or a buffer as it is. A container that does not fit ends the program.
template <class T, class Shape, int Number, class Argument>
constexpr decltype(auto) view_of_argument(Argument& argument) {
  if constexpr (Shaped<Argument>) {
    return argument;
  } else {
    const Location<T> found = locate_argument<T, Shape, Number>(argument);
    if (found.misfit) abort_with(found.misfit);
    if constexpr (Flat<Argument>)
      return View<T, Shape>(found.origin);
    else
      return StridedView<T, Shape>(found.origin, found.strides);
  }
}

}  // namespace constshape::detail
