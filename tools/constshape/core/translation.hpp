#pragma once

#include <constshape/graph/graph.hpp>

#include <memory>
#include <string>
#include <vector>

#include "core/input_shapes.hpp"
#include "core/listing.hpp"
#include "core/model.hpp"

namespace constshape::tool {

/// An input or an output: its name in the model, and the type of its npy file.
struct Terminal {
  std::string name;
  std::string saved_as;
};

/// A model as the library's layers. It reads its weights from the model, which must outlive it.
struct Translation {
  Fault fault;  ///< If there is one, only the warnings are filled.
  std::vector<std::string> warnings;
  std::unique_ptr<detail::Graph> graph;
  Listing listing;
  std::vector<Terminal> inputs;
  std::vector<Terminal> outputs;
};

/// Throws a Refusal for what is not supported.
Translation translate(const Model& model, const InputShapes& shapes);

/// Weights whose int8 layers are filled in.
detail::StoredWeights int8_weights(const Translation& translation);

}  // namespace constshape::tool
