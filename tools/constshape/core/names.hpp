#pragma once

#include <map>
#include <string>
#include <string_view>

namespace constshape::tool {

/// What the library and a weight file can hold of a name: valid UTF-8 with no null character, and not too long.
std::string storable(std::string_view name);

/// A layer with weights needs a name.
inline std::string name_or(std::string_view name, std::string_view kind) {
  return std::string(name.empty() ? kind : name);
}

/// Gives out each name once: "conv", then "conv_2".
class UniqueNames {
 public:
  std::string claim(const std::string& wanted);

 private:
  std::map<std::string, int> uses_;
};

}  // namespace constshape::tool
