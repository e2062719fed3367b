#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace constshape::tool {

inline constexpr std::size_t line_width = 120;

/// `opening`, the items with commas between them, and `closing`, in lines that keep within the width where they can.
std::string wrapped(const std::string& opening, const std::vector<std::string>& items, const std::string& closing);

}  // namespace constshape::tool
