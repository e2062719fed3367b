#pragma once

#include <constshape/shape/axis.hpp>

#include <cstdint>

namespace constshape {

inline constexpr int max_rank = 6;  ///< The most axes that a shape can have.

/// The order of a tensor's axes in memory, outermost first: `nc`, `ncw`, `nwc`, `nchw`, `nhwc`, `ncdhw` or `ndhwc`.
/// With `none` they are numbered; `named` is any other list of names.
enum class Layout : std::uint8_t { none, named, nc, ncw, nwc, nchw, nhwc, ncdhw, ndhwc };

namespace detail {

inline constexpr int max_spatial_rank = 3;

struct LayoutFacts {
  int rank;
  int channel;
  int first_spatial;
  int spatial_rank;
  Axis axes[max_rank];
};

/// Indexed by Layout.
inline constexpr LayoutFacts layouts[] = {
    {0, -1, 0, 0, {axis(0), axis(1), axis(2), axis(3), axis(4), axis(5)}},
    {0, -1, 0, 0, {}},
    {2, 1, 0, 0, {Axis::N, Axis::C}},
    {3, 1, 2, 1, {Axis::N, Axis::C, Axis::W}},
    {3, 2, 1, 1, {Axis::N, Axis::W, Axis::C}},
    {4, 1, 2, 2, {Axis::N, Axis::C, Axis::H, Axis::W}},
    {4, 3, 1, 2, {Axis::N, Axis::H, Axis::W, Axis::C}},
    {5, 1, 2, 3, {Axis::N, Axis::C, Axis::D, Axis::H, Axis::W}},
    {5, 4, 1, 3, {Axis::N, Axis::D, Axis::H, Axis::W, Axis::C}},
};

constexpr const LayoutFacts& facts(Layout layout) { return layouts[static_cast<int>(layout)]; }

/// An image has a batch, channels, and one to three spatial axes.
constexpr bool is_image(Layout layout) { return layout > Layout::nc; }
constexpr bool is_channels_first(Layout layout) { return is_image(layout) && facts(layout).channel == 1; }

}  // namespace detail
}  // namespace constshape
