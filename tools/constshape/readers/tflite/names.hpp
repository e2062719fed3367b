#pragma once

// An operator has no name. Its output has one, such as "model/relu/Relu;model/bn/FusedBatchNormV3;model/stem/Conv2D":
// the paths of all the TensorFlow operations that were fused into it. The Keras layers' names are in there.

#include <string>
#include <vector>

#include "readers/tflite/subgraph.hpp"

namespace constshape::tool::tflite {

struct OperatorNames {
  std::string layer{};       ///< Empty if another operator of the same Keras layer has the better claim.
  std::string weights{};     ///< Never empty, for a layer that must have a name.
  std::string scale{};       ///< Never empty, for an int8 layer that needs a name only for its scale and zero point.
  std::string activation{};  ///< Of the fused one, if that was a layer of its own.
};

/// An entry for each operator.
std::vector<OperatorNames> name_operators(const Subgraph& graph);

/// The name of an input or an output.
std::string port_name(const FileTensor& tensor);

}  // namespace constshape::tool::tflite
