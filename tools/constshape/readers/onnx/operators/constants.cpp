// Operators whose result, or whose mask, is known as soon as the shapes are.

#include <algorithm>
#include <cmath>

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Tensor constant_op(Call& call) {
  if (const auto value = call.attribute<float>("value_float")) return call.scalar(Type::float32, double{*value});
  if (const auto value = call.attribute<std::int64_t>("value_int")) return call.scalar(Type::int64, *value);
  if (const auto list = call.attribute<Extents>("value_ints")) return call.list_of(*list);
  if (const auto list = call.attribute<std::vector<float>>("value_floats"))
    return call.graph.constant(
        listed(Type::float32, {std::ssize(*list)}, std::vector<double>(list->begin(), list->end())));
  if (const auto tensor = call.attribute<Array>("value")) return call.graph.constant(*tensor);
  throw Refusal("it is not a dense tensor of numbers");
}

Tensor constant_of_shape_op(Call& call) {
  const Array value = call.attribute<Array>("value").value_or(filled(Type::float32, {}, 0));
  if (!is_supported(value.type) || count_of(value.extents) != 1) throw Refusal("its value is not one number");
  return call.graph.constant(filled(value.type, call.integers(0, "shape"), value.at(0)));
}

Tensor shape_op(Call& call) {
  const Tensor all = call.list_of(call.input(0)->extents);
  return slice(all, 0,
               run_between(all->size(), call.attribute<std::int64_t>("start"), call.attribute<std::int64_t>("end"), 1));
}

Tensor range_op(Call& call) {
  call.ignore({"stash_type"});
  return range(call.known(0, "start"), call.known(1, "limit"), call.known(2, "delta"));
}

/// How far each element of a matrix lies to the right of the main diagonal.
Tensor diagonals(Call& call, Tensor x) {
  const std::int64_t columns = x->extent(-1);
  const auto element = [columns](std::int64_t i) { return Number(i % columns - i / columns); };
  return call.graph.constant(call.graph.budget.derive(Type::int64, {x->extent(-2), columns}, {}, element));
}

Tensor trilu_op(Call& call) {
  const Function keeps = call.flag("upper", true) ? F::greater_equal : F::less_equal;
  const Tensor k = call.has(1) ? call.input(1) : call.scalar(Type::int64, 0);
  const Tensor x = call.input(0);
  return x->size() == 0 ? x : select(binary(keeps, diagonals(call, x), reshape(k, {})), x, 0, call.name);
}

Tensor eye_like_op(Call& call) {
  const Type type = type_numbered(call.integer("dtype", 0));
  const Tensor k = call.scalar(Type::int64, call.integer("k", 0));
  const Tensor x = call.input(0);
  if (x->rank() != 2) fault(x, "it needs a matrix");
  return cast(binary(F::equal, diagonals(call, x), k), type == Type::unknown ? x->type : type);
}

}  // namespace

Operators constants() {
  return {
      {"Constant", constant_op}, {"ConstantOfShape", constant_of_shape_op},
      {"EyeLike", eye_like_op},  {"Range", range_op},
      {"Shape", shape_op},       {"Size", [](Call& c) { return c.scalar(Type::int64, c.input(0)->size()); }},
      {"Trilu", trilu_op},
  };
}

}  // namespace constshape::tool::onnx
