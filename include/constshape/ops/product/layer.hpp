#pragma once

// Products of two tensors. They read slices, transpositions and broadcasts where those lie, with no copy.

#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/product/equation.hpp>
#include <constshape/ops/product/operator.hpp>

#include <string_view>

namespace constshape {

/// The product of the matrices that lie along the last two axes. The axes before those are a batch, which is the same
/// in both tensors unless one has none. The result's axes keep their names, or are numbered if two would clash.
constexpr Tensor matmul(const LayerName& name, Tensor a, Tensor b) {
  using detail::Label, detail::ProductOp;
  detail::Draft layer(name, "matmul", detail::operator_of<ProductOp>, a);
  if (!detail::add_factor(layer, b)) return a;
  const ShapeValue shapes[] = {layer.in, detail::Graph::node_of(b).shape};
  const int ranks[] = {shapes[0].rank(), shapes[1].rank()};
  if (ranks[0] < 2 || ranks[1] < 2 || (ranks[0] != ranks[1] && ranks[0] > 2 && ranks[1] > 2))
    return layer.refuse(FaultKind::mixed_layouts,
                        {say(shapes[0], Label::first), " meets ", say(shapes[1], Label::second),
                         ". Give each two axes for its matrix, after the same batch axes or none; unsqueeze can."});
  const ShapeValue& batched = shapes[ranks[1] > ranks[0] ? 1 : 0];
  const int rows = batched.rank() - 2;
  ProductOp::Options o;
  ShapeValue& result = layer.node.shape = {};
  for (int i = 0; i < rows; ++i) {
    if (ranks[0] == ranks[1] && detail::names_differ(shapes[0], shapes[1], i))
      return detail::refuse_layouts(layer, shapes[1]);
    result.append(batched.axis_at(i), batched[o.loop_of[0][i] = o.loop_of[1][i] = i]);
  }
  for (int t = 0; t < 2; ++t) {
    const int kept = ranks[t] - 2 + t;
    o.loop_of[t][kept] = rows + t;
    o.loop_of[t][ranks[t] - 1 - t] = ProductOp::first_sum;
    result.append(shapes[t].axis_at(kept), shapes[t][kept]);
  }
  if (!result.well_formed()) result = detail::with_numbered_axes(result);
  return detail::commit_product(layer, shapes[1], o);
}

/// Multiplies two tensors whose axes have names, and sums over `axes`. Any other axis that both have is a batch. The
/// result has the axes that are left of `a`, and then those that only `b` has.
constexpr Tensor contract(const LayerName& name, Tensor a, Tensor b, const Axes& axes) {
  using detail::Label, detail::ProductOp;
  detail::Draft layer(name, "contract", detail::operator_of<ProductOp>, a);
  if (!detail::add_factor(layer, b)) return a;
  const ShapeValue other = detail::Graph::node_of(b).shape;
  if (layer.in.layout() == Layout::none || other.layout() == Layout::none)
    return layer.refuse(FaultKind::wrong_layout,
                        {"it matches axes by name, and is given ", say(layer.in, Label::first), " and ",
                         say(other, Label::second), ". For numbered axes, use einsum or matmul."});
  if (!layer.select(axes)) return a;
  for (const Axis axis : axes)
    if (other.position(axis) < 0)
      return layer.refuse(FaultKind::unknown_axis, {"its second tensor, ", detail::say(other), ", has no axis ",
                                                    detail::say(axis), ". Sum only over axes that both have."});
  ShapeValue& result = layer.node.shape = detail::without(layer.in, layer.node.axes);
  for (int i = 0; i < other.rank(); ++i)
    if (layer.in.position(other.axis_at(i)) < 0) result.append(other.axis_at(i), other[i]);
  if (!result.well_formed()) return layer.refuse(detail::unsound(result));
  const auto loop_of = [&](Axis axis) {
    return result.position(axis) >= 0 ? result.position(axis) : ProductOp::first_sum + layer.in.position(axis);
  };
  ProductOp::Options o;
  for (int i = 0; i < layer.in.rank(); ++i) o.loop_of[0][i] = loop_of(layer.in.axis_at(i));
  for (int i = 0; i < other.rank(); ++i) o.loop_of[1][i] = loop_of(other.axis_at(i));
  return detail::commit_product(layer, other, o);
}

/// The same with a letter for each axis, in the order of its layout: `einsum("bqd,bkd->bqk", a, b)`. Letters that the
/// result lacks are summed over. Its axes are numbered.
constexpr Tensor einsum(const LayerName& name, std::string_view equation, Tensor a, Tensor b) {
  using detail::Label, detail::ProductOp;
  detail::Draft layer(name, "einsum", detail::operator_of<ProductOp>, a);
  if (!detail::add_factor(layer, b)) return a;
  const ShapeValue shapes[] = {layer.in, detail::Graph::node_of(b).shape};
  const detail::Equation parsed(equation);
  if (parsed.mistake != nullptr)
    return layer.refuse(FaultKind::bad_option,
                        {"the equation ", detail::say(equation, Label::value), " ", parsed.mistake, "."});
  const detail::Equation::Term& kept = parsed.terms[2];
  ShapeValue& result = layer.node.shape = {};
  for (int i = 0; i < kept.size; ++i) result.append(axis(0), 1);
  ProductOp::Options o;
  for (int t = 0; t < 2; ++t) {
    const detail::Equation::Term& term = parsed.terms[t];
    if (term.size != shapes[t].rank())
      return layer.refuse(FaultKind::wrong_list_length, {"the equation ", detail::say(equation, Label::value), " has ",
                                                         detail::say(term.size, Label::got), " letters for ",
                                                         detail::say(shapes[t]), ". Give one for each axis."});
    for (int i = 0; i < term.size; ++i) {
      const int place = kept.find(term.letters[i]);
      o.loop_of[t][i] = place >= 0 ? place : ProductOp::first_sum + parsed.terms[0].find(term.letters[i]);
      if (place >= 0) result[place] = shapes[t][i];
    }
  }
  return detail::commit_product(layer, shapes[1], o);
}

// The same, with no name.
constexpr Tensor matmul(Tensor a, Tensor b, SourceLine at = SourceLine::here()) { return matmul(at, a, b); }
constexpr Tensor contract(Tensor a, Tensor b, const Axes& axes, SourceLine at = SourceLine::here()) {
  return contract(at, a, b, axes);
}
constexpr Tensor einsum(std::string_view equation, Tensor a, Tensor b, SourceLine at = SourceLine::here()) {
  return einsum(at, equation, a, b);
}

CONSTSHAPE_DETAIL_SLIPS(matmul, .example = "matmul(a, b), where a transpose of either costs nothing")

}  // namespace constshape
