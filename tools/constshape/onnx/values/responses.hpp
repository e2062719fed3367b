#pragma once

// Exporters spell one activation in many ways, with its factors in any order. So a chain of elementwise operators is
// recognised by what it does to a set of numbers, from the tiny to the huge, and not by its form.

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "onnx/values/functions.hpp"
#include "onnx/values/operand.hpp"

namespace constshape::tool::onnx {

/// The responses of `formula(operands...)`, for each root on which all of the operands depend alone.
std::vector<Response> responses_of(const std::vector<Operand>& operands,
                                   const std::function<double(std::span<const double>)>& formula);

/// The library's activation that responds like this, if there is one.
std::optional<Function> activation_like(const Response& response);

/// Whether `x` responds like this.
bool responds_like(const Operand& x, const Response& response);

}  // namespace constshape::tool::onnx
