#pragma once

// The constants of a file.

#include "readers/tflite/subgraph.hpp"

namespace constshape::tool::tflite {

/// Its elements, filled out if it is sparse. Refuses a type or a size that is wrong, without reading any values.
Array stored_elements(const FileTensor& tensor);
/// The same, or if it is quantised the floats that they stand for.
Array decode(const FileTensor& tensor);

/// Of a quantised tensor.
std::int64_t zero_point_of(const FileTensor& tensor, std::uint32_t channel);

/// For each stored value of a sparse tensor, its place in the dense one.
std::vector<std::size_t> sparse_places(const FileTensor& tensor);

}  // namespace constshape::tool::tflite
