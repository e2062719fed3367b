#pragma once

#include "core/network.hpp"
#include "ir/input_shapes.hpp"
#include "lower/listing.hpp"

namespace constshape::tool {

namespace ir {
struct Source;
}

/// An input or an output: its name in the model, and the type of its npy file.
struct Terminal {
  std::string name;
  std::string saved_as;
  std::int32_t limit = 0;  ///< On the magnitude of its elements, unless it is 0.
};

/// A model as the library's layers. It reads its weights from the model, which must outlive it.
struct Translation {
  Fault fault;  ///< If there is one, only the warnings are filled.
  std::vector<std::string> warnings;
  std::unique_ptr<TracedNetwork> graph = std::make_unique<TracedNetwork>();
  Listing listing;
  std::vector<Terminal> inputs;
  std::vector<Terminal> outputs;
};

/// Throws a Refusal for what is not supported.
Translation translate(const ir::Source& source, const InputShapes& shapes);

}  // namespace constshape::tool
