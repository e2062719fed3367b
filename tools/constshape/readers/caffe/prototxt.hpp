#pragma once

#include <schema.pb.h>

#include <string>
#include <string_view>
#include <vector>

namespace constshape::tool::caffe {

struct DeclaredLayer {
  schema::Layer fields;  ///< An old layer has the type's new name.
  int line = 0;
  std::vector<std::string> unknown_fields{};
};

struct Prototxt {
  schema::Net net;                    ///< Without its layers.
  std::vector<DeclaredLayer> layers;  ///< Those of the TEST phase.
  std::vector<int> input_lines;       ///< Of each `input`.
};

Prototxt parse_prototxt(std::string_view bytes);

}  // namespace constshape::tool::caffe
