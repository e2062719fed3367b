#pragma once

#include <filesystem>
#include <memory>

#include "core/model.hpp"

namespace constshape::tool {

/// With no caffemodel, the model can be checked but has no weights.
std::unique_ptr<Model> read_caffe(const File& prototxt, const std::filesystem::path& caffemodel);

}  // namespace constshape::tool
