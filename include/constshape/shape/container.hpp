#pragma once

// Finds the elements of a shape in a container that has no shape type, such as a std::vector or another library's
// array.

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/misfit.hpp>
#include <constshape/shape/strides.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace constshape::detail {

/// In place of a number that a container's type does not give.
inline constexpr std::ptrdiff_t at_run_time = PTRDIFF_MIN;

/// A container's own axes. Strides count elements. Axes beyond `max_rank` are counted, but not kept.
struct Mapping {
  int rank = 0;
  AxisNumbers extents;
  AxisNumbers strides;

  constexpr void add(std::ptrdiff_t extent, std::ptrdiff_t stride) {
    if (rank++ >= max_rank) return;
    extents[rank - 1] = extent;
    strides[rank - 1] = stride;
  }
};

/// Each sort of container specialises this, from `AdapterDefaults`, with:
///
///   static auto* data(auto& container);  // Points to void if only the object knows the type of its elements.
///   static Mapping mapping(const Container& container, const ShapeValue& shape);
template <class Container>
struct Adapter {};

struct AdapterDefaults {
  static constexpr bool borrows = false;       ///< Whether its elements outlive it.
  static constexpr bool shares = false;        ///< Whether a copy of it has the same elements.
  static constexpr bool is_flat = false;       ///< Whether it is always one packed list, and has a `size` instead.
  static constexpr bool column_major = false;  ///< Whether its type says that the first axis is the innermost.

  /// As much of the mapping as its type gives. With no axes, that is nothing.
  static constexpr Mapping static_mapping() { return {}; }

  /// Whether what `data` points to can be read as `T`.
  template <class T>
  static constexpr Misfit check_elements(const auto& /*container*/) {
    return {};
  }
};

template <class Container>
using SpanOf = decltype(std::span(std::declval<Container&>()));

/// C arrays, std::array, std::vector, std::span and the like.
template <class Container>
concept ContiguousRange = requires { typename SpanOf<Container>; };

template <ContiguousRange Container>
struct Adapter<Container> : AdapterDefaults {
  static constexpr bool borrows =
      std::ranges::enable_borrowed_range<Container> || requires { typename Container::Borrows; };
  static constexpr bool is_flat = true;

  static constexpr Mapping static_mapping() {
    constexpr std::size_t count = SpanOf<Container>::extent;
    return {1, {{count == std::dynamic_extent ? at_run_time : static_cast<std::ptrdiff_t>(count)}}, {{1}}};
  }
  static constexpr auto* data(auto& container) { return std::span(container).data(); }
  static constexpr std::ptrdiff_t size(auto& container) {
    return static_cast<std::ptrdiff_t>(std::span(container).size());
  }
};

template <class Container>
using AdapterOf = Adapter<std::remove_cvref_t<Container>>;

template <class Container>
concept Adapted = std::is_base_of_v<AdapterDefaults, AdapterOf<Container>>;

template <class Container>
concept Flat = Adapted<Container> && AdapterOf<Container>::is_flat;

constexpr Misfit check_count(std::ptrdiff_t count, std::int64_t needed) {
  if (count == needed || count == at_run_time) return {};
  return {"the container has %lld elements, and the shape has %lld. Size it with Shape::size.", count, needed};
}

/// Without as many as it takes of its axes of extent 1, outermost first, to have `rank` axes.
constexpr Mapping squeezed(const Mapping& mapping, int rank) {
  if (mapping.rank > max_rank) return mapping;
  Mapping kept;
  for (int i = 0; i < mapping.rank; ++i)
    if (mapping.extents[i] != 1 || kept.rank + mapping.rank - i <= rank)
      kept.add(mapping.extents[i], mapping.strides[i]);
  return kept;
}

/// The strides of a shape's axes in a container.
struct Match {
  AxisNumbers strides;
  Misfit misfit;
};

/// One axis is a list of all the elements. Several stand for the shape's own, in order, though either side may have
/// more axes of extent 1.
constexpr Match match_axes(const Mapping& container, const ShapeValue& shape, const AxisNumbers& extents) {
  if (container.rank == 1) {
    Match match{{}, check_count(container.extents[0], shape.size())};
    if (container.strides[0] != at_run_time) match.strides = packed_strides(extents, container.strides[0]);
    for (int i = 0; container.strides[0] == at_run_time && i < max_rank; ++i) match.strides[i] = at_run_time;
    return match;
  }
  const Mapping bare = squeezed(container, 0);
  const bool differs_in_ones =
      container.rank != shape.rank() && bare.rank == squeezed({shape.rank(), extents, {}}, 0).rank;
  const Mapping given = differs_in_ones ? bare : squeezed(container, shape.rank());
  if (given.rank != squeezed({shape.rank(), extents, {}}, given.rank).rank)
    return {{}, {"the container has %lld axes, and the shape has %lld.", container.rank, shape.rank()}};
  Match match;
  for (int i = 0, next = 0; i < shape.rank(); ++i) {
    if (extents[i] == 1 && shape.rank() - i > given.rank - next) continue;
    if (given.extents[next] != extents[i] && given.extents[next] != at_run_time)
      return {{},
              {"the container has %lld, and the shape has %lld.", given.extents[next], extents[i], shape.axis_at(i)}};
    match.strides[i] = extents[i] > 1 ? given.strides[next] : 0;
    ++next;
  }
  return match;
}

constexpr Misfit check_packed(const ShapeValue& shape, const AxisNumbers& extents, const AxisNumbers& strides) {
  const AxisNumbers packed = packed_strides(extents);
  for (int i = 0; i < shape.rank(); ++i)
    if (extents[i] > 1 && strides[i] != packed[i] && strides[i] != at_run_time)
      return {"the stride is %lld, and a View needs %lld: it has gaps, or another order. Use a StridedView.",
              strides[i], packed[i], shape.axis_at(i)};
  return {};
}

/// Each axis must step forwards, past all that the axes with shorter strides reach.
constexpr Misfit check_distinct(const ShapeValue& shape, const AxisNumbers& extents, const AxisNumbers& strides) {
  for (int i = 0; i < shape.rank(); ++i) {
    if (extents[i] == 1 || strides[i] == at_run_time) continue;
    std::ptrdiff_t reach = 1;
    for (int j = 0; j < shape.rank(); ++j)
      if (j != i && strides[j] > 0 && strides[j] <= strides[i]) reach += (extents[j] - 1) * strides[j];
    if (strides[i] < reach)
      return {"the stride is %lld, and must be at least %lld, so that no element repeats. Copy it first.", strides[i],
              reach, shape.axis_at(i)};
  }
  return {};
}

enum class Spacing : std::uint8_t { packed, strided };

constexpr Match match(const Mapping& container, const ShapeValue& shape, const AxisNumbers& extents, Spacing spacing) {
  Match found = match_axes(container, shape, extents);
  if (!found.misfit)
    found.misfit = (spacing == Spacing::packed ? check_packed : check_distinct)(shape, extents, found.strides);
  return found;
}

template <class T>
constexpr Phrase say_type(Label label) {
  if constexpr (is_element<T>)
    return say(element_value<T>, label);
  else
    return say(std::is_same_v<T, double> ? "float64" : "another type", label);
}

/// Says "argument 2", or outside a call the noun.
constexpr Fault about(FaultKind kind, int argument, const char* noun, Phrases phrases) {
  Fault fault =
      argument > 0 ? make_fault(kind, {"argument ", say(argument, Label::argument)}) : make_fault(kind, {noun});
  append(fault, phrases);
  return fault;
}

constexpr Fault lost_result(int argument) {
  return about(FaultKind::no_view, argument, "",
               {" is ", say("a temporary", Label::got),
                ", so what is written to it would be lost. Give it a name first, or pass a reference."});
}

/// Checks what the type of `Got` tells. `Argument` counts from 1, or is 0 outside a call, where a view may be kept.
/// Its size is left to the caller unless `Sized`.
template <class Got, class T, class Shape, Spacing Needed, int Argument, bool Sized = true>
struct ContainerCheck {
  static constexpr bool failed = !had_error<Shape>;
  static constexpr Fault fault() {
    if (std::is_pointer_v<std::remove_cvref_t<Got>>)
      return about(FaultKind::no_view, Argument, "this",
                   {" is ", say("a pointer", Label::got), ", which has no size. If it holds ",
                    say(Shape::value, Label::expected), ", write View<T, Shape>(pointer)."});
    return about(FaultKind::no_view, Argument, "this",
                 {" is not a container of elements in memory, as a list or a std::vector<bool> is not. Pass a View, a "
                  "Buffer or a std::vector of ",
                  say(Shape::value, Label::expected), ". For other libraries' arrays, include ",
                  "constshape/opencv.hpp, eigen.hpp or mdspan.hpp, and evaluate an expression first."});
  }
};

template <Adapted Got, class T, class Shape, Spacing Needed, int Argument, bool Sized>
  requires(!had_error<Shape>)
struct ContainerCheck<Got, T, Shape, Needed, Argument, Sized> {
  using From = AdapterOf<Got>;
  using Held = std::remove_pointer_t<decltype(From::data(std::declval<Got&>()))>;

  static constexpr Misfit misfit() {
    const Mapping known = From::static_mapping();
    bool decided = Sized && known.rank > 0;
    // Which of its axes have no partner depends on their extents.
    for (int i = 0; known.rank > 1 && known.rank != rank_of<Shape> && i < max_rank; ++i)
      decided = decided && known.extents[i] != at_run_time;
    Misfit found = decided ? match(known, Shape::value, extents_of<Shape>(), Needed).misfit : Misfit{};
    found.argument = Argument;
    return found;
  }

  static constexpr bool order_matters() {
    int long_axes = 0;
    for (int i = 0; i < rank_of<Shape>; ++i) long_axes += Shape::value[i] > 1 ? 1 : 0;
    return long_axes > 1;
  }

  static constexpr bool dangles = Argument == 0 && !std::is_lvalue_reference_v<Got> && !From::borrows;
  static constexpr bool loses_result =
      Argument > 0 && !std::is_const_v<T> && !std::is_lvalue_reference_v<Got> && !From::borrows && !From::shares;
  static constexpr bool other_type = !std::is_void_v<Held> && !std::is_same_v<const Held, const T>;
  static constexpr bool loses_const = std::is_const_v<Held> && !std::is_const_v<T>;
  static constexpr bool transposes = Needed == Spacing::packed && From::column_major && order_matters();
  static constexpr bool failed = dangles || loses_result || other_type || loses_const || transposes || bool{misfit()};

  static constexpr Fault fault() {
    constexpr const char* noun = "the container";
    if (dangles)
      return make_fault(FaultKind::no_view, {noun, " is ", say("a temporary", Label::got),
                                             ", and would die before its view. Give it a name first."});
    if (loses_result) return lost_result(Argument);
    if (other_type)
      return about(FaultKind::wrong_view, Argument, noun,
                   {" holds ", say_type<std::remove_const_t<Held>>(Label::got), " where ",
                    say_type<std::remove_const_t<T>>(Label::expected), " is expected. Convert its elements first."});
    if (loses_const)
      return about(FaultKind::wrong_view, Argument, noun,
                   {" is ", say("const", Label::got), ", and is written to. Drop the const",
                    Argument > 0 ? "." : ", or view it as const elements."});
    if (transposes)
      return make_fault(FaultKind::no_view,
                        {noun, " is ", say("column-major", Label::got), ", and a View of ", say(Shape::value),
                         " is row-major. Use a StridedView, which keeps each element at its coordinates."});
    return misfit().fault(FaultKind::wrong_view);
  }
};

/// Where the elements of a view lie, unless there is a misfit.
template <class T>
struct Location {
  T* origin = nullptr;
  AxisNumbers strides;
  Misfit misfit;
};

/// Checks what only the object tells. If its type was `Refused`, the caller has reported that, since each template on
/// the way would add to the error.
template <class T, class Shape, Spacing Needed, bool Refused, class Container>
constexpr Location<T> locate_in([[maybe_unused]] Container& container) {
  using From = AdapterOf<Container>;
  if constexpr (Refused || had_error<Shape>) {
    return {};
  } else if constexpr (From::is_flat) {
    return {From::data(container), packed_strides(extents_of<Shape>()),
            check_count(From::size(container), Shape::size)};
  } else {
    if (const Misfit misfit = From::template check_elements<std::remove_const_t<T>>(container)) return {{}, {}, misfit};
    const Match found = match(From::mapping(container, Shape::value), Shape::value, extents_of<Shape>(), Needed);
    return {static_cast<T*>(From::data(container)), found.strides, found.misfit};
  }
}

}  // namespace constshape::detail
