#pragma once

#include <constshape/padding/policies.hpp>
#include <constshape/report/window_picture.hpp>

#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape {
namespace detail {

/// "Pool: input 6, kernel 3, stride 2"
inline std::string window_heading(WindowOp op, const Window& w) {
  std::string text = op == WindowOp::pool ? "Pool" : (op == WindowOp::conv ? "Convolution" : "Transposed convolution");
  text += ": input " + grouped(w.input) + ", kernel " + grouped(w.kernel) + ", stride " + grouped(w.stride);
  if (w.dilation != 1) text += ", dilation " + grouped(w.dilation);
  if (w.output_padding != unset) text += ", output padding " + grouped(w.output_padding);
  if (w.pad_before != 0 || w.pad_after != 0)
    text += ", pads " + grouped(w.pad_before) + "+" + grouped(w.pad_after) + " where they can be given";
  return w.other_axis_padded ? text + ", another axis padded" : text;
}

}  // namespace detail

/// An SVG picture of a window sliding along one axis, with a row for each policy: by default, every built-in one.
/// The window's pads go only to the policies that take pads.
inline std::string window_svg(WindowOp op, const Window& window,
                              std::span<const AnyPolicy> policies = detail::built_in_policies) {
  std::vector<detail::WindowRow> rows;
  for (const AnyPolicy& policy : policies) rows.push_back(detail::window_row(policy, op, window));
  const detail::Markup style = detail::style_sheet(std::string(detail::lettering_rules).append(detail::window_rules));
  return detail::WindowPicture(std::move(rows)).draw(detail::window_heading(op, window), style).source() + "\n";
}

inline std::string window_svg(WindowOp op, const Window& window, std::initializer_list<AnyPolicy> policies) {
  return window_svg(op, window, std::span(policies.begin(), policies.size()));
}

}  // namespace constshape
