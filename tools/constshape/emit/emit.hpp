#pragma once

// The files that `constshape import` writes.

#include <filesystem>
#include <string>

#include "core/translation.hpp"

namespace constshape::tool {

struct Project {
  std::string name;     ///< Of its namespace and its program.
  std::string origin;   ///< The model's file.
  bool embeds = false;  ///< Its weights are constant data, and not a file that it loads.
};

/// Refuses a name that a namespace cannot have.
void check_project_name(const std::string& name);

std::string network_header(const Translation& translation, const Project& project);
std::string main_source(const Translation& translation, const Project& project);
std::string cmake_lists(const Project& project);

/// Holds one float tensor in memory at a time.
void write_weights(const Translation& translation, const std::filesystem::path& path);
/// The same weights as C++.
void write_weights_header(const Translation& translation, const Project& project, const std::filesystem::path& path);

}  // namespace constshape::tool
