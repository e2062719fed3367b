// Products of matrices. With a constant one on either side, that is a dense layer.

#include <utility>

#include "onnx/operators/operators.hpp"

// NOLINTBEGIN(misc-no-recursion): each call is on a simpler case.
namespace constshape::tool::onnx {
namespace {

/// With its last two axes swapped.
Operand swapped(const Call& call, const Operand& x) {
  Positions order = positions_from(0, x.rank());
  if (x.rank() > 1) std::swap(order.back(), order[order.size() - 2]);
  return call.step.transpose(x, order);
}

Operand dense_layer(Call& call, const Operand& x, const Operand& weights, KernelOrder order,
                    const std::optional<Operand>& bias) {
  // TensorFlow reshapes any tensor to a matrix for its sake.
  if (std::optional<Call> reshape = call.producer(0, "Reshape");
      reshape && call.is("MatMul") && x.value == call.input(0).value)
    if (const Operand& whole = reshape->input(0);
        x.rank() == 2 && whole.rank() > 2 && whole.extents.back() == x.extent(1) && x.extent(0) != whole.extent(0))
      return call.step.reshape(dense_layer(call, whole, weights, order, bias), {x.extent(0), -1});
  const std::int64_t units = weights.extent(order == KernelOrder::oihw ? 0 : 1);
  Operand expected = x;
  expected.extents[static_cast<std::size_t>(x.position(-1))] = units;
  const std::optional<Operand> own = bias ? over_axes(call, *bias, expected, {x.rank() - 1}) : std::nullopt;
  Folder& folder = call.session.folder;
  const Kernel kernel{order, folder.weights(weights), own ? folder.weights(*own) : Stored{}};
  const Operand y = call.layer.result(
      x.type, call.builder.dense(call.weights_name(), call.layer.floats(x), {units, own.has_value()}, kernel));
  return bias && !own ? call.step.add(y, *bias) : y;
}

/// As NumPy's matmul.
Operand product(Call& call, const Operand& a, const Operand& b) {
  if (a.rank() == 0 || b.rank() == 0) call.layer.fault(a, "a scalar is no matrix");
  if (b.rank() == 1 || (a.rank() == 1 && !is_matrix_of_weights(b))) {
    const bool column = b.rank() == 1;
    const Operand y = column ? product(call, a, call.step.reshape(b, {b.size(), 1}))
                             : product(call, call.step.reshape(a, {1, a.size()}), b);
    Extents extents = y.extents;
    extents.erase(extents.end() - (column ? 1 : 2));
    return call.step.reshape(y, extents);
  }
  if (!a.is_constant() && is_matrix_of_weights(b)) return dense_layer(call, a, b, KernelOrder::hwio, {});
  if (!b.is_constant() && is_matrix_of_weights(a))
    return swapped(call, dense_layer(call, swapped(call, b), a, KernelOrder::oihw, {}));

  if (a.extents.back() != b.extent(b.rank() - 2))
    call.layer.fault(a.is_constant() ? b : a, text_of(a.extents) + " cannot be multiplied by " + text_of(b.extents));
  if (a.rank() == 1) return call.step.reduce(call.step.mul(swapped(call, b), a), Reduction::sum, {1}, false);
  const Operand terms =
      call.step.mul(call.step.reshape(a, with_unit_axes(a, {-1})), call.step.reshape(b, with_unit_axes(b, {-3})));
  return call.layer.reduce(terms, Reduction::sum, {terms.rank() - 2}, false);
}

Operand gemm(Call& call, std::optional<Operand> bias) {
  const float alpha = call.real("alpha", 1);
  const float beta = call.real("beta", 1);
  const bool transposed = call.flag("transB");
  const Operand a = call.flag("transA") ? swapped(call, call.input(0)) : call.input(0);
  const Operand b = alpha == 1 ? call.input(1) : call.step.mul(call.input(1), scalar(alpha));
  if (b.rank() != 2 || (a.rank() != 2 && call.node.opset < 29))
    call.layer.fault(a, "it needs two matrices. Flatten its input first");
  call.ignore(2);
  if (call.has(2) && beta != 0) bias = beta == 1 ? call.input(2) : call.step.mul(call.input(2), scalar(beta));
  if (!a.is_constant() && b.is_constant())
    return dense_layer(call, a, b, transposed ? KernelOrder::oihw : KernelOrder::hwio, bias);
  const Operand y = product(call, a, transposed ? swapped(call, b) : b);
  return bias ? call.step.add(y, *bias) : y;
}

}  // namespace

Operand matrix_product(Call& call, const std::optional<Operand>& bias) {
  if (call.is("Gemm")) return gemm(call, bias);
  return bias ? dense_layer(call, call.input(0), call.input(1), KernelOrder::hwio, bias)
              : product(call, call.input(0), call.input(1));
}

Operators matrices() {
  const Handler handler = [](Call& c) { return matrix_product(c, {}); };
  return {{"Gemm", handler}, {"MatMul", handler}};
}

}  // namespace constshape::tool::onnx
// NOLINTEND(misc-no-recursion)
