#pragma once

// The one translation from the graph to the builder's calls.

#include "ir/graph.hpp"

namespace constshape::tool::ir {

/// Makes the layers of a node whose inputs are in the graph.
Value lower(const Node& node);
Value lower_elementwise(const Node& node, const Elementwise& op);

/// A constant becomes a value of the network.
Value value_of(Tensor x);
/// The same, for a layer that takes real numbers alone.
Value reals_of(Tensor x);
/// What a network holds this type in. Refuses one that it cannot hold, and warns of one that it holds less precisely.
Element element_for(Type type, Graph& graph);

}  // namespace constshape::tool::ir
