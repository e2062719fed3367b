#include "core/file.hpp"

#include <constshape/io/byte_sink.hpp>
#include <constshape/io/file_kind.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <list>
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

void write_together(std::vector<File> files) {
  // What is written through a link or to a device cannot be taken back, so it goes last.
  std::ranges::partition(files, [](const File& file) { return detail::can_be_replaced(file.path); });
  std::list<detail::ByteSink> sinks;
  for (const File& file : files) {
    sinks.emplace_back(file.path).write(file.bytes);
    require(sinks.back().close());
  }
  for (detail::ByteSink& sink : sinks) require(sink.finish());
}

std::optional<Impostor> impostor_in(std::string_view bytes) {
  const detail::FileKind kind = detail::recognise_file(bytes.substr(0, 512));
  if (kind == detail::unknown_file) return std::nullopt;
  return Impostor{std::string(kind.name), std::string(kind.advice)};
}

}  // namespace constshape::tool
