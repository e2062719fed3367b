#include "text.hpp"

#include <utf8proc.h>

#include <cerrno>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace minilm {

void check_utf8(const std::string& text, const std::string& origin) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  if (text.find('\0') != std::string::npos)
    throw std::runtime_error(
        origin + " is not UTF-8 text: it has a null character. Remove that, or if it is UTF-16, save it as UTF-8");
  if (utf8proc_decompose(bytes, std::ssize(text), nullptr, 0, UTF8PROC_STABLE) < 0)
    throw std::runtime_error(origin + " is not UTF-8 text. Save it again in that encoding");
}

std::vector<std::string> read_lines(const std::filesystem::path& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::ifstream file(path, std::ios::binary);
  std::vector<std::string> lines;
  for (std::string row; std::getline(file, row);) {
    if (lines.empty() && row.starts_with(byte_order_mark)) row.erase(0, byte_order_mark.size());
    std::istringstream parts(row.ends_with('\r') ? row : row + '\r');  // A carriage return ends a line too.
    for (std::string line; std::getline(parts, line, '\r'); lines.push_back(line))
      check_utf8(line, path.string() + ": line " + std::to_string(lines.size() + 1));
  }
  if (!file.eof()) throw std::system_error(errno, std::generic_category(), path.string());
  return lines;
}

}  // namespace minilm
