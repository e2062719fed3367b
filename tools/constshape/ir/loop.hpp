#pragma once

// A loop, in the one form that those of every format are brought to.

#include <functional>

#include "ir/graph.hpp"

namespace constshape::tool::ir {

struct WhileLoop {
  /// The values that it carries into its first trip.
  Tensors initial;
  /// Gives a bool: whether it makes a trip with these values.
  std::function<Tensor(const Tensors& carried)> goes_on;
  /// Spells out one trip. It gives the values for the next, and then any rows that are collected from every trip.
  std::function<Tensors(const Tensors& carried)> trip;
  /// Whether anything reads the values of the result at this place, among the values that it carries and then the rows.
  std::function<bool(std::size_t result)> is_read;
};

}  // namespace constshape::tool::ir
