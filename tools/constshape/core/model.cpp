#include "core/model.hpp"

#include <cerrno>
#include <cstdint>
#include <fstream>
#include <system_error>

#include "core/refusal.hpp"

namespace constshape::tool {

File read_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw Refusal("cannot open the file: " + error.message());
  if (is_directory(status)) throw Refusal("this is a directory; name the model's file inside it");
  if (!is_regular_file(status)) throw Refusal("this is not a regular file; save the model to one");
  const std::uintmax_t size = std::filesystem::file_size(path);
  if (size > INT32_MAX) throw Refusal("the file is larger than the 2 GB that a model's format allows");

  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw Refusal("cannot open the file: " + std::generic_category().message(errno));
  File file{path, std::string(size, '\0')};
  if (!stream.read(file.bytes.data(), static_cast<std::streamsize>(size))) throw Refusal("cannot read the whole file");
  return file;
}

}  // namespace constshape::tool
