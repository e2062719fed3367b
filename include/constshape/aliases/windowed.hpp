#pragma once

#include <constshape/aliases/rules.hpp>
#include <constshape/padding/policy.hpp>
#include <constshape/padding/slide.hpp>
#include <constshape/shape/dim.hpp>

#include <cstdint>

namespace constshape {
namespace detail {

/// Slides the window along the one spatial axis of an Ncw.
template <class Policy>
struct WindowedRule {
  static constexpr const char* name = "Windowed";
  static constexpr Tensor apply(const LayerName& layer, Tensor x, Settings& settings) {
    const auto op = static_cast<WindowOp>(settings.take_one("As", static_cast<int>(WindowOp::pool)));
    auto o = settings.take_window<ConvTransposeOptions>();
    if (op == WindowOp::conv_transpose) o.output_padding = settings.take("OutputPadding");
    Draft draft(layer, "dimension", operator_of<InputOp>, x);
    return place_windows(draft, {Policy{}, op, o.kernel, o.stride, o.dilation, o.pad, o.pad_before, o.pad_after,
                                 o.output_padding, true})
               ? draft.commit()
               : x;
  }
};

template <class Input, class Policy, class... Options>
using WindowedLayer = Applied<WithOptions<WindowedRule<Policy>, Options...>, Ncw<1, 1, Input::value>>;

template <class Declaration>
constexpr Node output_node() {
  if constexpr (outline<Declaration>.valid)
    return graph_of<Declaration>[output_id<Declaration>()];
  else
    return {.shape = Ncw<1, 1, 1>::value};
}

template <class Checked, class From, class By, class... Options>
struct WindowedDim : DimBase<output_node<typename WindowedLayer<From, By, Options...>::Declaration>().shape[2]> {
 private:
  static constexpr Node node = output_node<typename WindowedLayer<From, By, Options...>::Declaration>();

 public:
  using Input = From;  ///< The dimension that the window slides along.
  using Policy = By;   ///< The padding policy.
  /// `kernel`, `stride` and `dilation` are as given, and `pad_before` and `pad_after` as the policy placed them.
  static constexpr std::int64_t kernel = node.windows[0].kernel;
  static constexpr std::int64_t stride = node.windows[0].stride;
  static constexpr std::int64_t dilation = node.windows[0].dilation;
  static constexpr std::int64_t pad_before = node.windows[0].pad_before;
  static constexpr std::int64_t pad_after = node.windows[0].pad_after;
  /// How many outputs depend on no input.
  static constexpr std::int64_t empty_windows =
      count_empty(is_transposed(node), node.windows[0], From::value, node.shape[2]);
};

}  // namespace detail

/// The dimension that a window leaves of `Input`. It remembers its policy and its pads, and is a dimension itself.
/// It takes Kernel, Stride, Dilation, Pad, PadBefore, PadAfter, OutputPadding and As.
template <Dimension Input, PaddingPolicy Policy, class... Options>
using Windowed = detail::WindowedDim<typename detail::Report<detail::WindowedLayer<Input, Policy, Options...>>::Done,
                                     Input, Policy, Options...>;

}  // namespace constshape
