// Operators that keep every element, and move or repeat it.

#include <algorithm>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Operand reshape_op(Call& call) {
  const bool zero_is_zero = call.flag("allowzero");
  const Operand& x = call.input(0);
  Extents target = call.integers(1, "shape");
  for (std::size_t i = 0; i < target.size(); ++i)
    if (target[i] == 0 && !zero_is_zero) target[i] = x.extent(x.position(static_cast<std::int64_t>(i)));
  return call.layer.reshape(x, target);
}

Operand flatten_op(Call& call) {
  const Operand& x = call.input(0);
  const std::int64_t given = call.integer("axis", 1);
  const auto middle = x.extents.begin() + (given == x.rank() ? given : x.position(given));
  return call.faultless().reshape(x, {count_of({x.extents.begin(), middle}), count_of({middle, x.extents.end()})});
}

Operand squeeze_op(Call& call) {
  const Operand& x = call.input(0);
  const Positions axes = x.positions(call.list("axes", 1).value_or(Extents{}));
  Extents rest;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool listed = std::ranges::count(axes, axis) > 0;
    if (listed && x.extent(axis) != 1)
      call.layer.fault(x, "axis " + std::to_string(axis) + " is squeezed, and its extent is " +
                              std::to_string(x.extent(axis)) + ", not 1");
    if (axes.empty() ? x.extent(axis) != 1 : !listed) rest.push_back(x.extent(axis));
  }
  return call.faultless().reshape(x, rest);
}

Operand unsqueeze_op(Call& call) {
  const std::optional<Extents> axes = call.list("axes", 1);
  if (!axes) throw Refusal("it has no axes");
  return call.faultless().reshape(call.input(0), with_unit_axes(call.input(0), *axes));
}

Operand concat_op(Call& call) {
  const std::vector<Operand> parts = call.inputs();
  return call.layer.concat(parts, parts.front().position(call.required<std::int64_t>("axis")));
}

Operand expand_op(Call& call) {
  const Operand& x = call.input(0);
  const Extents given = call.integers(1, "shape");
  return call.layer.broadcast(x, common_extents(x.extents, given).value_or(given));
}

Operand tile_op(Call& call) {
  Operand y = call.input(0);
  const Extents repeats = call.integers(1, "repeats");
  if (std::ssize(repeats) != y.rank()) throw Refusal("its repeats do not list every axis");
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    if (repeats[i] == 1) continue;
    Extents extents = y.extents;
    extents[i] = count_of({extents[i], repeats[i]});
    if (y.extents[i] == 1) {
      y = call.step.broadcast(y, extents);
      continue;
    }
    const auto middle = y.extents.begin() + static_cast<std::ptrdiff_t>(i);
    const std::int64_t rows = count_of({y.extents.begin(), middle});
    const std::int64_t columns = count_of({middle, y.extents.end()});
    y = call.step.broadcast(call.step.reshape(y, {rows, 1, columns}), {rows, repeats[i], columns});
    y = call.step.reshape(y, extents);
  }
  return y;
}

Operand block_op(Call& call) {
  const BlockOrder order = call.choice("mode", {"DCR", "CRD"}) == 0 ? BlockOrder::dcr : BlockOrder::crd;
  const auto block = call.required<std::int64_t>("blocksize");
  const Operand& x = call.input(0);
  const auto layer = call.is("DepthToSpace") ? &Builder::depth_to_space : &Builder::space_to_depth;
  return call.layer.result(x.type, (call.builder.*layer)(call.layer.name(), call.layer.value(x), block, order));
}

}  // namespace

Positions transposition_of(Call& call) {
  const Operand& x = call.input(0);
  if (const auto given = call.attribute<Extents>("perm")) return x.positions(*given);
  Positions order = positions_from(0, x.rank());
  std::ranges::reverse(order);
  return order;
}

Operators reshapes() {
  return {{"Concat", concat_op},
          {"DepthToSpace", block_op},
          {"Expand", expand_op},
          {"Flatten", flatten_op},
          {"Reshape", reshape_op},
          {"SpaceToDepth", block_op},
          {"Squeeze", squeeze_op},
          {"Tile", tile_op},
          {"Transpose", [](Call& c) { return c.layer.transpose(c.input(0), transposition_of(c)); }},
          {"Unsqueeze", unsqueeze_op}};
}

}  // namespace constshape::tool::onnx
