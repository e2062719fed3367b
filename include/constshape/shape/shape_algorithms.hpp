#pragma once

// Takes shapes apart and builds new ones. By position, a shape is a Hana Sequence of its dimensions in memory order.
// By axis, there are the functions below.

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/dim_arithmetic.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/shape.hpp>

#include <boost/hana/fwd/concept/sequence.hpp>
#include <boost/hana/fwd/hash.hpp>
#include <boost/hana/fwd/transform.hpp>
#include <boost/hana/fwd/zip_with.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape {
namespace detail {

template <class S>
using Positions = std::make_index_sequence<static_cast<std::size_t>(S::value.rank())>;

template <class S, std::size_t Position>
using DimAt = Dim<larger(1, S::value[static_cast<int>(Position)])>;

/// The axes of `Like`, with other extents.
template <class Like, std::int64_t... Extents>
struct Rebuilt {
  static constexpr ShapeValue value = [] {
    const std::int64_t extents[] = {Extents..., 0};
    ShapeValue shape = Like::value;
    for (int i = 0; i < shape.rank() && i < int{sizeof...(Extents)}; ++i) shape[i] = extents[i];
    return sizeof...(Extents) == shape.rank() ? shape : shape.with(invalid_axis, 0);
  }();
  static constexpr bool failed = !is_sound(value) && !had_error<ShapeOf<Like>>;
  static constexpr Fault fault() {
    if (sizeof...(Extents) == Like::value.rank()) return unsound(value);
    return make_fault(FaultKind::wrong_list_length,
                      {say(Like::value), " needs ", say(Like::value.rank(), Label::expected), " dimensions, not ",
                       say(std::int64_t{sizeof...(Extents)}, Label::got), "."});
  }
};

template <class Like, std::int64_t... Extents>
constexpr auto rebuild() {
  if constexpr (had_error<ShapeOf<Like>>)
    return UnknownShape{};
  else
    return Spec<ElementOf<Like>, ShapeType<Report<Rebuilt<Like, Extents...>>>>{};
}

template <class S, int Position, class Number, std::size_t... I>
constexpr auto replace(std::index_sequence<I...> /*positions*/) {
  return rebuild<S, (int{I} == Position ? number_of_type<Number> : DimAt<S, I>::value)...>();
}

template <class T>
concept CanBeExtent = StaticNumber<T> && !std::is_same_v<typename T::value_type, bool> && T::value >= 1;

/// What Hana's algorithms give: a shape for what can be one, and a tuple for anything else.
template <class Like, class... Items>
constexpr auto shape_or_tuple(Items&&... items) {
  if constexpr (sizeof...(Items) > max_rank || !(CanBeExtent<std::remove_cvref_t<Items>> && ...))
    return boost::hana::make_tuple(std::forward<Items>(items)...);
  else if constexpr (std::is_void_v<Like>)
    return Shape<number_of_type<std::remove_cvref_t<Items>>...>{};
  else
    return rebuild<Like, number_of_type<std::remove_cvref_t<Items>>...>();
}

template <bool Plain>
struct ExtentCheck {
  static constexpr bool failed = Plain;
  static constexpr Fault fault() {
    return make_fault(FaultKind::unchecked_number,
                      {"an ", say("extent", Label::option), " of the shape is a plain number. Write it as a type: ",
                       "Dim<2>{}, or Hana's 2_c. A sum or a product with a plain number is plain too."});
  }
};

/// A number that follows an error needs no second one.
template <class... Numbers>
using StaticNumbersCheck =
    ExtentCheck<(!(StaticNumber<Numbers> || std::is_same_v<Numbers, stand_in::UnknownCount>) || ...)>;

template <class A, class B>
struct SameAxesCheck {
  static constexpr bool failed = [] {
    bool same = A::value.rank() == B::value.rank();
    for (int i = 0; i < A::value.rank(); ++i) same = same && B::value.position(A::value.axis_at(i)) >= 0;
    return !same && !had_error<ShapeOf<A>> && !had_error<ShapeOf<B>>;
  }();
  static constexpr Fault fault() {
    return make_fault(FaultKind::mixed_layouts,
                      {say(A::value, Label::first), " and ", say(B::value, Label::second),
                       " have different axes. Give both the same ones, or pair them by position with hana::zip_with."});
  }
};

}  // namespace detail

/// The shape of this layout and these dimensions: `make_shape<Layout::nchw>(n, c, h, w)`.
template <Layout L, class... Numbers>
constexpr auto make_shape(Numbers... /*extents*/) {
  if constexpr (!detail::Report<detail::StaticNumbersCheck<Numbers...>>::failed && (StaticNumber<Numbers> && ...))
    return detail::ShapeType<detail::Report<detail::LaidOut<L, detail::number_of_type<Numbers>...>>>{};
  else
    return detail::UnknownShape{};
}

/// The shape with the axes and the element type of `like`, and these dimensions.
template <StaticShape Like, class... Numbers>
constexpr auto shape_like(Like /*like*/, Numbers... /*extents*/) {
  if constexpr (!detail::Report<detail::StaticNumbersCheck<Numbers...>>::failed && (StaticNumber<Numbers> && ...))
    return detail::rebuild<Like, detail::number_of_type<Numbers>...>();
  else
    return detail::UnknownShape{};
}

namespace detail {

template <class B, class A, std::size_t... I>
constexpr auto zip_by_axis(auto f, A a, std::index_sequence<I...> /*positions*/) {
  return shape_like(a, f(DimAt<A, I>{}, Dim<larger(1, B::value.extent(A::value.axis_at(int{I})))>{})...);
}

}  // namespace detail

// NOLINTBEGIN(modernize-avoid-c-style-cast): clang takes an Axis in a template argument for a cast

/// The dimension along an axis: `dim<Axis::H>(photo)`.
template <Axis A, StaticShape S>
CONSTSHAPE_HOST_DEVICE constexpr auto dim(S /*shape*/) {
  return detail::DimAt<S, detail::Report<detail::AxisCheck<S, A>>::position>{};
}

/// The shape with another dimension along an axis: `with_dim<Axis::N>(photo, 8_c)`.
template <Axis A, StaticShape S, class Number>
constexpr auto with_dim(S /*shape*/, Number /*extent*/) {
  constexpr int position = detail::Report<detail::AxisCheck<S, A>>::position;
  if constexpr (!detail::Report<detail::StaticNumbersCheck<Number>>::failed && StaticNumber<Number>)
    return detail::replace<S, position, Number>(detail::Positions<S>{});
  else
    return detail::UnknownShape{};
}

/// The shape with `f(dimension)` in place of its dimensions along these axes.
template <Axis First, Axis... Rest, StaticShape S, class F>
constexpr auto transform_dims(S shape, F f) {
  constexpr int position = detail::Report<detail::AxisCheck<S, First>>::position;
  if constexpr (detail::had_error<ShapeOf<S>>)
    return detail::UnknownShape{};
  else if constexpr (sizeof...(Rest) == 0)
    return with_dim<First>(shape, f(detail::DimAt<S, position>{}));
  else
    return transform_dims<Rest...>(transform_dims<First>(shape, f), f);
}

/// Calls `f` with the dimensions of two shapes along each axis, whatever their layouts. The result has that of `a`.
template <class F, StaticShape A, StaticShape B>
constexpr auto zip_dims(F f, A a, B /*b*/) {
  if constexpr (detail::Report<detail::SameAxesCheck<A, B>>::failed || detail::had_error<ShapeOf<B>>)
    return detail::UnknownShape{};
  else
    return detail::zip_by_axis<B>(f, a, detail::Positions<A>{});
}

// NOLINTEND(modernize-avoid-c-style-cast)

}  // namespace constshape

namespace boost::hana {

// Hana derives all else from the first five. Those give shapes with numbered axes.

template <>
struct Sequence<constshape::detail::ShapeTag> : std::true_type {};

template <>
struct make_impl<constshape::detail::ShapeTag> {
  template <class... Items>
  static constexpr auto apply(Items&&... items) {
    return constshape::detail::shape_or_tuple<void>(std::forward<Items>(items)...);
  }
};

template <>
struct unpack_impl<constshape::detail::ShapeTag> {
  template <class Source, std::int64_t... Extents, class F>
  static constexpr decltype(auto) apply(constshape::detail::ShapeBase<Source, Extents...> /*shape*/, F&& f) {
    return std::forward<F>(f)(constshape::Dim<(Extents < 1 ? 1 : Extents)>{}...);
  }
};

template <>
struct at_impl<constshape::detail::ShapeTag> {
  template <class S, class Position>
  static constexpr auto apply(S /*shape*/, Position /*position*/) {
    static_assert(Position::value < S::value.rank(), "constshape: the shape has no dimension at this position.");
    return constshape::detail::DimAt<S, Position::value % constshape::max_rank>{};
  }
};

template <>
struct is_empty_impl<constshape::detail::ShapeTag> {
  template <class S>
  static constexpr auto apply(S /*shape*/) {
    return bool_<(S::value.rank() == 0)>{};
  }
};

template <>
struct drop_front_impl<constshape::detail::ShapeTag> {
  template <class S, class Count>
  static constexpr auto apply(S shape, Count count) {
    return hana::unpack(hana::drop_front(hana::unpack(shape, make_tuple), count), make<constshape::detail::ShapeTag>);
  }
};

/// Shapes with different axes differ, whatever their extents.
template <>
struct equal_impl<constshape::detail::ShapeTag, constshape::detail::ShapeTag> {
  static constexpr auto apply(auto a, auto b) { return a == b; }
};

template <>
struct hash_impl<constshape::detail::ShapeTag> {
  template <class S>
  static constexpr auto apply(S /*shape*/) {
    return type_c<constshape::ShapeOf<S>>;
  }
};

/// This keeps the axes, and so does `zip_with` if all the shapes have the same ones.
template <>
struct transform_impl<constshape::detail::ShapeTag> {
  template <class S, class F>
  static constexpr auto apply(S shape, F&& f) {
    return hana::unpack(shape, [&](auto... dims) { return constshape::detail::shape_or_tuple<S>(f(dims)...); });
  }
};

template <>
struct zip_with_impl<constshape::detail::ShapeTag> {
  template <class F, class S, class... Others>
  static constexpr auto apply(F&& f, S shape, const Others&... others) {
    static_assert(((decltype(hana::length(others))::value == S::value.rank()) && ...),
                  "constshape: what is zipped with a shape must have an item for each of its axes.");
    using Like = std::conditional_t<(has_axes_of<S, Others>() && ...), S, void>;
    const auto at_position = [&](auto i) { return f(hana::at(shape, i), hana::at(others, i)...); };
    return [&]<std::size_t... I>(std::index_sequence<I...> /*positions*/) {
      return constshape::detail::shape_or_tuple<Like>(at_position(size_c<I>)...);
    }(constshape::detail::Positions<S>{});
  }

 private:
  template <class S, class Other>
  static constexpr bool has_axes_of() {
    if constexpr (constshape::StaticShape<Other>)
      return S::value.same_axes(Other::value);
    else
      return true;
  }
};

}  // namespace boost::hana
