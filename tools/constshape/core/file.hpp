#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::tool {

/// A whole file. A reader takes it by value, so that it can free the bytes once they are parsed.
struct File {
  std::filesystem::path path;
  std::string bytes;
};

/// Refuses what is not a regular file, and one above 2 GB, which none of the formats can be.
File read_file(const std::filesystem::path& path);

/// No file appears, or is replaced, until all of them have been written.
void write_together(std::vector<File> files);

/// What people mistake for a model, such as a web page, and what to do about it.
struct Impostor {
  std::string name;
  std::string advice;
};

std::optional<Impostor> impostor_in(std::string_view bytes);

}  // namespace constshape::tool
