#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/axes.hpp"
#include "readers/caffe/prototxt.hpp"

namespace constshape::tool::caffe {

struct NetInput {
  std::string name;
  std::optional<Extents> extents;
  int line = 0;
};

/// Takes the layers that feed the network, and those that only score it, out of the file. Gives its inputs.
std::vector<NetInput> extract_inputs(Prototxt& file, std::vector<std::string>& warnings);

}  // namespace constshape::tool::caffe
