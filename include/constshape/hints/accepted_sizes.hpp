#pragma once

// Solves a network backwards, for its input. As in input_sizes.hpp, only D, H and W are changed.

#include <constshape/diagnostics/error.hpp>
#include <constshape/hints/hints.hpp>
#include <constshape/hints/input_sizes.hpp>
#include <constshape/hints/pattern_search.hpp>
#include <constshape/shape/unknown_value.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>

namespace constshape {

namespace detail {

template <class Count = stand_in::UnknownCount>
struct UnknownSizes : stand_in::UnknownValue<Count> {
  static constexpr Count first = stand_in::unknown_count, period = first;
  static constexpr stand_in::UnknownValue<Count> last{}, smallest{}, largest{};

  constexpr UnknownSizes along(Axis /*axis*/) const { return {}; }
  constexpr UnknownSizes between(std::int64_t /*low*/, std::int64_t /*high*/) const { return {}; }
  constexpr stand_in::UnknownValue<Count> at_least(std::int64_t /*size*/) const { return {}; }
  constexpr stand_in::UnknownValue<Count> at_most(std::int64_t /*size*/) const { return {}; }
  constexpr stand_in::UnknownValue<Count> covers(std::int64_t /*size*/) const { return {}; }
  constexpr stand_in::UnknownValue<Count> text() const { return {}; }
};

/// A size that works, from which the searches start: the declared one, or else the nearest.
template <auto Function, class... Inputs>
struct Foothold {
  using D = Declared<Function, Inputs...>;
  static constexpr ShapeValue image = first_image_of<Inputs...>();
  static constexpr Size declared = size_of(image);

  static constexpr SizeSearch search = [] {
    constexpr SizeSearch above =
        finished<D, nearest_search(D::follows_error ? Size{} : declared, 1, effort_for_a_query)>();
    if constexpr (above.found || D::follows_error)
      return above;
    else
      return finished<D, nearest_search(declared, -1, effort_for_a_query)>();
  }();
  static constexpr bool failed = !search.found && !D::follows_error;

  static constexpr Fault fault() {
    if (!declared.empty()) return Hinted<D>::fault();
    return make_fault(FaultKind::unknown_axis, {"no input has an ", say("axis", Label::option),
                                                " D, H or W to change. Declare one as an image, such as NHWC or NWC."});
  }
};

/// Along the axis at this place in `size_axes`, which the input has.
template <class From, int Place>
struct Pattern {
  static constexpr SizeLine line{From::declared, From::search.size, Place};
  static constexpr auto replay =
      finished<typename From::D, Replay<PatternSearch>{pattern_search<typename From::D>(line)}>();
  static constexpr bool failed = !replay.solved;
  static constexpr SizeSet sizes = failed ? SizeSet{} : replay.result();
  static constexpr bool partial = !sizes.covers(INT64_MAX);

  static constexpr Fault fault() {
    return make_fault(
        FaultKind::unsolved,
        {"the search along ", say(size_axes[Place]), " does not end within ", say(most_traces, Label::limit),
         " traces and ", say(most_traced_layers, Label::limit),
         " traced layers, or the function cannot be evaluated for some size. Ask about a part of the network."});
  }
};

template <class From, Axis Along>
struct AcceptedSizes {
  static constexpr int place = static_cast<int>(Along) - static_cast<int>(Axis::D);
  static constexpr bool has_axis = Along >= Axis::D && Along <= Axis::W && From::image.position(Along) >= 0;
  static constexpr bool searches = From::search.found && has_axis;
  using Found = std::conditional_t<searches, Pattern<From, searches ? place : 0>, From>;
  static constexpr bool failed = Found::failed || (From::search.found && !has_axis);

  static constexpr Fault fault() {
    if (Found::failed) return Found::fault();
    return make_fault(FaultKind::unknown_axis, {"the input, ", say(From::image), ", has no spatial axis ", say(Along),
                                                ". Name one of its D, H and W."});
  }

  static constexpr auto answer() {
    if constexpr (searches && !failed)
      return Found::sizes;
    else
      return UnknownSizes<>{};
  }
};

}  // namespace detail

// NOLINTBEGIN(modernize-avoid-c-style-cast): clang takes an Axis in a template argument for a cast

/// The SizeSet that `Function` accepts along one axis of its input, while the other axes stay as they are.
template <auto Function, Axis Along, class... Inputs>
inline constexpr auto accepted_sizes =
    detail::Report<detail::AcceptedSizes<detail::Foothold<Function, Inputs...>, Along>>::answer();

// NOLINTEND(modernize-avoid-c-style-cast)

}  // namespace constshape
