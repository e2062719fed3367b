#pragma once

// What a node of the graph can be. Axes are positions from 0, and an image has its channels where the format has them.
// A node's first input is its data. The comments list any others.

#include <array>
#include <variant>

#include "core/library.hpp"
#include "core/refusal.hpp"
#include "ir/array.hpp"
#include "ir/lists.hpp"

namespace constshape::tool::ir {

/// A function of the elements at one position. Operands are broadcast as in NumPy.
// clang-format off
enum class Function : std::uint8_t {
  // Of one operand.
  abs, neg, sqrt, exp, expm1, log, log1p, erf, floor, ceil, round,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh,
  relu, relu6, leaky_relu, elu, clip, sigmoid, hard_sigmoid, hard_swish, silu, gelu, gelu_tanh, softplus, mish,
  quantize, dequantize, is_nan, is_inf, logical_not,
  // Of two. On integers `div` truncates. The remainder of `mod` has the divisor's sign, and that of `fmod` the other's.
  add, sub, mul, div, floor_div, mod, fmod, pow, max, min,
  equal, not_equal, less, less_equal, greater, greater_equal, logical_and, logical_or, logical_xor,
  // Of a condition, and the two values that it chooses from.
  select,
};
// clang-format on

struct Input {
  Type type;
  Extents extents;
  bool stands_in = false;  ///< For the result of an operation that is not supported.
};

/// What a tensor that is kept between runs holds when a run begins. `Graph::updates` has its next value.
struct State {
  Type type;
  Extents extents;
};

/// Its inputs are its tensors. It never reaches a network.
struct Sequence {};

struct Elementwise {
  Function function;
  float a;  ///< The coefficients that the library's layer takes.
  float b;
  bool broadcasts = true;  ///< If not, operands of different shapes are a fault.

  Elementwise(Function which, float first = 0, float second = 0) : function(which), a(first), b(second) {}
};

struct Cast {
  Type to;
};

/// From quantised int8 to the uint8 that stands for the same numbers, or back.
struct Uint8Edge {};

struct Reshape {
  Extents target;
  bool merged = false;  ///< Of several. Only a single one can be a converter's way to write a change of layout.
};

struct Transpose {
  Positions order;
  bool ends_chain = false;  ///< A pass chose it, so it is not merged with the movements after it.
};

struct Broadcast {
  Extents target;
};

struct Tile {
  Extents repeats;
};

struct Slice {
  Runs runs;
};

struct Concat {
  int axis;
};

struct Pad {
  Extents before;
  Extents after;
  PadMode mode = PadMode::constant;
  Number value{};
};

struct Reduce {
  Reduction reduction;
  Positions axes;  ///< Sorted.
  bool keep_axes;
};

struct ArgMax {
  int axis;
  ArgmaxOptions options;
};

struct Softmax {
  int axis;
};

struct Cumsum {
  int axis;
  CumsumOptions options;
};

/// Also reads its indices.
struct Gather {
  int axis;
  GatherOptions options;
};

/// Its data are indices. Also reads its table, which has a row for each entry.
struct Embedding {
  bool from_end;
};

/// Adds a last axis of floats.
struct OneHot {
  std::int64_t depth;
  bool from_end = false;
};

/// Also reads its cosines and its sines.
struct Rotary {
  RotaryOptions options;
};

/// Cuts the last axis into frames, which may overlap, and adds an axis for their samples. It pads nothing.
struct Frame {
  std::int64_t length;
  std::int64_t step;
};

/// The first half of the bins of a real last axis, which zeros fill up to `length`.
struct Fourier {
  std::int64_t length;
  Spectrum output = Spectrum::complex;
  std::optional<Frame> frames{};  ///< If it has them, it cuts them first, and multiplies each by `taper`.
  Taper taper{};
};

/// The lists have an entry for each spatial axis.
struct Sliding {
  AnyPolicy policy;
  Extents kernel;
  Extents stride;
  Extents dilation;
  Extents before = Extents(kernel.size());
  Extents after = Extents(kernel.size());
  Extents output_padding{};  ///< Empty if there is none.
  bool may_be_same = false;  ///< A converter may have worked its pads out from TensorFlow's "same".

  bool is_padded() const { return !all_equal(before, 0) || !all_equal(after, 0); }
  Window along(int axis, std::int64_t input) const {
    return {input,
            at(kernel, axis),
            at(stride, axis),
            at(dilation, axis),
            at(before, axis),
            at(after, axis),
            false,
            output_padding.empty() ? unset : at(output_padding, axis)};
  }
};

/// Also reads its kernel, and perhaps a bias.
struct Conv {
  Sliding window;
  std::int64_t filters;
  std::int64_t groups = 1;
  KernelOrder order = KernelOrder::oihw;
  bool transposed = false;
};

struct Pool {
  Sliding window;
  Reduction reduction;
  std::optional<bool> counts_pad{};  ///< Empty if the policy decides.
};

struct GlobalPool {
  Reduction reduction;
};

/// Works on the last axis. Also reads its kernel, and perhaps a bias.
struct Dense {
  std::int64_t units;
  KernelOrder order;
};

/// The product of two real tensors, summed over the indices that the result lacks. Each index is in at least two of
/// the three lists, with one extent.
struct Contraction {
  std::array<Indices, 2> factors;
  Indices result;
};

/// Reads queries, keys, values and perhaps a mask, as the library's layer does.
struct Attention {
  std::int64_t heads;
  std::int64_t key_heads;
  float scale;
  std::optional<std::int64_t> past;  ///< If it is causal.
  std::optional<float> masked_score;
  MaskedRow masked_row;
  bool masks_keys = false;  ///< Its mask has no axis for the queries.
};

/// Reads a mean and a variance, then the scale and the bias that its options call for.
struct BatchNorm {
  int axis;
  BatchNormOptions options;
};

/// These two read the scale and the bias that their options call for.
struct Scale {
  int axis;
  ScaleOptions options;
};

struct LayerNorm {
  Positions axes;
  LayerNormOptions options;
  bool centred = true;  ///< If not, it is an RMS norm, and has no bias.
};

/// Also reads its slopes.
struct Prelu {
  Positions axes;
};

/// Of any axes, as long as no more than three change.
struct Resize {
  Extents target;
  std::vector<double> factors{};  ///< For each axis. Empty if the target was given, and not worked out from them.
  bool linear = false;
  Coordinates coordinates = Coordinates::asymmetric;
  Rounding rounding = Rounding::floor;
};

struct ChannelShuffle {
  std::int64_t groups;
};

/// Moves channels to blocks of pixels, or back.
struct PixelShuffle {
  bool to_space;
  std::int64_t block;
  BlockOrder order;
};

/// Pads the spatial axes and deals each block of pixels out to the batch, or gathers them again and crops.
struct BatchShuffle {
  bool to_space;
  Extents block;
  Extents before;
  Extents after;
};

enum class CellKind : std::uint8_t { lstm, gru, rnn };

/// Its data have their features last. Then come any first states, and then for each direction the kernel of the input,
/// that of the state, and the biases of its convention: the state's and the input's, or the only one. Their gates are
/// in that convention's order. See recurrent.hpp.
struct Recurrent {
  CellKind cell;
  AnyGates gates;
  RecurrentOptions options;  ///< All but `time`.
  KernelOrder order;
  int time = 1;  ///< If the data have three axes, that of the steps: 0 or 1. With two, they are one step.
  bool given_states = false;

  int states() const { return cell == CellKind::lstm ? 2 : 1; }
  int directions() const { return options.direction == Direction::both ? 2 : 1; }
};

/// What a `Recurrent` that is given its first states ends with: 0 is the hidden state, and 1 an LSTM's cell state.
struct LastState {
  int which;
};

using Op = std::variant<Input, Array, Sequence, Elementwise, Cast, Reshape, Transpose, Broadcast, Tile, Slice, Concat,
                        Pad, Reduce, ArgMax, Softmax, Conv, Pool, GlobalPool, Dense, Contraction, Attention, BatchNorm,
                        Scale, LayerNorm, Prelu, LrnOptions, Resize, ChannelShuffle, PixelShuffle, BatchShuffle, Cumsum,
                        Gather, Embedding, OneHot, Rotary, Frame, Fourier, State, Recurrent, LastState, Uint8Edge>;

}  // namespace constshape::tool::ir
