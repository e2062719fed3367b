#pragma once

#include <cstdint>
#include <string>

#include "passes/cut.hpp"

namespace constshape::tool {

/// Scripts rely on these numbers.
enum class ExitCode : std::uint8_t { valid = 0, shape_fault = 1, refused = 2 };

struct Request {
  std::string model;
  std::string weights;
  Cut cut;

  // For `check`: files to write, or "-" for the standard output.
  std::string json;
  std::string html;

  // For `import`.
  std::string name = "model";
  std::string folder;
  bool embed = false;

  bool force = false;
};

// Each throws a Refusal for what cannot be read or written.
ExitCode check(const Request& request);
ExitCode import_model(const Request& request);

}  // namespace constshape::tool
