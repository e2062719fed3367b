#pragma once

#include "ir/source.hpp"

namespace constshape::tool {

ir::Source read_tflite(File file);

}  // namespace constshape::tool
