#pragma once

// The numbers that a constant stands for: widened, dequantised and, if it is sparse, filled out.

#include <cstddef>
#include <vector>

#include "tflite/subgraph.hpp"

namespace constshape::tool::tflite {

/// Refuses a constant whose type, size or quantisation is wrong, without reading its values.
void check_constant(const FileTensor& tensor);

/// `T` is float or double. The tensor must have passed `check_constant`.
template <class T>
std::vector<T> decode(const FileTensor& tensor);

/// The same, but not dequantised. `T` is int32.
template <class T>
std::vector<T> decode_elements(const FileTensor& tensor);

/// Of a quantised tensor.
std::int64_t zero_point_of(const FileTensor& tensor, std::uint32_t channel);

/// For each stored value of a sparse tensor, its place in the dense one.
std::vector<std::size_t> sparse_places(const FileTensor& tensor);

}  // namespace constshape::tool::tflite
