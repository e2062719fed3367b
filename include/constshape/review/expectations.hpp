#pragma once

// What else a review can assert. Each has two forms: a truth, and an `expect_` that fails with the reason.

#include <constshape/diagnostics/error.hpp>
#include <constshape/plan/network.hpp>
#include <constshape/review/budget.hpp>
#include <constshape/review/difference.hpp>
#include <constshape/review/frozen.hpp>
#include <constshape/review/stand_ins.hpp>

#include <cstddef>
#include <type_traits>

namespace constshape {

/// In a list of input sizes, the shapes for a network with several inputs.
template <class... Shapes>
struct InputShapes {};

namespace detail {

/// For a check that has `failed`, unless it follows an error.
template <class Check, class... Nets>
constexpr auto truth_of() {
  if constexpr ((is_invalid<Nets> || ...))
    return stand_in::UnknownValue<>{};
  else
    return !Check::failed;
}

template <class Net, Budget Limits>
struct Spending {
  using D = typename Net::Declaration;
  static constexpr bool failed = !affords(Limits, frozen_costs<D>.total) || first_without_kernel(graph_of<D>) >= 0;
  static constexpr Fault fault() { return check_budget(graph_of<D>, declared_costs<D>(), Limits); }
};

template <Budget Limits>
struct Spending<InvalidNetwork, Limits> {
  static constexpr bool failed = false;
};

template <bool ShapesOnly, class A, class B>
struct Contrast {
  static constexpr Fault fault() {
    return (ShapesOnly ? first_shape_difference : first_layer_difference)(graph_of<typename A::Declaration>,
                                                                          graph_of<typename B::Declaration>);
  }
  static constexpr bool failed = !is_invalid<A> && !is_invalid<B> && fault().kind != FaultKind::none;
};

template <auto Function, class Size>
struct AtSize : AtSize<Function, InputShapes<Size>> {};

template <auto Function, class... Shapes>
struct AtSize<Function, InputShapes<Shapes...>> {
  static constexpr bool failed = Checking<Function, Shapes...>::failed;

  static constexpr Fault fault() {
    const Fault& cause = fault_of<Checking<Function, Shapes...>>;
    Fault fault = make_fault(cause.kind, {"with "});
    (append(fault, {fault.facts.size > 0 ? " and " : "", say(Shapes::value, Label::argument)}), ...);
    fault.layer = cause.layer;
    fault.where = cause.where;
    fault.message << ", " << cause.message;
    for (std::size_t i = 0; i < cause.facts.size; ++i) fault.facts.add(cause.facts.items[i]);
    return fault;
  }
};

/// The check for the first size that is refused, so that an error names no other.
template <auto Function, class Size, class... Sizes>
constexpr auto first_refused() {
  if constexpr (sizeof...(Sizes) == 0 || AtSize<Function, Size>::failed)
    return std::type_identity<AtSize<Function, Size>>{};
  else
    return first_refused<Function, Sizes...>();
}

template <auto Function, class... Sizes>
using FirstRefused = typename decltype(first_refused<Function, Sizes...>())::type;

}  // namespace detail

/// Whether an engine can run the network, with its arena, its weights and its MACs within their limits.
template <class Net, Budget Limits>
inline constexpr auto within_budget = detail::truth_of<detail::Spending<Net, Limits>, Net>();

/// Fails with each limit that is passed, its figure and the layer that costs most.
template <class Net, Budget Limits>
inline constexpr bool expect_budget = std::is_void_v<typename detail::Report<detail::Spending<Net, Limits>>::Done>;

/// Whether `Function` is valid at each of these sizes.
template <auto Function, class Size, class... Sizes>
inline constexpr bool valid_for = !detail::FirstRefused<Function, Size, Sizes...>::failed;

/// Fails with the first size that is refused, and its fault.
template <auto Function, class Size, class... Sizes>
inline constexpr bool expect_valid =
    std::is_void_v<typename detail::Report<detail::FirstRefused<Function, Size, Sizes...>>::Done>;

/// Whether two networks compute the same, layer for layer in the order of declaration.
template <class A, class B>
inline constexpr auto same_layers = detail::truth_of<detail::Contrast<false, A, B>, A, B>();

/// Fails with the first layer that differs, and how.
template <class A, class B>
inline constexpr bool expect_same_layers = std::is_void_v<typename detail::Report<detail::Contrast<false, A, B>>::Done>;

/// Whether the inputs, and the layers that have the same name in both, have the same extents.
template <class A, class B>
inline constexpr auto same_shapes = detail::truth_of<detail::Contrast<true, A, B>, A, B>();

/// Fails with the first layer whose extents differ.
template <class A, class B>
inline constexpr bool expect_same_shapes = std::is_void_v<typename detail::Report<detail::Contrast<true, A, B>>::Done>;

}  // namespace constshape
