#pragma once

#include <constshape/diagnostics/fault.hpp>
#include <constshape/padding/policy.hpp>
#include <constshape/padding/taps.hpp>
#include <constshape/padding/window.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape {

/// What comes of sliding a window along one axis.
struct Slide {
  bool ok = false;                    ///< Whether the window gives an output.
  FaultKind fault = FaultKind::none;  ///< Why not, if not `ok`.
  std::int64_t output = 0;            ///< Its size.
  std::int64_t pad_before = 0;        ///< At the start, as the policy placed it.
  std::int64_t pad_after = 0;         ///< At the end.
  std::int64_t empty_windows = 0;     ///< Outputs that depend on no input.
};

namespace detail {

struct Placed {
  FaultKind fault = FaultKind::none;
  std::int64_t output = 0;
  PlacedWindow window;
};

/// Whether every number is within the bounds in which no policy's arithmetic can overflow.
constexpr bool in_range(const AnyPolicy& policy, WindowOp op, const Window& w) {
  return w.input >= 1 && w.kernel >= 1 && w.stride >= 1 && w.dilation >= 1 && w.pad_before >= 0 && w.pad_after >= 0 &&
         (policy.takes_pads || (w.pad_before == 0 && w.pad_after == 0)) &&
         (w.output_padding == unset || w.output_padding == 0 ||
          (w.output_padding > 0 && op == WindowOp::conv_transpose)) &&
         w.kernel <= max_window_number / w.dilation && w.stride <= max_window_number &&
         w.pad_before <= max_window_number && w.pad_after <= max_window_number &&
         w.output_padding <= max_window_number &&
         w.input <= overflowed / 2 / (op == WindowOp::conv_transpose ? w.stride : 1);
}

constexpr FaultKind check_window(const AnyPolicy& policy, WindowOp op, const Window& w) {
  if (in_range(policy, op, w)) return FaultKind::none;
  if (w.input < 1) return FaultKind::extent_below_one;
  if (!policy.takes_pads && (w.pad_before > 0 || w.pad_after > 0)) return FaultKind::unwanted_pad;
  const auto capped = [](std::int64_t number) { return smaller(number, 1); };
  const Window small{
      1,     capped(w.kernel),        capped(w.stride), capped(w.dilation), capped(w.pad_before), capped(w.pad_after),
      false, capped(w.output_padding)};
  return in_range(policy, op, small) ? FaultKind::overflow : FaultKind::bad_option;
}

/// `slide` without the count of empty windows, which tracing does not need.
constexpr Placed place(const AnyPolicy& policy, WindowOp op, const Window& w) {
  if (!in_range(policy, op, w)) return {check_window(policy, op, w), 0, {}};
  const Placement placement = policy.place(op, w);
  if (placement.output < 1 || placement.pad_before < 0 || placement.pad_after < 0 ||
      placement.pad_before > max_window_number || placement.pad_after > max_window_number)
    return {placement.output < 1 ? FaultKind::window_too_large : FaultKind::out_of_range, placement.output, {}};
  return {FaultKind::none,
          placement.output,
          {static_cast<int>(w.kernel), static_cast<int>(w.stride), static_cast<int>(w.dilation),
           static_cast<int>(placement.pad_before), static_cast<int>(placement.pad_after)}};
}

constexpr bool counts_pad(const AnyPolicy& policy, bool count_include_pad) {
  return policy.divisor == Divisor::as_told ? count_include_pad : policy.divisor == Divisor::input_and_pad;
}

constexpr std::int64_t count_empty_windows(const PlacedWindow& w, std::int64_t input, std::int64_t outputs) {
  // How many windows have the given tap before the given position.
  const auto before = [&](std::int64_t position, std::int64_t tap) {
    return larger(0, smaller(outputs, divide_up(position - w.position(std::int64_t{0}, tap), w.stride)));
  };
  std::int64_t empty = before(0, w.kernel - 1) + outputs - before(input, 0);
  for (std::int64_t tap = 1; w.dilation > input && tap < w.kernel; ++tap)  // The input can fall between two taps.
    empty += larger(0, before(0, tap - 1) - before(input, tap));
  return empty;
}

/// Output `i * stride + tap * dilation - pad_before` is reached. Taps that agree modulo the stride reach runs of the
/// same outputs, so each tap adds only those beyond the run of the last such tap.
constexpr std::int64_t count_unreached_outputs(const PlacedWindow& w, std::int64_t input, std::int64_t outputs) {
  std::int64_t period = 1;
  while (period < w.kernel && period * w.dilation % w.stride != 0) ++period;
  std::int64_t reached = 0;
  for (std::int64_t tap = 0; tap < w.kernel; ++tap) {
    const std::int64_t offset = tap * w.dilation - w.pad_before;
    const std::int64_t first_new = tap < period ? 0 : larger(0, input - period * w.dilation / w.stride);
    const std::int64_t first = larger(first_new, divide_up(-offset, w.stride));
    reached += larger(0, smaller(input, divide_up(outputs - offset, w.stride)) - first);
  }
  return outputs - reached;
}

constexpr std::int64_t count_empty(bool transposed, const PlacedWindow& w, std::int64_t input, std::int64_t outputs) {
  return transposed ? count_unreached_outputs(w, input, outputs) : count_empty_windows(w, input, outputs);
}

}  // namespace detail

/// Slides a window along one axis under a policy, at compile time or at run time.
/// Counting the empty windows can take time in proportion to the window's extent.
constexpr Slide slide(const AnyPolicy& policy, WindowOp op, const Window& window) {
  const auto [fault, output, placed] = detail::place(policy, op, window);
  if (fault != FaultKind::none) return {.fault = fault, .output = output};
  return {.ok = true,
          .output = output,
          .pad_before = placed.pad_before,
          .pad_after = placed.pad_after,
          .empty_windows = detail::count_empty(op == WindowOp::conv_transpose, placed, window.input, output)};
}

/// What the average at output `index` is divided by, along one axis; 0 if there is no such output.
/// `count_include_pad` matters only to the policies that ask for it.
constexpr std::int64_t average_divisor(const AnyPolicy& policy, const Window& window, std::int64_t index,
                                       bool count_include_pad) {
  const detail::Placed placed = detail::place(policy, WindowOp::pool, window);
  if (index < 0 || index >= placed.output) return 0;
  return placed.window.divisor(detail::counts_pad(policy, count_include_pad), index, window.input);
}

}  // namespace constshape
