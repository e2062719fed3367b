#pragma once

// Shapes, layers and Network. It needs no heap, streams, exceptions or CUDA.
// To run a network, add cpu.hpp, cuda.hpp or reference.hpp; to read its weights from a file, io.hpp.

#include <constshape/config/hide_macros.hpp>

// First, because an error starts with the chain of includes that led to this header.
#include <constshape/diagnostics/error.hpp>

#include <constshape/aliases/shape_aliases.hpp>
#include <constshape/aliases/windowed.hpp>
#include <constshape/graph/queries.hpp>
#include <constshape/hints/input_sizes.hpp>
#include <constshape/hints/inputs_giving.hpp>
#include <constshape/ops/custom/layer.hpp>
#include <constshape/ops/layers.hpp>
#include <constshape/padding/policies.hpp>
#include <constshape/padding/policies_giving.hpp>
#include <constshape/padding/slide.hpp>
#include <constshape/plan/network.hpp>
#include <constshape/quant/quantization.hpp>
#include <constshape/review/clean.hpp>
#include <constshape/review/expectations.hpp>
#include <constshape/review/largest_input.hpp>
#include <constshape/review/layers_of.hpp>
#include <constshape/review/portable.hpp>
#include <constshape/review/queries.hpp>
#include <constshape/shape/copy_elements.hpp>
#include <constshape/shape/dim_arithmetic.hpp>
#include <constshape/shape/element.hpp>
#include <constshape/shape/expect.hpp>
#include <constshape/shape/shape.hpp>
#include <constshape/shape/shape_algorithms.hpp>
#include <constshape/shape/strided_view.hpp>
#include <constshape/shape/subview.hpp>
#include <constshape/shape/view.hpp>
#include <constshape/stream/stream.hpp>
#include <constshape/version.hpp>

#include <constshape/config/restore_macros.hpp>
