#pragma once

#include "ir/source.hpp"

namespace constshape::tool {

/// With no caffemodel, the model can be checked but has no weights.
ir::Source read_caffe(const File& prototxt, const std::filesystem::path& caffemodel);

}  // namespace constshape::tool
