#pragma once

// Lets views and engines take an mdspan. It goes by the standard's interface, so it serves std::mdspan, Kokkos::mdspan
// and cuda::std::mdspan, and includes none of them.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

namespace constshape::detail {

/// One with strides, whose elements are plain objects behind a plain pointer.
template <class T>
concept Mdspan = std::same_as<typename T::data_handle_type, typename T::element_type*> &&
                 std::same_as<typename T::reference, typename T::element_type&> && T::is_always_strided();

/// Layouts have other names in each library, so one that needs only extents is tried on some.
template <Mdspan Span, std::size_t... I>
constexpr bool is_column_major(std::index_sequence<I...> /*axes*/) {
  using Extents = typename Span::extents_type;
  if constexpr (sizeof...(I) > 1 && std::constructible_from<typename Span::mapping_type, Extents>) {
    const typename Span::mapping_type trial{
        Extents((Span::static_extent(I) == std::dynamic_extent ? 2 : Span::static_extent(I))...)};
    return trial.stride(0) < trial.stride(sizeof...(I) - 1);
  } else {
    return false;
  }
}

template <Mdspan Span>
struct Adapter<Span> : AdapterDefaults {
  static constexpr bool borrows = true;
  static constexpr bool column_major = is_column_major<Span>(std::make_index_sequence<Span::rank()>{});

  static constexpr Mapping static_mapping() {
    Mapping known;
    for (std::size_t i = 0; i != Span::rank(); ++i) {
      const std::size_t extent = Span::static_extent(i);
      known.add(extent == std::dynamic_extent ? at_run_time : static_cast<std::ptrdiff_t>(extent), at_run_time);
    }
    return known;
  }

  static constexpr auto* data(const Span& span) { return span.data_handle(); }

  static constexpr Mapping mapping(const Span& span, const ShapeValue& /*shape*/) {
    Mapping found;
    if constexpr (Span::rank() > 0)
      for (std::size_t i = 0; i < Span::rank(); ++i)
        found.add(static_cast<std::ptrdiff_t>(span.extent(i)), static_cast<std::ptrdiff_t>(span.stride(i)));
    return found;
  }

  /// A layout of the user's may start at an offset, and an accessor may look elsewhere. Either shows at a corner.
  template <class T>
  static constexpr Misfit check_elements(const Span& span) {
    if (span.empty() || is_plain_at_corners(span, std::make_index_sequence<Span::rank()>{})) return {};
    return {"the mdspan's elements are not where its pointer and strides say. Copy them first."};
  }

 private:
  template <std::size_t... I>
  static constexpr bool is_plain_at_corners(const Span& span, std::index_sequence<I...> /*axes*/) {
    using Index = typename Span::index_type;
    const auto is_plain = [&]([[maybe_unused]] Index outwards) {
      const auto offset =
          static_cast<std::size_t>(span.mapping()(static_cast<Index>(outwards * (span.extent(I) - 1))...));
      return &span.accessor().access(span.data_handle(), offset) ==
             span.data_handle() + (0 + ... + (outwards * (span.extent(I) - 1) * span.stride(I)));
    };
    return is_plain(0) && is_plain(1);
  }
};

}  // namespace constshape::detail

#include <constshape/config/restore_macros.hpp>
