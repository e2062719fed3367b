#pragma once

#include <string>
#include <string_view>

namespace constshape::tool::caffe {

/// A prototxt as editors save it and forums mangle it, made fit for protobuf's parser, with every line in its place.
/// The two fields whose syntax differs in the old `layers` are respelled, so that one schema serves both.
std::string plain_text(std::string_view bytes);

}  // namespace constshape::tool::caffe
