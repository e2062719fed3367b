#pragma once

#include <string>
#include <vector>

#include "lower/listing.hpp"

namespace constshape::tool {

/// The definition of `network`. It has a name for each output, or for none.
std::string network_function(const Listing& listing, const std::vector<std::string>& output_names);

}  // namespace constshape::tool
