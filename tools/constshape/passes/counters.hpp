#pragma once

// The integers with which a loop counts. They are followed through all of its trips without a node for each.

#include <optional>
#include <vector>

#include "ir/graph.hpp"

namespace constshape::tool::ir {

/// A value that a loop carries, in a trip that stands for any.
struct Carry {
  Tensor initial;
  Tensor now;  ///< A placeholder, or `initial` if no trip changes it.
  Tensor next;
};

/// Whether it is one integer or bool that starts as a constant.
bool is_counter(const Carry& carry);

/// What the counters come to.
struct Count {
  std::int64_t trips = 0;
  Tensors finals;   ///< For each carry. Empty unless it is a counter.
  Tensors watched;  ///< For each tensor, a constant with its value in every trip along a new first axis.
};

/// Runs the counters for as long as `goes_on` holds. Empty if that, a counter or one of the `watched` tensors depends
/// on more than counters and constants.
std::optional<Count> count_trips(const std::vector<Carry>& carries, Tensor goes_on, const Tensors& watched);

}  // namespace constshape::tool::ir
