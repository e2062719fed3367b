#pragma once

#include "ir/input_shapes.hpp"
#include "ir/source.hpp"

namespace constshape::tool::ir {

/// Spells out every operation of a source that has been put in order. Its inputs take their shapes from `shapes`.
/// Throws one Refusal that lists all the operations that are not supported, or else lets a ShapeFault pass.
std::unique_ptr<Graph> expand(const Source& source, InputShapes& shapes, ShapeRules& rules);

/// The slots of its outputs, with their types and their extents as far as those can be worked out.
std::vector<Slot> infer_outputs(const Source& source, InputShapes shapes, ShapeRules& rules);

}  // namespace constshape::tool::ir
