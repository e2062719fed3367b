#pragma once

#include <constshape/padding/window.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>

namespace constshape {

/// A policy derives from this, adds `name` and `place`, and hides the defaults that do not suit it.
struct PolicyDefaults {
  /// False if the policy chooses the pads.
  static constexpr bool takes_pads = false;
  static constexpr Divisor divisor = Divisor::input;  ///< What an average pool divides by.
  /// The stride of a pool that gives none.
  static constexpr std::int64_t pool_stride = unset;
  /// The maximum of a window that touches no input.
  static constexpr float empty_max = std::numeric_limits<float>::lowest();
  /// Whether the maximum of a window that holds a NaN is NaN. If not, it passes over it.
  static constexpr bool nan_wins = true;
};

/// A type with a `name` for messages, and a `place` that gives a window's output and pads. That sees only windows whose
/// numbers are in range. An output below 1 is a fault, and so is a negative pad.
template <class P>
concept PaddingPolicy = std::derived_from<P, PolicyDefaults> && requires(WindowOp op, const Window& window) {
  { P::name } -> std::convertible_to<std::string_view>;
  { P::place(op, window) } -> std::same_as<Placement>;
};

/// Any policy, as a value. Layers take this, so that they need not be templates.
struct AnyPolicy {
  /// `name`, `place`, `pool_stride`, `empty_max`, `divisor`, `takes_pads` and `nan_wins` are the policy's own.
  std::string_view name;
  Placement (*place)(WindowOp, const Window&);  ///< The policy's function.
  std::int64_t pool_stride;
  float empty_max;
  Divisor divisor;
  bool takes_pads;
  bool nan_wins;

  template <PaddingPolicy P>
  constexpr AnyPolicy(P /*policy*/)
      : name(name_of<P>),
        place(&P::place),
        pool_stride(P::pool_stride),
        empty_max(P::empty_max),
        divisor(P::divisor),
        takes_pads(P::takes_pads),
        nan_wins(P::nan_wins) {}

 private:
  template <class P>
  static constexpr std::string_view name_of = P::name;
};

}  // namespace constshape
