#include "onnx/values/responses.hpp"

#include <algorithm>
#include <cmath>

namespace constshape::tool::onnx {
namespace {

/// They leave out -16 to -4, where cancellation makes the two forms of a GELU differ in their few digits.
const std::vector<double>& probes() {
  static const std::vector<double> numbers = [] {
    std::vector<double> all{-1, 0};
    for (int i = -16; i < 32; ++i) all.push_back(i / 4.0 + 0.1);
    for (const int exponent : {-100, -30, -10, -5, 4, 5, 6, 8, 12, 20, 40, 120})
      for (const double sign : {-1, 1}) all.push_back(std::ldexp(sign, exponent));
    return all;
  }();
  return numbers;
}

/// The bound is relative alone, so that an epsilon which is added before a logarithm is not overlooked.
bool agree(double a, double b) {
  const auto first = static_cast<float>(a);
  const auto second = static_cast<float>(b);
  return std::isfinite(second) && std::abs(first - second) <= 1e-5F * std::abs(second);
}

std::optional<std::vector<double>> response_to(Value root, const Operand& x) {
  if (const std::optional<double> number = x.number()) return std::vector<double>(probes().size(), *number);
  if (!x.is_constant() && x.value == root) return probes();
  for (const Response& response : x.responses)
    if (response.root == root) return response.values;
  return std::nullopt;
}

}  // namespace

std::vector<Response> responses_of(const std::vector<Operand>& operands,
                                   const std::function<double(std::span<const double>)>& formula) {
  const auto lead = std::ranges::find_if(operands, [](const Operand& x) { return !x.is_constant(); });
  constexpr std::size_t longest_chain = 12;
  std::vector<Value> roots;
  for (const Response& response : lead->responses) roots.push_back(response.root);
  roots.push_back(lead->value);
  if (roots.size() > longest_chain) roots.erase(roots.begin());

  std::vector<Response> responses;
  for (const Value root : roots) {
    std::vector<std::vector<double>> columns;
    for (const Operand& x : operands)
      if (auto column = response_to(root, x); column && x.rank() <= lead->rank()) columns.push_back(*column);
    if (columns.size() < operands.size()) continue;
    responses.push_back({root, {}});
    std::vector<double> arguments(columns.size());
    for (std::size_t i = 0; i < probes().size(); ++i) {
      for (std::size_t k = 0; k < columns.size(); ++k) arguments[k] = columns[k][i];
      responses.back().values.push_back(formula(arguments));
    }
  }
  return responses;
}

std::optional<Function> activation_like(const Response& response) {
  namespace f = functions;
  const double at_minus_one = response.values.front();
  for (const Function& candidate :
       {f::relu, f::relu6, f::silu, f::hard_swish, f::gelu, f::gelu_tanh, f::mish, f::softplus, f::sigmoid, f::abs,
        f::elu.with(1), f::hard_sigmoid.with(1.0F / 6, 0.5), f::hard_sigmoid.with(0.2F, 0.5),
        f::leaky_relu.with(at_minus_one > -1 && at_minus_one < 0 ? -at_minus_one : 0)})
    if (std::ranges::equal(response.values, probes(), agree, {}, candidate)) return candidate;
  return std::nullopt;
}

bool responds_like(const Operand& x, const Response& response) {
  const std::optional<std::vector<double>> own = response_to(response.root, x);
  return own && std::ranges::equal(*own, response.values, agree);
}

}  // namespace constshape::tool::onnx
