#pragma once

// How the tool talks to the library. Outside core/ it uses only the library's public names, the few rules that are
// listed here, and the class in network.hpp.

#include <constshape/diagnostics/utf8.hpp>
#include <constshape/ops/layers.hpp>
#include <constshape/padding/policies.hpp>
#include <constshape/padding/slide.hpp>
#include <constshape/primitives/index_maps.hpp>
#include <constshape/weights/int8_check.hpp>
#include <constshape/weights/int8_tables.hpp>

#include <span>

namespace constshape::tool {

using detail::append_utf8;
using detail::Reduction;

// Where a policy puts a window, and where a resize reads.
using detail::max_window_number;
using detail::place;
using detail::Placed;
using detail::Resampling;

// The values of a window, and how long it can be.
using detail::longest_table;
using detail::Taper;

// What int8 allows, and how its messages say it.
using detail::is_scale;
using detail::quantization_text;
using detail::real_text;

inline std::int8_t requantized(std::int8_t x, Quantization from, Quantization to) {
  return detail::table_entry({}, from, to, x);
}

/// In attention, adding a mask this low to a score is the same as putting it in the score's place.
inline constexpr double absorbs = detail::AttentionOp::absorbs;

/// A tensor or a number, as the layers of arithmetic and logic take it.
using TensorOrNumber = detail::Operand;

// Of shapes.
using detail::is_image;
using detail::looks_transposed;
inline int rank_of(Layout layout) { return detail::facts(layout).rank; }
inline bool is_spatial(const ShapeValue& shape, int position) {
  return detail::has(detail::spatial_axes(shape), position);
}

/// As `slice`, which takes no list that is made at run time.
inline Tensor slice_ranges(const LayerName& name, Tensor x, std::span<const Range> ranges) {
  detail::Draft layer(name, "slice", detail::operator_of<detail::SliceOp>, x);
  return detail::slice(layer, ranges);
}

}  // namespace constshape::tool
