#pragma once

#include <string>

#include "lower/listing.hpp"

namespace constshape::tool {

/// The definition of `network`.
std::string network_function(const Listing& listing);

}  // namespace constshape::tool
