#pragma once

// The files that `constshape import` writes.

#include <string>

#include "lower/translation.hpp"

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

}  // namespace constshape::tool
