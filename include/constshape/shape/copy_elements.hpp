#pragma once

#include <constshape/diagnostics/abort.hpp>
#include <constshape/diagnostics/error.hpp>
#include <constshape/shape/argument.hpp>
#include <constshape/shape/region.hpp>
#include <constshape/shape/view_check.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace constshape {
namespace detail {

inline constexpr auto call_memmove = [](void* to, const void* from, std::size_t bytes) {
  std::memmove(to, from, bytes);
};

/// The side that has a static shape says what is copied.
template <class From, class To>
struct CopyCheck {
  static constexpr bool failed = true;
  static constexpr Fault fault() {
    return make_fault(FaultKind::no_view, {"both arguments have ", say("no static shape", Label::got),
                                           ". Make a View or a StridedView of one."});
  }
};

template <class From, class To>
  requires(Shaped<From> || Shaped<To>)
struct CopyCheck<From, To> {
  using Model = std::conditional_t<Shaped<From>, From, To>;
  using T = std::remove_const_t<Pointee<Model>>;
  using Shape = ShapeIn<Model>;
  using Source = ViewCheck<From, const T, Shape, 1>;
  using Target = ViewCheck<To, T, Shape, 2>;

  static constexpr bool failed = Source::failed || Target::failed;
  static constexpr Fault fault() { return Source::failed ? Source::fault() : Target::fault(); }
};

}  // namespace detail

/// Copies each element to the same coordinates, on the host. Either side may be strided, and one may be a container.
/// They may overlap, unless the strides of one put its axes in another order, which ends the program.
template <class From, class To>
void copy_elements(const From& from, To&& to) {
  using Check = detail::Report<detail::CopyCheck<const From&, To>>;
  if constexpr (!Check::failed) {
    auto&& source = detail::view_of_argument<const typename Check::T, typename Check::Shape, 1>(from);
    auto&& target = detail::view_of_argument<typename Check::T, typename Check::Shape, 2>(to);
    if (!detail::move_region(detail::Region::of(target), detail::Region::of(source), detail::call_memmove))
      detail::abort_with("copy_elements cannot reorder elements in place. Copy them to a Buffer first");
  }
}

}  // namespace constshape
