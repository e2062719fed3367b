#pragma once

// Each policy gives what its framework gives, oddities included. docs/policies.md has the formulas.

#include <constshape/padding/policy.hpp>
#include <constshape/padding/window.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>
#include <string_view>

namespace constshape {
namespace detail {

enum class OddPad : std::uint8_t { at_end, at_start };

constexpr Placement share_pad(std::int64_t output, std::int64_t total, OddPad odd) {
  return total < 0 ? Placement{output, 0, 0}
                   : (odd == OddPad::at_end ? Placement{output, total / 2, total - total / 2}
                                            : Placement{output, total - total / 2, total / 2});
}

/// The last window starts `(input - 1) % stride` before the last input.
constexpr Placement same(const Window& w, OddPad odd) {
  return share_pad((w.input - 1) / w.stride + 1, (w.kernel - 1) * w.dilation - (w.input - 1) % w.stride, odd);
}

constexpr Placement onnx_same(WindowOp op, const Window& w, OddPad odd) {
  if (op != WindowOp::conv_transpose) return same(w, odd);
  const std::int64_t output = smaller(w.full(), w.input * w.stride);
  return share_pad(output, w.full() - output, odd);
}

/// With the pads as given: the first window, and `steps` more.
constexpr Placement given_pads(WindowOp op, const Window& w, std::int64_t steps) {
  return {op == WindowOp::conv_transpose ? w.full() - w.pad_before - w.pad_after : steps + 1, w.pad_before,
          w.pad_after};
}

constexpr std::int64_t drop_last_if_past_input(const Window& w, std::int64_t steps) {
  return steps * w.stride >= w.input + w.pad_before ? steps - 1 : steps;
}

constexpr std::int64_t caffe_pool_steps(const Window& w, std::int64_t steps) {
  return w.pad_before > 0 || w.pad_after > 0 || w.other_axis_padded ? drop_last_if_past_input(w, steps) : steps;
}

struct TfDefaults : PolicyDefaults {
  static constexpr bool nan_wins = false;
};

struct CaffeDefaults : PolicyDefaults {
  static constexpr bool takes_pads = true;
  static constexpr Divisor divisor = Divisor::input_and_pad;
  static constexpr std::int64_t pool_stride = 1;
  static constexpr bool nan_wins = false;
};

struct TorchDefaults : PolicyDefaults {
  static constexpr bool takes_pads = true;
  static constexpr Divisor divisor = Divisor::as_told;
  static constexpr float empty_max = minus_infinity;
};

}  // namespace detail

/// TensorFlow's SAME: ceil(input / stride) windows, with the odd pad at the end.
struct TfSame : detail::TfDefaults {
  static constexpr std::string_view name = "TfSame";
  static constexpr Placement place(WindowOp op, const Window& w) {
    if (op != WindowOp::conv_transpose) return detail::same(w, detail::OddPad::at_end);
    // It is the gradient of a SAME convolution, so that convolution must lead back to the input's size.
    const std::int64_t output = w.output_padding == unset ? w.input * w.stride : w.full() - w.extent() / 2 * 2;
    if (detail::divide_up(output, w.stride) != w.input) return {};
    return detail::share_pad(output, (w.input - 1) * w.stride + w.extent() - output, detail::OddPad::at_end);
  }
};

/// TensorFlow's VALID: no padding, and rounds down.
struct TfValid : detail::TfDefaults {
  static constexpr std::string_view name = "TfValid";
  static constexpr Placement place(WindowOp op, const Window& w) {
    if (op != WindowOp::conv_transpose) return {detail::divide_down(w.span(), w.stride) + 1};
    return {w.output_padding == unset ? detail::larger(w.full(), w.input * w.stride) : w.full()};
  }
};

/// Caffe's pooling: rounds up, and drops a last window that starts past the input only if some axis has a pad.
struct CaffeUp : detail::CaffeDefaults {
  static constexpr std::string_view name = "CaffeUp";
  static constexpr Placement place(WindowOp op, const Window& w) {
    return detail::given_pads(op, w, detail::caffe_pool_steps(w, detail::divide_up(w.span(), w.stride)));
  }
};

/// Caffe's convolution, which rounds towards zero, and its pooling with `round_mode: FLOOR`, which rounds down.
struct CaffeDown : detail::CaffeDefaults {
  static constexpr std::string_view name = "CaffeDown";
  static constexpr Placement place(WindowOp op, const Window& w) {
    return detail::given_pads(op, w,
                              op == WindowOp::pool
                                  ? detail::caffe_pool_steps(w, detail::divide_down(w.span(), w.stride))
                                  : w.span() / w.stride);
  }
};

/// PyTorch's and ONNX's default, and TensorFlow's explicit padding: the pads as given, and rounds down.
struct TorchDown : detail::TorchDefaults {
  static constexpr std::string_view name = "TorchDown";
  static constexpr Placement place(WindowOp op, const Window& w) {
    return detail::given_pads(op, w, detail::divide_down(w.span(), w.stride));
  }
};

/// `ceil_mode`: rounds up, and always drops a last window that starts past the input.
struct TorchUp : detail::TorchDefaults {
  static constexpr std::string_view name = "TorchUp";
  static constexpr Placement place(WindowOp op, const Window& w) {
    return detail::given_pads(op, w, detail::drop_last_if_past_input(w, detail::divide_up(w.span(), w.stride)));
  }
};

/// ONNX's SAME_UPPER. It differs from TfSame in transposed convolutions and in what an average divides by.
struct OnnxSameUpper : PolicyDefaults {
  static constexpr std::string_view name = "OnnxSameUpper";
  static constexpr Divisor divisor = Divisor::as_told;  ///< As `count_include_pad` says.
  static constexpr Placement place(WindowOp op, const Window& w) {
    return detail::onnx_same(op, w, detail::OddPad::at_end);
  }
};

/// ONNX's SAME_LOWER: the odd pad goes at the start.
struct OnnxSameLower : PolicyDefaults {
  static constexpr std::string_view name = "OnnxSameLower";
  static constexpr Divisor divisor = Divisor::as_told;  ///< As `count_include_pad` says.
  static constexpr Placement place(WindowOp op, const Window& w) {
    return detail::onnx_same(op, w, detail::OddPad::at_start);
  }
};

/// Keras's "causal": all of the pad at the start, so that no output depends on a later input.
/// No framework defines its transposed form, so that is a fault.
struct Causal : PolicyDefaults {
  static constexpr std::string_view name = "Causal";
  static constexpr Placement place(WindowOp op, const Window& w) {
    if (op == WindowOp::conv_transpose) return {};
    return {detail::divide_up(w.input, w.stride), w.extent() - 1, 0};
  }
};

namespace detail {
inline constexpr AnyPolicy built_in_policies[] = {TfSame{},  TfValid{},       CaffeUp{},       CaffeDown{}, TorchDown{},
                                                  TorchUp{}, OnnxSameUpper{}, OnnxSameLower{}, Causal{}};
}  // namespace detail

}  // namespace constshape
