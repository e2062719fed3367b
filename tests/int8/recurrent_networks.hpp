#pragma once

// Recurrent networks for any element type. Every layer is an output.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace test::cells {

using namespace constshape;

/// Each kind of cell, with 0, 1 and 2 biases. Some rows are whole words, and some units fill no whole vectors.
template <bool Stateful>
constexpr Tensors each_cell(Tensor x) {
  return {lstm("lstm", x, KerasGates{}, {.units = 36, .stateful = Stateful, .cell_clip = 0.8F}),
          gru("after", x, TorchGates{}, {.units = 8, .stateful = Stateful}),
          gru("before", x, OnnxGates{}, {.units = 19, .direction = Direction::backward}),
          rnn("rnn", x, KerasGates{}, {.units = 5, .last_only = true, .stateful = Stateful, .bias = false})};
}
using Sequence = Nwc<2, 5, 12>;
template <bool Stateful>
using EachCell = Network<each_cell<Stateful>, Of<std::int8_t, Sequence>>;

/// Its features lie apart.
constexpr Tensor both_ways(Tensor x) {
  return lstm("both", x, TorchGates{}, {.units = 3, .direction = Direction::both});
}
using BothWays = Network<both_ways, Of<std::int8_t, Ncw<1, 7, 4>>>;

}  // namespace test::cells
