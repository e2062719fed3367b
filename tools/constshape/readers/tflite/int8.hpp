#pragma once

// The scheme of a quantised model: what the library runs, and the scales that the file gives its tensors.

#include "readers/tflite/call.hpp"

namespace constshape::tool::tflite {

/// Why the library has no kernels for the operator's quantised activations, if that is so.
std::optional<std::string> foreign_scheme(const Subgraph& graph, const Operator& op);

/// Refuses a tensor of another type, or that has not exactly one scale and zero point, or has bad ones. For uint8 it
/// gives those of the int8 that stands for the same numbers.
Quantization quantization_of(const FileTensor& tensor, FileType type = FileType::INT8);

/// A constant as the elements of an int8 tensor.
Tensor as_int8(Tensor constant, std::vector<Quantization> scales);

/// The kernel of an int8 layer, whose filters lie along `axis`.
Tensor int8_kernel(Call& call, std::size_t axis);
Tensor int8_bias(Call& call, std::size_t input);

/// Refuses an operator whose int8 inputs and outputs do not all have one scale and zero point.
void check_scale_is_kept(const Call& call);

/// Refuses an int8 operator whose output has another scale or zero point than the scheme prescribes.
void check_scale_is(const Call& call, Quantization prescribed);

}  // namespace constshape::tool::tflite
