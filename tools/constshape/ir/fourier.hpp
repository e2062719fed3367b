#pragma once

// Fourier transforms. A complex tensor is a real one with a last axis of its two parts.

#include "ir/algebra.hpp"

namespace constshape::tool::ir {

/// The real parts for 0, and the imaginary ones for 1.
Tensor complex_part(Tensor z, int part, const Label& label = {});
Tensor absolute_value(Tensor z, const Label& label);

// These cut their axis to `length`, or fill it with zeros.
/// The first length / 2 + 1 bins of the transform of a real tensor.
Tensor rfft(Tensor x, int axis, std::int64_t length, const Label& label);
/// All the bins. `z` may have a last axis of 1, and is then real.
Tensor dft(Tensor z, int axis, std::int64_t length, bool inverse, const Label& label);
/// The real tensor whose `rfft` is `z`.
Tensor inverse_rfft(Tensor z, int axis, std::int64_t length, const Label& label);

}  // namespace constshape::tool::ir
