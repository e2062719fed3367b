// Operators whose result is known as soon as the shapes are.

#include <algorithm>
#include <cmath>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Operand constant_op(Call& call) {
  if (const auto value = call.attribute<float>("value_float")) return scalar(*value);
  if (const auto value = call.attribute<std::int64_t>("value_int"))
    return filled(Type::int64, {}, static_cast<double>(*value));
  if (const auto list = call.attribute<Extents>("value_ints")) return constant(Type::int64, {std::ssize(*list)}, *list);
  if (const auto list = call.attribute<std::vector<float>>("value_floats"))
    return constant(Type::float32, {std::ssize(*list)}, std::vector<double>(list->begin(), list->end()));
  if (const auto tensor = call.attribute<Operand>("value")) return *tensor;
  throw Refusal("it is not a dense tensor of numbers");
}

Operand constant_of_shape_op(Call& call) {
  const Operand value = call.attribute<Operand>("value").value_or(scalar(0));
  if (facts_of(value.type).kind == Kind::other || value.size() != 1) throw Refusal("its value is not one number");
  return filled(value.type, call.integers(0, "shape"), value.at(0));
}

Operand shape_op(Call& call) {
  const Extents& extents = call.input(0).extents;
  const std::int64_t rank = std::ssize(extents);
  const auto within = [rank](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const std::int64_t start = within(call.integer("start", 0));
  const std::int64_t end = std::max(start, within(call.integer("end", rank)));
  return constant(Type::int64, {end - start}, Extents(extents.begin() + start, extents.begin() + end));
}

Operand range_op(Call& call) {
  call.ignore({"stash_type"});
  const double start = call.number(0, "start");
  const double delta = call.number(2, "delta");
  if (delta == 0) throw Refusal("its delta is 0");
  const std::int64_t count =
      std::max<std::int64_t>(0, to_integer(std::ceil((call.number(1, "limit") - start) / delta)));
  return call.session.folder.derive(call.input(0).type, {count}, {},
                                    [=](std::int64_t i) { return start + static_cast<double>(i) * delta; });
}

Operand trilu_op(Call& call) {
  const bool upper = call.flag("upper", true);
  const Operand& x = call.input(0);
  const double k = call.has(1) ? call.number(1, "diagonal") : 0;
  const std::int64_t rows = x.extent(x.position(-2));
  const std::int64_t columns = x.extents.back();
  const auto is_kept = [=](std::int64_t i) {
    const auto diagonal = static_cast<double>(i % columns - i / columns % rows);
    return upper ? diagonal >= k : diagonal <= k;
  };
  if (!x.is_constant()) return call.layer.mul(x, call.session.folder.derive(x.type, {rows, columns}, {}, is_kept));
  return call.session.folder.derive(x.type, x.extents, {x}, [=](std::int64_t i) { return is_kept(i) ? x.at(i) : 0; });
}

}  // namespace

Operators constants() {
  return {
      {"Constant", constant_op},
      {"ConstantOfShape", constant_of_shape_op},
      {"Range", range_op},
      {"Shape", shape_op},
      {"Size", [](Call& c) { return filled(Type::int64, {}, static_cast<double>(c.input(0).size())); }},
      {"Trilu", trilu_op},
  };
}

}  // namespace constshape::tool::onnx
