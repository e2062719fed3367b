// Arithmetic on constants. It is mostly on the shapes of a model whose batch or size is dynamic.

#include <algorithm>
#include <cmath>

#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

/// `x` has an element of each input.
struct Formula {
  Code code;
  std::size_t inputs;
  double (*apply)(const double* x);
};

constexpr double truth(bool holds) { return holds ? 1 : 0; }

constexpr Formula formulas[] = {
    {Code::CAST, 1, [](const double* x) { return x[0]; }},
    {Code::NEG, 1, [](const double* x) { return -x[0]; }},
    {Code::ABS, 1, [](const double* x) { return std::abs(x[0]); }},
    {Code::FLOOR, 1, [](const double* x) { return std::floor(x[0]); }},
    {Code::CEIL, 1, [](const double* x) { return std::ceil(x[0]); }},
    {Code::ROUND, 1, [](const double* x) { return std::nearbyint(x[0]); }},
    {Code::SQRT, 1, [](const double* x) { return std::sqrt(x[0]); }},
    {Code::RSQRT, 1, [](const double* x) { return 1 / std::sqrt(x[0]); }},
    {Code::SQUARE, 1, [](const double* x) { return x[0] * x[0]; }},
    {Code::LOGICAL_NOT, 1, [](const double* x) { return truth(x[0] == 0); }},
    {Code::ADD, 2, [](const double* x) { return x[0] + x[1]; }},
    {Code::SUB, 2, [](const double* x) { return x[0] - x[1]; }},
    {Code::MUL, 2, [](const double* x) { return x[0] * x[1]; }},
    {Code::DIV, 2, [](const double* x) { return x[0] / x[1]; }},
    {Code::POW, 2, [](const double* x) { return std::pow(x[0], x[1]); }},
    {Code::FLOOR_DIV, 2, [](const double* x) { return std::floor(x[0] / x[1]); }},
    {Code::FLOOR_MOD, 2, [](const double* x) { return x[0] - std::floor(x[0] / x[1]) * x[1]; }},
    {Code::MAXIMUM, 2, [](const double* x) { return std::max(x[0], x[1]); }},
    {Code::MINIMUM, 2, [](const double* x) { return std::min(x[0], x[1]); }},
    {Code::EQUAL, 2, [](const double* x) { return truth(x[0] == x[1]); }},
    {Code::NOT_EQUAL, 2, [](const double* x) { return truth(x[0] != x[1]); }},
    {Code::LESS, 2, [](const double* x) { return truth(x[0] < x[1]); }},
    {Code::LESS_EQUAL, 2, [](const double* x) { return truth(x[0] <= x[1]); }},
    {Code::GREATER, 2, [](const double* x) { return truth(x[0] > x[1]); }},
    {Code::GREATER_EQUAL, 2, [](const double* x) { return truth(x[0] >= x[1]); }},
    {Code::LOGICAL_AND, 2, [](const double* x) { return truth(x[0] != 0 && x[1] != 0); }},
    {Code::LOGICAL_OR, 2, [](const double* x) { return truth(x[0] != 0 || x[1] != 0); }},
    {Code::SELECT, 3, [](const double* x) { return x[0] != 0 ? x[1] : x[2]; }},
    {Code::SELECT_V2, 3, [](const double* x) { return x[0] != 0 ? x[1] : x[2]; }},
};

/// Each reduction, and the operator that takes it one element further.
constexpr std::pair<Code, Code> reductions[] = {{Code::SUM, Code::ADD},
                                                {Code::REDUCE_PROD, Code::MUL},
                                                {Code::REDUCE_MAX, Code::MAXIMUM},
                                                {Code::REDUCE_MIN, Code::MINIMUM},
                                                {Code::REDUCE_ALL, Code::LOGICAL_AND},
                                                {Code::REDUCE_ANY, Code::LOGICAL_OR}};

const Formula* find_formula(Code code) {
  for (const auto& [reduction, step] : reductions)
    if (reduction == code) code = step;
  const Formula* found = std::ranges::find(formulas, code, &Formula::code);
  return found == std::end(formulas) ? nullptr : found;
}

/// What is left of a number in a tensor of this type.
double held_as(Type type, double value) {
  if (type == Type::BOOL) return truth(value != 0);
  if (type == Type::FLOAT32) return static_cast<float>(value);
  if (type != Type::INT32 && type != Type::INT64) throw Refusal("it works out a constant of " + type_name(type));
  if (!(std::abs(value) <= (type == Type::INT32 ? max_elements : 0x1p53)))
    throw Refusal("a constant that it works out overflows");
  return std::trunc(value);
}

Constant fold_elements(const Node& node, const Formula& formula) {
  Extents extents;
  for (std::size_t i = 0; i < formula.inputs; ++i) extents = common_extents(extents, node.extents(i));
  if (node.code() == Code::SELECT && node.extents(0).size() == 1 && extents.size() > 1)
    throw Refusal("it selects whole rows");
  std::vector<Numbers> inputs(formula.inputs);
  for (std::size_t i = 0; i < formula.inputs; ++i)
    inputs[i] = node.constants().read(node.constants().broadcast(*node.operand(i).constant(), extents));
  return node.constants().make(extents, [&](std::size_t index) {
    double x[3]{};
    for (std::size_t i = 0; i < inputs.size(); ++i) x[i] = inputs[i][index];
    return held_as(node.output_tensor().type(), formula.apply(x));
  });
}

Constant fold_reduction(const Node& node, const Formula& step) {
  const Extents extents = node.extents(0);
  const Positions reduced = reduced_axes(node);
  Positions order;
  Extents result;
  for (int axis = 0; axis < std::ssize(extents); ++axis) {
    const bool kept = !std::ranges::binary_search(reduced, axis);
    if (kept) order.push_back(axis);
    if (kept || node.options<schema::ReducerOptions>().keep_dims())
      result.push_back(kept ? extents[static_cast<std::size_t>(axis)] : 1);
  }
  order.insert(order.end(), reduced.begin(), reduced.end());
  const Numbers rows = node.constants().read(node.constants().transpose(*node.operand(0).constant(), order));
  return node.constants().make(result, [&](std::size_t row) {
    const std::size_t length = rows.size() / static_cast<std::size_t>(count_of(result));
    if (length == 0 && step.code != Code::MUL && step.code != Code::ADD) throw Refusal("it reduces an empty constant");
    double x[] = {length == 0 ? truth(step.code == Code::MUL) : rows[row * length], 0};
    for (std::size_t i = 1; i < length; ++i) {
      x[1] = rows[row * length + i];
      x[0] = step.apply(x);
    }
    return held_as(node.output_tensor().type(), x[0]);
  });
}

}  // namespace

bool can_fold(Code code) { return find_formula(code) != nullptr; }

std::optional<Constant> fold(const Node& node) {
  const Formula* formula = find_formula(node.code());
  if (!formula || node.op().fused != Fused::NONE) return std::nullopt;
  for (std::size_t i = 0; i < formula->inputs; ++i)
    if (!node.is_constant(i)) return std::nullopt;
  // Widening weights needs no work until they are read.
  if (node.code() == Code::CAST && node.tensor(0).type() == Type::FLOAT16 &&
      node.output_tensor().type() == Type::FLOAT32)
    return *node.operand(0).constant();
  return formula->code == node.code() ? fold_elements(node, *formula) : fold_reduction(node, *formula);
}

}  // namespace constshape::tool::tflite
