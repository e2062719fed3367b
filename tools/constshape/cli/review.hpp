#pragma once

// What `constshape check` gives: the library's summary and findings, or else the fault.

#include <string>

#include "core/translation.hpp"

namespace constshape::tool {

std::string text_review(const Translation& translation);
std::string json_review(const Translation& translation);
std::string html_review(const Translation& translation, const std::string& title);

}  // namespace constshape::tool
