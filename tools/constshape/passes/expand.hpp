#pragma once

#include "core/input_shapes.hpp"
#include "ir/source.hpp"

namespace constshape::tool::ir {

/// Spells every operation of a source out, which makes its layers. The source must have been put in order.
/// Throws one Refusal that lists all the operations that are not supported, or else lets a ShapeFault pass.
void expand(const Source& source, Builder& builder);

/// The types and the extents of a source's outputs, as far as they can be worked out.
std::vector<Slot> infer_outputs(const Source& source, const InputShapes& shapes);

}  // namespace constshape::tool::ir
