#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::tool {

/// What the library and a weight file can hold of a name: valid UTF-8 with no null character, and not too long
/// even with an ending of so many bytes.
std::string storable(std::string_view name, std::size_t ending = 0);

/// A layer with weights needs a name.
inline std::string name_or(std::string_view name, std::string_view kind) {
  return std::string(name.empty() ? kind : name);
}

/// Gives out each name once: "conv", then "conv_2".
class UniqueNames {
 public:
  std::string claim(const std::string& wanted);
  /// The same for a layer that also takes its name with each of these endings.
  std::string claim(const std::string& wanted, const std::vector<std::string>& endings);

 private:
  std::map<std::string, int> uses_;
};

}  // namespace constshape::tool
