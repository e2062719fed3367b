#pragma once

#include "ir/source.hpp"

namespace constshape::tool {

ir::Source read_onnx(File file);

}  // namespace constshape::tool
