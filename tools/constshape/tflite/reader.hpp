#pragma once

#include <memory>

#include "core/model.hpp"

namespace constshape::tool {

std::unique_ptr<Model> read_tflite(File file);

}  // namespace constshape::tool
