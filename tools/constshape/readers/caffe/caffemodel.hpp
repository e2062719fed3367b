#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/array.hpp"

namespace constshape::tool::caffe {

/// The blobs of each layer that has some. Layers of one name follow each other as in the file.
using Caffemodel = std::multimap<std::string, std::vector<ir::Array>>;

Caffemodel parse_caffemodel(std::string_view bytes);

}  // namespace constshape::tool::caffe
