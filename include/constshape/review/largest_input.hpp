#pragma once

// Bisects for the largest input that fits a budget. Each size that it tries is planned as a network of its own.

#include <constshape/diagnostics/error.hpp>
#include <constshape/hints/accepted_sizes.hpp>
#include <constshape/review/budget.hpp>
#include <constshape/review/frozen.hpp>

#include <cstdint>
#include <optional>

namespace constshape {

namespace detail {

/// In the same proportions, rounded down.
constexpr Size scaled_to(Size size, std::int64_t longest) {
  const std::int64_t was = longest_of(size);
  for (std::int64_t& extent : size.along)
    if (extent > 0) extent = larger(1, checked_mul(extent, longest) / was);
  return size;
}

template <class From, Budget Limits>
struct LargestInput {
  using D = typename From::D;
  static constexpr bool failed = From::failed;
  static constexpr Fault fault() { return From::fault(); }

  static constexpr auto answer() {
    if constexpr (From::search.found) {
      constexpr Size size = narrow<0, 0, Size{}>();
      return size.empty() ? std::nullopt : std::optional(resized(From::image, size));
    } else {
      return stand_in::UnknownValue<>{};
    }
  }

 private:
  /// The longest side from which every axis has room for a size that is known to work.
  static constexpr std::int64_t working = [] {
    std::int64_t side = 1;
    for (int i = 0; i < max_spatial_rank; ++i)
      side = larger(
          side, divide_up(From::search.size.along[i] * longest_of(From::declared), larger(1, From::declared.along[i])));
    return side;
  }();

  /// The largest size that works within the declared proportions, with this longest side.
  template <std::int64_t Longest>
  static constexpr SizeSearch within() {
    constexpr SizeSearch start{From::declared, scaled_to(From::declared, Longest), -1, effort()};
    return finished<D, start>();
  }

  /// Enough for two periods along each axis. A network that takes one size alone would use up any effort.
  static constexpr Effort effort() {
    const PatternSearch pattern = pattern_search<D>({From::declared, From::search.size});
    Effort enough = effort_for_a_query;
    enough.traces = static_cast<int>(smaller(enough.traces, 6 * pattern.period + pattern.least_evidence + 32));
    return enough;
  }

  template <Size At>
  static constexpr bool fits() {
    using Sized = Resized<D, From::declared, At>;
    return affords(Limits, frozen_costs<Sized>.total) && first_without_kernel(graph_of<Sized>) < 0;
  }

  /// `Low` is not too large, and gave `Best`. `High` is, or is 0 until one is known.
  template <std::int64_t Low, std::int64_t High, Size Best>
  static constexpr Size narrow() {
    constexpr std::int64_t tried = High > 0 ? (Low + High) / 2 : larger(working, 2 * Low);
    if constexpr (tried == Low || tried > max_window_number) {
      return Best;
    } else if constexpr (constexpr SizeSearch search = within<tried>(); !search.found) {
      return narrow<(tried > working ? Low : tried), (tried > working ? tried : High), Best>();
    } else if constexpr (fits<search.size>()) {
      return narrow<tried, High, search.size>();
    } else {
      return narrow<Low, tried, Best>();
    }
  }
};

}  // namespace detail

/// The largest input in the proportions of the given one that `Function` accepts within a budget, as an optional
/// ShapeValue.
template <auto Function, Budget Limits, class... Inputs>
inline constexpr auto largest_input =
    detail::Report<detail::LargestInput<detail::Foothold<Function, Inputs...>, Limits>>::answer();

}  // namespace constshape
