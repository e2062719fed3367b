#pragma once

// Shapes as types. Each is a class template, so that a function can deduce its extents. The last, defaulted
// parameter checks them, which makes even a bare `using` fail.

#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/axis.hpp>
#include <constshape/shape/checked.hpp>
#include <constshape/shape/dim_arithmetic.hpp>
#include <constshape/shape/host_device.hpp>
#include <constshape/shape/shape_value.hpp>
#include <constshape/shape/unknown_count.hpp>

#include <boost/hana/bool.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape {

/// One axis of a `Named` shape.
template <Axis Name, std::int64_t Extent>
struct Along {
  static constexpr AxisExtent value{Name, Extent};  ///< The same, as a value.
};

namespace detail {

struct ShapeTag {};

/// The default of a layout's last extent. Keras leaves the batch out of a shape, and so do those who know it.
inline constexpr std::int64_t left_out = INT64_MIN;

template <Layout L, std::int64_t... Extents>
struct LaidOut {
  static constexpr ShapeValue value{L, std::initializer_list<std::int64_t>{Extents...}};
  static constexpr bool failed = !is_sound(value);
  static constexpr Fault fault() {
    if (value.rank() == 0 || value[value.rank() - 1] != left_out) return unsound(value);
    return make_fault(FaultKind::malformed_shape,
                      {say_layout(value), " has ", say(value.rank(), Label::expected), " axes, and is given ",
                       say(value.rank() - 1, Label::got), " extents. The first is the batch: for one input, write 1."});
  }
};

template <class... Axes>
struct Listed {
  static constexpr ShapeValue value{std::initializer_list<AxisExtent>{Axes::value...}};
  static constexpr bool failed = !is_sound(value);
  static constexpr Fault fault() { return unsound(value); }
};

template <Layout L, std::int64_t... Extents>
using Checked = typename Report<LaidOut<L, Extents...>>::Done;

constexpr Fault no_such_axis(const ShapeValue& shape, Axis axis) {
  return make_fault(FaultKind::unknown_axis, {say(shape), " has no axis ", say(axis), ". Its axes are ",
                                              say_layout(shape), "; name one of those."});
}

template <class Source, Axis A>
struct AxisCheck {
  static constexpr bool failed = Source::value.position(A) < 0 && is_sound(Source::value);
  static constexpr int position = Source::value.position(A) < 0 ? 0 : Source::value.position(A);
  static constexpr Fault fault() { return no_such_axis(Source::value, A); }
};

/// What structured bindings name. Bound through `get` they would be references, which no constant expression can read.
template <class... Dims>
struct DimMembers {};

// clang-format off
template <class A> struct DimMembers<A> { A dim0{}; };
template <class A, class B> struct DimMembers<A, B> { A dim0{}; B dim1{}; };
template <class A, class B, class C> struct DimMembers<A, B, C> { A dim0{}; B dim1{}; C dim2{}; };
template <class A, class B, class C, class D> struct DimMembers<A, B, C, D> { A dim0{}; B dim1{}; C dim2{}; D dim3{}; };
template <class A, class B, class C, class D, class E>
struct DimMembers<A, B, C, D, E> { A dim0{}; B dim1{}; C dim2{}; D dim3{}; E dim4{}; };
template <class A, class B, class C, class D, class E, class G>
struct DimMembers<A, B, C, D, E, G> { A dim0{}; B dim1{}; C dim2{}; D dim3{}; E dim4{}; G dim5{}; };
// clang-format on

/// What every shape type offers.
template <class Source, std::int64_t... Extents>
struct ShapeBase : DimMembers<Dim<larger(1, Extents)>...> {
  using hana_tag = ShapeTag;  ///< Makes it a Hana Sequence of its dimensions.

  static constexpr ShapeValue value = Source::value;                        ///< The shape as a value.
  static constexpr Layout layout = value.layout();                          ///< The order of its axes.
  static constexpr int rank = value.rank();                                 ///< How many axes it has.
  static constexpr std::int64_t size = is_sound(value) ? value.size() : 1;  ///< How many elements.

  /// The place of an axis in memory order, from 0 for the outermost.
  template <Axis A>
  static constexpr int position = Report<AxisCheck<Source, A>>::position;

  // The check is a default argument, or nvcc would not give the user's line.
  /// The size along an axis.
  template <Axis A, class = typename Report<AxisCheck<Source, A>>::Done>
  static constexpr std::int64_t extent = value[position<A>];

  /// How many elements lie between neighbours along `A`.
  template <Axis A, class = typename Report<AxisCheck<Source, A>>::Done>
  static constexpr std::int64_t stride = ShapeValue(Layout::none, value.extents().subspan(position<A> + 1)).size();

  /// The coordinate along `A` of the element at `index`.
  template <Axis A>
  CONSTSHAPE_HOST_DEVICE static constexpr std::int64_t coordinate(std::int64_t index) {
    return index / stride<A> % extent<A>;
  }

  /// The index of the element at these coordinates, which are in memory order.
  CONSTSHAPE_HOST_DEVICE static constexpr std::int64_t index(decltype(Extents)... coordinates) {
    std::int64_t index = 0;
    ((index = index * Extents + coordinates), ...);
    return index;
  }

  /// The dimension at a position in memory order: `shape[1_c]`.
  template <StaticNumber Position>
    requires(Position::value >= 0 && number_of_type<Position> < int{sizeof...(Extents)})
  CONSTSHAPE_HOST_DEVICE constexpr Dim<larger(1, Source::value[Position::value])> operator[](
      Position /*position*/) const {
    return {};
  }

  constexpr operator const ShapeValue&() const { return value; }
};

template <Layout L, std::int64_t... Extents>
using LaidOutBase = ShapeBase<LaidOut<L, Extents...>, Extents...>;

template <class Check, std::int64_t... Extents>
struct NumberedShape : LaidOutBase<Layout::none, Extents...> {};

template <class... Axes>
struct NamedShape : ShapeBase<Listed<Axes...>, Axes::value.extent...> {};

}  // namespace detail

/// `Nc` is a batch of vectors. `Ncw`, `Nchw` and `Ncdhw` are batches of images with their channels first, and `Nwc`,
/// `Nhwc` and `Ndhwc` have them last. Extents are listed outermost first. Each has the members of `Shape`.
template <std::int64_t N, std::int64_t C = detail::left_out, class = detail::Checked<Layout::nc, N, C>>
struct Nc : detail::LaidOutBase<Layout::nc, N, C> {};

template <std::int64_t N, std::int64_t C, std::int64_t W = detail::left_out,
          class = detail::Checked<Layout::ncw, N, C, W>>
struct Ncw : detail::LaidOutBase<Layout::ncw, N, C, W> {};

template <std::int64_t N, std::int64_t W, std::int64_t C = detail::left_out,
          class = detail::Checked<Layout::nwc, N, W, C>>
struct Nwc : detail::LaidOutBase<Layout::nwc, N, W, C> {};

template <std::int64_t N, std::int64_t C, std::int64_t H, std::int64_t W = detail::left_out,
          class = detail::Checked<Layout::nchw, N, C, H, W>>
struct Nchw : detail::LaidOutBase<Layout::nchw, N, C, H, W> {};

template <std::int64_t N, std::int64_t H, std::int64_t W, std::int64_t C = detail::left_out,
          class = detail::Checked<Layout::nhwc, N, H, W, C>>
struct Nhwc : detail::LaidOutBase<Layout::nhwc, N, H, W, C> {};

template <std::int64_t N, std::int64_t C, std::int64_t D, std::int64_t H, std::int64_t W = detail::left_out,
          class = detail::Checked<Layout::ncdhw, N, C, D, H, W>>
struct Ncdhw : detail::LaidOutBase<Layout::ncdhw, N, C, D, H, W> {};

template <std::int64_t N, std::int64_t D, std::int64_t H, std::int64_t W, std::int64_t C = detail::left_out,
          class = detail::Checked<Layout::ndhwc, N, D, H, W, C>>
struct Ndhwc : detail::LaidOutBase<Layout::ndhwc, N, D, H, W, C> {};

/// A shape with no layout. Its axes are `axis(0)`, `axis(1)`...
template <std::int64_t... Extents>
using Shape = detail::NumberedShape<detail::Checked<Layout::none, Extents...>, Extents...>;

/// Any shape type.
template <class T>
concept StaticShape = std::same_as<typename T::hana_tag, detail::ShapeTag>;

namespace detail {

/// Stands in for a shape after an error, and fits anywhere, so that no second error follows.
struct UnknownShape : LaidOutBase<Layout::nhwc, 1, 1, 1, 1> {
  static constexpr auto rank = stand_in::unknown_count;
  static constexpr auto size = stand_in::unknown_count;
  template <Axis>
  static constexpr auto position = stand_in::unknown_count;
  template <Axis>
  static constexpr auto extent = stand_in::unknown_count;
  template <Axis>
  static constexpr auto stride = stand_in::unknown_count;

  template <Axis>
  CONSTSHAPE_HOST_DEVICE static constexpr std::int64_t coordinate(std::int64_t /*index*/) {
    return 0;
  }
  CONSTSHAPE_HOST_DEVICE static constexpr std::int64_t index(auto... /*coordinates*/) { return 0; }
};

template <class... T>
inline constexpr bool any_unknown = (std::is_same_v<T, UnknownShape> || ...);  // NOLINT(misc-redundant-expression)

/// Whether an error has been given for this shape, or for what it comes from.
template <class S>
inline constexpr bool had_error = any_unknown<S> || !is_sound(S::value);

template <class Source>
UnknownShape shape_type_of(...);

template <class Source, std::size_t... I>
  requires(is_sound(Source::value))
constexpr auto shape_type_of(std::index_sequence<I...> /*positions*/) {
  constexpr ShapeValue v = Source::value;
  constexpr Layout layout = v.layout();
  if constexpr (layout == Layout::none) return Shape<v[I]...>{};
  if constexpr (layout == Layout::named) return NamedShape<Along<v.axis_at(I), v[I]>...>{};
  if constexpr (layout == Layout::nc) return Nc<v[0], v[1]>{};
  if constexpr (layout == Layout::ncw) return Ncw<v[0], v[1], v[2]>{};
  if constexpr (layout == Layout::nwc) return Nwc<v[0], v[1], v[2]>{};
  if constexpr (layout == Layout::nchw) return Nchw<v[0], v[1], v[2], v[3]>{};
  if constexpr (layout == Layout::nhwc) return Nhwc<v[0], v[1], v[2], v[3]>{};
  if constexpr (layout == Layout::ncdhw) return Ncdhw<v[0], v[1], v[2], v[3], v[4]>{};
  if constexpr (layout == Layout::ndhwc) return Ndhwc<v[0], v[1], v[2], v[3], v[4]>{};
}

/// The one type whose value is `Source::value`.
template <class Source>
using ShapeType = decltype(shape_type_of<Source>(std::make_index_sequence<Source::value.rank()>{}));

}  // namespace detail

/// A shape whose axes the user names: `Named<Along<axis("time"), 49>, Along<axis("mel"), 10>>`.
/// Axes that spell a layout give that layout's type.
template <class... Axes>
using Named = detail::ShapeType<detail::Report<detail::Listed<Axes...>>>;

template <StaticShape A, StaticShape B>
constexpr auto operator==(A /*a*/, B /*b*/) {
  return boost::hana::bool_<(A::value == B::value || detail::had_error<A> || detail::had_error<B>)>{};
}

template <StaticShape A, StaticShape B>
constexpr auto operator!=(A /*a*/, B /*b*/) {
  return boost::hana::bool_<(A::value != B::value || detail::had_error<A> || detail::had_error<B>)>{};
}

namespace detail {
// For the shapes whose classes are here.
using constshape::operator==;
using constshape::operator!=;
}  // namespace detail

}  // namespace constshape
