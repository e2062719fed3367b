#pragma once

#include <vector>

#include "onnx/call.hpp"

namespace constshape::tool::onnx {

/// The extents that a resize gives, and the factors that lead to them, unless they were given.
struct Target {
  Extents extents;
  std::vector<double> factors{};
};

Target by_scales(const Operand& x, const Positions& axes, const std::vector<float>& scales);
/// Of a Resize node, or with `old` of one before opset 11 or an Upsample.
Target target_of(Call& call, const Operand& x, bool old);
/// ONNX's default takes the lower neighbour on a tie. Where rounding errors would lift an output over one, a factor
/// that is a hair too large keeps it below.
Target with_ties_down(Target target, const Operand& x, Coordinates coordinates);

}  // namespace constshape::tool::onnx
