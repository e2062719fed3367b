#pragma once

#include <string>
#include <vector>

#include "ir/source.hpp"

namespace constshape::tool::ir {

/// An operation that cannot be imported.
struct Unsupported {
  const Operation* operation;
  std::string why;          ///< It may be empty.
  const Operation* within;  ///< The operation of the main graph whose branch it lies in, or else itself.
};

/// Lists them all, and says how to import the rest of the model.
Refusal refusal_of(const Source& source, const std::vector<Unsupported>& all);

}  // namespace constshape::tool::ir
