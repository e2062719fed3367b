#pragma once

// The word for a recurrent layer.

#include "ir/algebra.hpp"

namespace constshape::tool::ir {

/// The constants of one direction. The kernels lie as `Recurrent::order` says.
struct CellWeights {
  Tensor kernel;
  Tensor recurrent;
  Tensor bias{};
  Tensor hidden_bias{};  ///< If its convention has two biases.
  Tensor cell_scale{};   ///< Of an int8 LSTM: one number.
};

/// Which of a layer's results are read.
struct Wanted {
  bool sequence = true;
  bool hidden = false;
  bool cell = false;
};

/// Those that are not wanted may be missing. A state is (batch, the units of each direction in turn).
struct RecurrentResults {
  Tensor sequence;  ///< The hidden state after each step, in place of the features.
  Tensor hidden{};
  Tensor cell{};
};

/// The simplest form of the layer that gives what is wanted. `first` has the states to start from, of which any may be
/// missing, and is then 0. This fills in `given_states`, and the options `bias` and `last_only`.
RecurrentResults recurrent(Recurrent op, Tensor x, const std::vector<CellWeights>& directions, Tensors first,
                           Wanted wanted, const Label& label);

}  // namespace constshape::tool::ir
