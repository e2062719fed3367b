#pragma once

// Each file in operators/ translates one family, and lists the operators that it takes.

#include <span>

#include "tflite/moves.hpp"
#include "tflite/node.hpp"

namespace constshape::tool::tflite {

/// An operator's outputs, before its fused activation.
struct Results {
  std::vector<Operand> operands;

  Results(Value value) : operands{value} {}
  Results(Constant constant) : operands{std::move(constant)} {}
  Results(Operand operand) : operands{std::move(operand)} {}
  Results(std::vector<Operand> several) : operands(std::move(several)) {}
};

struct Translator {
  Code code;
  Results (*translate)(const Node& node);
};

using Translators = std::span<const Translator>;

Translators activation_translators();
Translators arithmetic_translators();
Translators block_translators();
Translators conversion_translators();
Translators convolution_translators();
Translators dense_translators();
Translators pool_translators();
Translators reduction_translators();
Translators reshape_translators();
Translators resize_translators();
Translators slice_translators();
Translators transposed_translators();

/// Among those above. Null if there is none.
const Translator* find_translator(Code code);

/// For operators on quantised activations, which use only these.
Translators int8_translators();

/// The result of a QUANTIZE of a constant.
Constant quantised_constant(const Node& node);

/// Works out an operator of arithmetic whose inputs are all constants. Gives nothing for any other.
std::optional<Constant> fold(const Node& node);
bool can_fold(Code code);

// The layer for a pattern that ends in this operator, if there is one.
std::optional<Operand> match_activation(const Node& node);
std::optional<Operand> match_layer_norm(const Node& node);
std::optional<Operand> match_dilated_convolution(const Node& node);
std::optional<Operand> match_repeat(const Node& node);
std::optional<Operand> match_repeated_steps(const Node& node, std::size_t axis);

/// The axes that a reduction names, counted from 0.
Positions reduced_axes(const Node& node);

/// The layer for a MEAN that names at least one axis.
Value mean_of(const Node& mean, bool keep_axes);

/// The second input of a convolution or a dense layer.
Stored kernel_weights(const Node& node);
/// Empty if it has none.
Stored kernel_bias(const Node& node, std::size_t input);

/// A kernel's bias, if it has one, plus `more`, if there is any.
Stored summed(const Stored& bias, const Stored& more);

}  // namespace constshape::tool::tflite
