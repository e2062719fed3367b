#pragma once

// The scheme of a quantised model: what the library runs, and the scales that the file gives its tensors.

#include <constshape/quant/quantization.hpp>

#include <optional>
#include <string>
#include <vector>

#include "tflite/node.hpp"

namespace constshape::tool::tflite {

/// Why the library has no kernels for the operator's quantised activations, if that is so.
std::optional<std::string> foreign_scheme(const Node& node);

/// Refuses a tensor that is not int8, or has not exactly one scale and zero point, or has bad ones.
Quantization quantization_of(const FileTensor& tensor);

/// The kernel of an int8 layer, whose filters lie along `axis`.
Stored int8_kernel(const Node& node, std::size_t axis);
Stored int8_bias(const Node& node, std::size_t input);

/// Gives the layer that made `result` the scale and zero point of the operator's output, if the operator is int8.
Value with_own_scale(const Node& node, Value result);

/// Refuses an operator whose int8 inputs and outputs do not all have one scale and zero point.
void check_scale_is_kept(const Node& node);

/// Refuses an operator whose output has another scale or zero point than the scheme prescribes.
void check_scale_is(const Node& node, Quantization prescribed);

}  // namespace constshape::tool::tflite
