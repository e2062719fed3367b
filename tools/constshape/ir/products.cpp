// Matrix products and Einstein sums, as dense layers and contractions of two tensors.

#include <algorithm>

#include "ir/algebra.hpp"

// NOLINTBEGIN(misc-no-recursion): each call is on a simpler case.
namespace constshape::tool::ir {
namespace {

bool is_kernel(Tensor x, Tensor other) { return x->is_constant() && !other->is_constant() && is_real(x->type); }

/// Without these indices, along which its extent is 1.
Indexed squeezed(const Indexed& x, const Indices& dropped) {
  const Indices rest = except(x.indices, dropped);
  return {reshape(x.tensor, extents_along(x, rest)), rest};
}

/// Where an index comes twice, only the elements at equal positions are left.
Indexed diagonal_of(Indexed x) {
  for (const int index : Indices(x.indices)) {
    Positions both = in_order(x.indices.size());
    std::erase_if(both, [&](int axis) { return at(x.indices, axis) != index; });
    if (both.size() < 2) continue;
    both.resize(2);
    const std::int64_t extent = x.tensor->extent(both[0]);
    if (x.tensor->extent(both[1]) != extent)
      fault(x.tensor, "it takes a diagonal of two axes of " + text_of(x.tensor->extents) + " that differ");
    const Positions others = except(in_order(x.indices.size()), both);
    const Tensor flat = reshape(transpose(x.tensor, chained(others, both)),
                                chained(permuted(x.tensor->extents, others), {extent * extent}));
    x = {slice(flat, flat->rank() - 1, {0, extent, extent + 1}), chained(permuted(x.indices, others), {index})};
  }
  return x;
}

/// Sums over the indices that are not `needed`.
Indexed summed_down(const Indexed& x, const Indices& needed, const Label& label = {}) {
  return {reduce(x.tensor, Reduction::sum, places_of(except(x.indices, needed), x.indices), false, label),
          among(x.indices, needed)};
}

/// A dense layer, for a kernel all of whose indices that `x` has too are summed over.
Tensor by_kernel(const Indexed& x, const Indexed& kernel, const Indices& result, const Label& label) {
  const Indices summed = among(x.indices, kernel.indices);
  const Indices rows = except(x.indices, summed);
  const Indices units = among(result, kernel.indices);
  const std::int64_t inputs = count_of(extents_along(x, summed));
  const Tensor y = matmul(reshape(in_index_order(x, chained(rows, summed)), chained(extents_along(x, rows), {inputs})),
                          reshape(in_index_order(kernel, chained(summed, units)), {inputs, -1}), label);
  return in_index_order(
      {reshape(y, chained(extents_along(x, rows), extents_along(kernel, units))), chained(rows, units)}, result);
}

/// Forms every product, and then sums. That is exact for integers, and constants fold on the way.
Tensor by_terms(const Indexed& a, const Indexed& b, const Indices& result, const Label& label) {
  const Indices all = chained(result, except(a.indices, result));
  const auto spread = [&](const Indexed& x) {
    const Tensor turned = in_index_order(x, among(all, x.indices));
    const Positions lacking = places_of(except(all, x.indices), all);
    return reshape(turned, with_unit_axes(turned->extents, {lacking.begin(), lacking.end()}));
  };
  const Tensor left = spread(a);
  return summed_down({binary(F::mul, left, spread(b), all == result ? label : Label()), all}, result, label).tensor;
}

/// The result has those of the two's indices that are `needed`, in that order.
Indexed contracted(Indexed a, Indexed b, const Indices& needed, const Label& label) {
  for (const int index : among(a.indices, b.indices)) {
    const std::int64_t of_a = extents_along(a, {index})[0];
    const std::int64_t of_b = extents_along(b, {index})[0];
    if (of_a != of_b && of_a != 1 && of_b != 1)
      fault(a.tensor->is_constant() ? b.tensor : a.tensor,
            text_of(a.tensor->extents) + " cannot be multiplied by " + text_of(b.tensor->extents));
    const bool is_batch = std::ranges::count(needed, index) > 0;
    if (of_b == 1 && (of_a != 1 || (is_batch && is_kernel(b.tensor, a.tensor))))
      b = squeezed(b, {index});
    else if (of_a == 1 && (of_b != 1 || (is_batch && is_kernel(a.tensor, b.tensor))))
      a = squeezed(a, {index});
  }
  a = summed_down(a, chained(b.indices, needed));
  b = summed_down(b, chained(a.indices, needed));
  const Indices result = among(needed, chained(a.indices, b.indices));
  const Indices common = among(a.indices, b.indices);
  if (except(common, result).empty() || !is_real(a.tensor->type) || a.tensor->size() == 0 || b.tensor->size() == 0 ||
      (a.tensor->is_constant() && b.tensor->is_constant()))
    return {by_terms(a, b, result, label), result};
  if (among(common, result).empty() && is_kernel(b.tensor, a.tensor)) return {by_kernel(a, b, result, label), result};
  if (among(common, result).empty() && is_kernel(a.tensor, b.tensor)) return {by_kernel(b, a, result, label), result};
  return {make(Contraction{{a.indices, b.indices}, result}, {a.tensor, b.tensor}, label), result};
}

}  // namespace

Tensor in_index_order(const Indexed& x, const Indices& order) {
  return transpose(x.tensor, places_of(order, x.indices));
}

Tensor einsum(const std::vector<Indexed>& factors, const Indices& result, const Label& label) {
  Indexed y = diagonal_of(factors.at(0));
  for (std::size_t i = 1; i < factors.size(); ++i) {
    Indices needed = result;
    for (const Indexed& later : std::span(factors).subspan(i + 1))
      for (const int index : later.indices) needed = chained(needed, except({index}, needed));
    y = contracted(y, diagonal_of(factors[i]), needed, i + 1 == factors.size() ? label : Label());
  }
  return in_index_order(summed_down(y, result, label), result);
}

Tensor matmul(Tensor a, Tensor b, const Label& label) {
  if (a->rank() == 0 || b->rank() == 0) fault(a, "a scalar is no matrix");
  const auto is_one_kernel = [](Tensor x, Tensor other) {
    return is_kernel(x, other) && x->rank() >= 2 && x->rank() <= std::max(2, other->rank()) &&
           count_of(x->extents, 0, x->rank() - 2) == 1;
  };
  if (is_one_kernel(b, a)) return make(Dense{b->extent(-1), KernelOrder::hwio}, {a, b}, label);
  if (is_one_kernel(a, b) && b->rank() > 1)
    return swap_last_two(make(Dense{a->extent(-2), KernelOrder::oihw}, {swap_last_two(b), a}, label));
  if (a->extent(-1) != b->extent(b->rank() > 1 ? -2 : -1))
    fault(a->is_constant() ? b : a, text_of(a->extents) + " cannot be multiplied by " + text_of(b->extents));

  const int batch = std::max({a->rank(), b->rank(), 2}) - 2;
  const int row = batch;
  const int column = batch + 1;
  const int inner = batch + 2;
  const auto indexed = [&](Tensor x, const Indices& matrix) {
    return Indexed{x, x->rank() == 1 ? Indices{inner} : chained(positions_from(batch + 2 - x->rank(), batch), matrix)};
  };
  return contracted(indexed(a, {row, inner}), indexed(b, {inner, column}), positions_from(0, inner), label).tensor;
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
