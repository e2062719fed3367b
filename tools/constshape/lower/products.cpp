// Products of two tensors, and attention.

#include <algorithm>
#include <array>
#include <cmath>

#include "ir/algebra.hpp"
#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

/// With the axes in the model's order, and numbered.
Operand numbered(Tracer& tracer, const Operand& x) {
  Operand y = tracer.moved(x, in_order(x.order.size()));
  y.origin = -1;
  return tracer.arrange(y, y.order, ShapeValue(Layout::none, y.extents()));
}

/// Whether the indices are those of matrices after a batch, which one factor may lack.
bool is_matrix_product(const Indices& a, const Indices& b, const Indices& result) {
  if (a.size() < 2 || b.size() < 2 || result.size() < 2) return false;
  const Indices batch(result.begin(), result.end() - 2);
  const auto is = [&](const Indices& own, const Indices& matrix) {
    return own == matrix || own == chained(batch, matrix);
  };
  return is(a, {at(result, batch.size()), a.back()}) && is(b, {a.back(), result.back()});
}

/// Indices get their letters in the order in which they first come.
std::string equation_of(const Indices& a, const Indices& b, const Indices& result) {
  const auto letters = [all = chained(a, except(b, a))](const Indices& indices) {
    std::string text;
    for (const int place : places_of(indices, all)) text += static_cast<char>('a' + place);
    return text;
  };
  return letters(a) + "," + letters(b) + "->" + letters(result);
}

/// Whether it is the layer's own, but for the rounding of the factors that it was the product of.
bool is_usual_scale(float scale, std::int64_t width) {
  return std::abs(double{scale} * std::sqrt(static_cast<double>(width)) - 1) <= 0x1p-21;
}

}  // namespace

/// An equation says how the factors lie, so neither is transposed.
Operand lower(const Site& site, const Contraction& op) {
  const Operand a = site.operand(0);
  const Operand b = site.operand(1);
  const Indices of_a = permuted(op.factors[0], inverse(a.order));
  const Indices of_b = permuted(op.factors[1], inverse(b.order));
  const std::string equation = equation_of(of_a, of_b, op.result);
  const auto has_named_batch = [](const Operand& x) {
    return x.order.size() > 2 && x.shape().layout() != Layout::none;
  };
  Operand y = !has_named_batch(a) && !has_named_batch(b) && is_matrix_product(of_a, of_b, op.result)
                  ? site.tracer.call(site.name, a, {a.result, b.result},
                                     [&](const LayerName& own) { return constshape::matmul(own, a.tensor, b.tensor); })
                  : site.tracer.call(
                        site.name, a, {string_literal(equation), a.result, b.result},
                        [&](const LayerName& own) { return constshape::einsum(own, equation, a.tensor, b.tensor); });
  y.order = in_order(op.result.size());
  y.origin = -1;
  return y;
}

Operand lower(const Site& site, const Attention& op) {
  using O = AttentionOptions;
  std::array x{site.operand(0), site.operand(1), site.operand(2)};
  for (Operand& each : x) {
    site.tracer.wish_for_tokens(each);
    each = site.tracer.moved(each, in_order(each.order.size()));
  }
  if (!std::ranges::all_of(x, [](const Operand& each) { return each.shape().layout() == Layout::nwc; }))
    for (Operand& each : x) each = numbered(site.tracer, each);
  const Extents queries = x[0].extents();

  O o{.heads = op.heads, .causal = op.past.has_value()};
  if (op.key_heads != op.heads) o.key_heads = op.key_heads;
  if (!is_usual_scale(op.scale, queries.back() / op.heads)) o.scale = op.scale;
  if (op.past && (*op.past > 0 || site.node.inputs[0]->extent(-2) != site.node.inputs[1]->extent(-2)))
    o.past = *op.past;
  Designated text(o);
  text("heads", &O::heads)("key_heads", &O::key_heads)("scale", &O::scale)("causal", &O::causal)("past", &O::past);
  Argument options = text.text();
  if (site.node.inputs.size() > 3) {
    const Operand given = site.operand(3);
    const Operand mask = site.tracer.moved(given, in_order(given.order.size()));
    (op.masks_keys ? o.key_mask : o.mask) = mask.tensor;
    if (op.masked_score)
      o.masked_score = *op.masked_score;
    else
      o.masked_row = op.masked_row;
    std::string before = text.text();
    before.replace(before.size() - 1, 1, op.masks_keys ? ", .key_mask = " : ", .mask = ");
    const std::string after = Designated(o)("masked_score", &O::masked_score)("masked_row", &O::masked_row).text();
    options = Embedded{before, mask.result, ", " + after.substr(1)};
  }
  Operand y =
      site.tracer.call(site.name, x[0], {x[0].result, x[1].result, x[2].result, options},
                       [&](const LayerName& own) { return attention(own, x[0].tensor, x[1].tensor, x[2].tensor, o); });
  y.origin = -1;
  return y;
}

}  // namespace constshape::tool::ir
