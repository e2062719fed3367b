#pragma once

// Options as types, for shape arithmetic with no network. One number applies to every spatial axis.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/per_axis.hpp>
#include <constshape/padding/window.hpp>

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace constshape {
namespace detail {

template <std::int64_t First, std::int64_t... Rest>
struct Numbers {
  static constexpr PerAxis value = sizeof...(Rest) == 0 ? PerAxis(First) : PerAxis{First, Rest...};
};

}  // namespace detail

// clang-format off
/// `Filters`, `Multiplier`, `Units`, `Groups` and `Block` are the layers' options of those names, as types.
template <std::int64_t N>    struct Filters       : detail::Numbers<N>    { static constexpr std::string_view name = "Filters"; };
template <std::int64_t N>    struct Multiplier    : detail::Numbers<N>    { static constexpr std::string_view name = "Multiplier"; };
template <std::int64_t N>    struct Units         : detail::Numbers<N>    { static constexpr std::string_view name = "Units"; };
template <std::int64_t N>    struct Groups        : detail::Numbers<N>    { static constexpr std::string_view name = "Groups"; };
template <std::int64_t N>    struct Block         : detail::Numbers<N>    { static constexpr std::string_view name = "Block"; };
/// `Kernel`, `Stride`, `Dilation`, `Pad`, `PadBefore`, `PadAfter`, `OutputPadding`, `Size` and `Factor` are the
/// layers' options of those names, as types. Each takes one number for all spatial axes, or a number for each.
template <std::int64_t... N> struct Kernel        : detail::Numbers<N...> { static constexpr std::string_view name = "Kernel"; };
template <std::int64_t... N> struct Stride        : detail::Numbers<N...> { static constexpr std::string_view name = "Stride"; };
template <std::int64_t... N> struct Dilation      : detail::Numbers<N...> { static constexpr std::string_view name = "Dilation"; };
template <std::int64_t... N> struct Pad           : detail::Numbers<N...> { static constexpr std::string_view name = "Pad"; };
template <std::int64_t... N> struct PadBefore     : detail::Numbers<N...> { static constexpr std::string_view name = "PadBefore"; };
template <std::int64_t... N> struct PadAfter      : detail::Numbers<N...> { static constexpr std::string_view name = "PadAfter"; };
template <std::int64_t... N> struct OutputPadding : detail::Numbers<N...> { static constexpr std::string_view name = "OutputPadding"; };
template <std::int64_t... N> struct Size          : detail::Numbers<N...> { static constexpr std::string_view name = "Size"; };
template <std::int64_t... N> struct Factor        : detail::Numbers<N...> { static constexpr std::string_view name = "Factor"; };
/// Whether `cpu::avg_pool` counts the pads in its divisor.
template <bool B> struct CountIncludePad : detail::Numbers<B ? 1 : 0>     { static constexpr std::string_view name = "CountIncludePad"; };
/// Which rule a `Windowed` follows, where its policy has more than one. Left out, it is the pool's.
template <WindowOp Op> struct As : detail::Numbers<static_cast<int>(Op)>  { static constexpr std::string_view name = "As"; };
// clang-format on

namespace detail {

/// The options that were given to an alias, in any order.
class Settings {
 public:
  template <class... Options>
  static constexpr Settings of() {
    Settings settings;
    (settings.given_.push_back({Options::name, Options::value}), ...);
    return settings;
  }

  constexpr PerAxis take(std::string_view name, PerAxis otherwise = {}) {
    for (Given& option : given_) {
      if (option.name != name) continue;
      option.taken = true;
      return option.value;
    }
    return otherwise;
  }

  constexpr std::int64_t take_one(std::string_view name, std::int64_t otherwise = unset) {
    const PerAxis option = take(name, otherwise);  // nvcc 12.2 cannot index the array of a temporary.
    return option.values[0];
  }

  /// Fills the options that all windowed layers have. A stride that is left out is 1.
  template <class Options>
  constexpr Options take_window() {
    Options options;
    options.kernel = take("Kernel");
    options.stride = take("Stride", 1);
    options.dilation = take("Dilation", 1);
    options.pad = take("Pad", 0);
    options.pad_before = take("PadBefore", 0);
    options.pad_after = take("PadAfter", 0);
    return options;
  }

  /// Refuses an option that the rule did not take.
  constexpr void finish(const LayerName& name, Tensor x) const {
    for (const Given& option : given_)
      if (!option.taken)
        Draft(name, "alias", operator_of<InputOp>, x)
            .refuse(FaultKind::bad_option,
                    {say(option.name, Label::option), " does not apply here, or is given twice. Remove it."});
  }

 private:
  struct Given {
    std::string_view name;
    PerAxis value;
    bool taken = false;
  };

  List<Given> given_;
};

}  // namespace detail
}  // namespace constshape
