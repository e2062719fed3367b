#pragma once

#include "ir/source.hpp"
#include "passes/cut.hpp"

namespace constshape::tool {

/// Reads a model, whose format its first bytes tell. `weights` is a prototxt's caffemodel, or empty.
ir::Source read_model(const std::filesystem::path& path, const std::filesystem::path& weights, const Cut& cut = {});

}  // namespace constshape::tool
