#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/axes.hpp"

namespace constshape::tool {

/// What --input-shape says: "1x3x224x224" for the next input, or "NAME=1x3x224x224".
class InputShapes {
 public:
  InputShapes() = default;
  explicit InputShapes(const std::vector<std::string>& arguments);

  /// The extents of the model's next input. Empty `declared` means that the model gives no shape.
  /// If it leaves an extent open, the advice has `likely` there.
  Extents take(std::string_view name, const std::optional<Extents>& declared, std::int64_t likely = 224);
  /// Refuses shapes that no input took.
  void finish() const;
  /// What the model declares for the first input that was given another shape, as a sentence to append. Or empty.
  const std::string& reminder() const { return reminder_; }

 private:
  struct Given {
    std::optional<std::string> name;
    Extents extents;
    std::string text;
  };

  std::vector<Given> left_;
  std::vector<std::string> inputs_;
  std::string reminder_;
};

}  // namespace constshape::tool
