#pragma once

// Finds a recurrent cell in the nodes of a loop's trip.

#include "ir/recurrent.hpp"
#include "passes/counters.hpp"

namespace constshape::tool::ir {

struct LoopCell {
  Recurrent op;
  Tensor x;  ///< What one step reads.
  CellWeights weights;
  std::vector<const Carry*> states;  ///< The hidden state, and an LSTM's cell state.
};

/// The cell that takes `hidden` and perhaps another of the `carries` from `now` to `next`, if there is one.
std::optional<LoopCell> find_cell(const Carry& hidden, const std::vector<Carry>& carries);

}  // namespace constshape::tool::ir
