#pragma once

#include <constshape/diagnostics/printable.hpp>
#include <constshape/weights/status.hpp>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace constshape::tool {

/// A file that cannot be read, is not supported or cannot be written. The tool prints it and exits with 2.
class Refusal : public std::runtime_error {
 public:
  explicit Refusal(const std::string& cause) : std::runtime_error(cause) {}
};

/// Thrown by the layer that has a shape fault, which its network then holds.
struct ShapeFault {};

/// Text from a file, fit for a message: in quotation marks, cut short, and with no control characters.
inline std::string quote(std::string_view text) { return detail::printable_name(text); }

/// How a message about a text file starts. Empty if the line is not known.
inline std::string at_line(int line) { return line > 0 ? "line " + std::to_string(line) + ": " : ""; }

inline std::string shown_name(std::string_view text) { return detail::printable(text, detail::shown_name_bytes); }
inline std::string shown(std::string_view text) { return detail::printable(text, detail::shown_path_bytes); }
inline std::string shown_path(const std::filesystem::path& path) { return shown(path.string()); }

inline void require(const Status& status) {
  if (!status) throw Refusal(status.message());
}

}  // namespace constshape::tool
