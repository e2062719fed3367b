#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "onnx/call.hpp"

namespace constshape::tool::onnx {

inline constexpr const char* quantised_activations =
    "the model's activations are quantised, which is imported only from TFLite. Import the float model, or convert it "
    "to a full-int8 TFLite file";

/// Gives a node's first output.
using Handler = Operand (*)(Call&);

struct Operator {
  std::string_view op;
  Handler handler;
};

using Operators = std::vector<Operator>;

// Each family has a file.
Operators activations();
Operators arithmetic();
Operators constants();
Operators control();
Operators indexing();
Operators logic();
Operators matrices();
Operators normalisations();
Operators pads();
Operators reductions();
Operators reshapes();
Operators resizes();
Operators scatter();
Operators windows();

/// One layer in place of `y`, if the node ends a chain that an exporter has made of one. Otherwise `y`.
Operand simplified(Call& call, const Operand& y);
std::optional<Operand> whole_movement(Call& call, const Operand& y);

// Operators again, with a bias that a later node adds.
Operand convolution(Call& call, const std::optional<Operand>& bias);
Operand matrix_product(Call& call, const std::optional<Operand>& bias);

inline bool is_matrix_of_weights(const Operand& x) { return x.is_constant() && x.rank() == 2; }

/// PRelu.
Operand leaky(Call& call, const Operand& x, const Operand& slope);

/// A scale and a bias, either of which may be missing. They are broadcast as in NumPy.
struct Stretch {
  std::optional<Operand> scale{};
  std::optional<Operand> bias{};
};

/// x * scale + bias, as one layer where it can be.
Operand stretched(Call& call, const Operand& x, const Stretch& by);
/// A layer norm and its stretch, as one layer where they can be.
Operand normalised(Call& call, const Operand& x, const Positions& axes, float epsilon, const Stretch& by);
/// `values` as a tensor over just these axes of `x`, if it is a constant that fits `x` and varies along no others.
std::optional<Operand> over_axes(const Call& call, const Operand& values, const Operand& x, const Positions& axes);
/// The axes of `x` along which `values` varies, if the two are matched from the last.
Positions varying_axes(const Operand& values, const Operand& x);

/// What a Pad node adds, for each axis.
struct Padding {
  Extents before;
  Extents after;
  PadMode mode = PadMode::constant;
  bool wraps = false;
  double value = 0;
};

Padding padding_of(Call& pad);

/// The order that a Transpose node gives.
Positions transposition_of(Call& call);

/// Repeats each element so many times along each axis.
Operand enlarged(Call& call, const Operand& x, const Extents& repeats);

/// The axes of a Reduce node. None if it is to change nothing.
Positions reduced_axes(Call& call);

/// Cuts `x` into consecutive parts of these sizes.
std::vector<Operand> parts_of(Call& call, const Operand& x, int axis, const Extents& sizes);
/// Sizes of `each`, and a smaller last one if need be.
Extents sizes_of_parts(std::int64_t total, std::int64_t each);

}  // namespace constshape::tool::onnx
