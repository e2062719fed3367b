#pragma once

// How each framework defines its recurrent layers. There is no default, since another's weights would load and give
// wrong values.

#include <constshape/graph/role.hpp>

#include <concepts>
#include <string_view>

namespace constshape {

/// PyTorch's. There are two biases, and a GRU applies its reset gate after the recurrent product.
struct TorchGates {
  /// `name`, `source` and `reset_after` are all that a convention holds.
  static constexpr std::string_view name = "TorchGates";
  static constexpr Source source = Source::pytorch;
  static constexpr bool reset_after = true;
};

/// Keras's and TensorFlow Lite's. There is one bias, but for a GRU, which has `reset_after=True` and two.
struct KerasGates {
  /// `name`, `source` and `reset_after` are all that a convention holds.
  static constexpr std::string_view name = "KerasGates";
  static constexpr Source source = Source::keras;
  static constexpr bool reset_after = true;
};

/// Keras's GRU with `reset_after=False`, which has one bias.
struct KerasResetBefore {
  /// `name`, `source` and `reset_after` are all that a convention holds.
  static constexpr std::string_view name = "KerasResetBefore";
  static constexpr Source source = Source::keras;
  static constexpr bool reset_after = false;
};

/// ONNX's. There are two biases, and a GRU applies its reset gate before the recurrent product.
struct OnnxGates {
  /// `name`, `source` and `reset_after` are all that a convention holds.
  static constexpr std::string_view name = "OnnxGates";
  static constexpr Source source = Source::onnx;
  static constexpr bool reset_after = false;
};

/// ONNX's GRU with `linear_before_reset=1`, which is what PyTorch exports.
struct OnnxLinearBeforeReset {
  /// `name`, `source` and `reset_after` are all that a convention holds.
  static constexpr std::string_view name = "OnnxLinearBeforeReset";
  static constexpr Source source = Source::onnx;
  static constexpr bool reset_after = true;
};

/// Any of those conventions, as a value. Layers take this, so that they need not be templates.
struct AnyGates {
  /// `name`, `source` and `reset_after` are the convention's own.
  std::string_view name;
  Source source;
  bool reset_after;

  template <class Gates>
    requires std::same_as<decltype(&Gates::reset_after), const bool*>
  constexpr AnyGates(Gates /*convention*/)
      : name(Gates::name), source(Gates::source), reset_after(Gates::reset_after) {}
};

}  // namespace constshape
