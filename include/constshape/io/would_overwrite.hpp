#pragma once

// Lets a program check its outputs against its other files before it writes any.

#include <constshape/config/hide_macros.hpp>

#include <filesystem>
#include <system_error>

namespace constshape {
namespace detail {

/// Where a file would be created. Unlike `weakly_canonical`, it follows a link to what does not exist yet.
inline std::filesystem::path end_of_links(std::filesystem::path path) {
  constexpr int most_links = 40;  // They may form a cycle.
  std::error_code error;
  path = std::filesystem::absolute(path, error);
  for (int links = 0; links < most_links && std::filesystem::is_symlink(path, error); ++links)
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  return path;
}

}  // namespace detail

/// Whether writing `output` would destroy `other`, by any spelling or link, and whether or not that exists yet. A
/// terminal, a pipe and /dev/null hold nothing that could be lost.
inline bool would_overwrite(const std::filesystem::path& output, const std::filesystem::path& other) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const fs::file_status status = fs::status(output, missing);
  if (is_character_file(status) || is_fifo(status) || is_socket(status)) return false;
  if (fs::equivalent(output, other, missing)) return true;
  const fs::path a = detail::end_of_links(output);
  const fs::path b = detail::end_of_links(other);
  return a.filename() == b.filename() && fs::equivalent(a.parent_path(), b.parent_path(), missing);
}

}  // namespace constshape

#include <constshape/config/restore_macros.hpp>
