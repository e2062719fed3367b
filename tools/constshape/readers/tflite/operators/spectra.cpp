// The Fourier transform, and what can follow it. In the graph a complex tensor has a last axis of its two parts.

#include <algorithm>

#include "ir/fourier.hpp"
#include "readers/tflite/operators/operators.hpp"

namespace constshape::tool::tflite {
namespace {

Tensor rfft_op(Call& call) {
  const Extents lengths = call.integers(1, "lengths");
  const Tensor x = call.input(0);
  if (lengths.size() != 2 || x->rank() < 2) throw Refusal("it needs two lengths, and two axes to transform");
  if (!call.output().is_complex()) throw Refusal("its output has the type " + type_name(call.output().type()));
  const int down = x->position(-2);
  const Tensor rows = rfft(x, down + 1, lengths[1], call.name);
  // TensorFlow's converter writes a transform along one axis with a height of 1.
  return lengths[0] == 1 ? slice(rows, down, {0}) : dft(rows, down, lengths[0], false, call.name);
}

Tensor complex_input(Call& call) {
  if (!call.tensor(0).is_complex()) throw Refusal("its input is not complex");
  return call.input(0);
}

}  // namespace

Translators spectra() {
  return {{Code::COMPLEX_ABS, {[](Call& c) { return absolute_value(complex_input(c), c.name); }}},
          {Code::IMAG, {[](Call& c) { return complex_part(complex_input(c), 1, c.name); }}},
          {Code::REAL, {[](Call& c) { return complex_part(complex_input(c), 0, c.name); }}},
          {Code::RFFT2D, {rfft_op}}};
}

bool has_complex_tensor(const Subgraph& graph, const Operator& op) {
  const auto is_complex = [&](std::size_t i) { return i != none && graph.tensors[i].is_complex(); };
  return std::ranges::any_of(op.inputs, is_complex) || std::ranges::any_of(op.outputs, is_complex);
}

Tensor translate_complex(Call& call, const Translator& translator) {
  const Code code = call.op.code;
  if (call.op.outputs.size() != 1) throw Refusal("it has the wrong number of outputs");
  const bool reshapes = code == Code::EXPAND_DIMS || code == Code::RESHAPE || code == Code::SQUEEZE;
  if (reshapes && call.output().is_complex()) {
    const Tensor z = complex_input(call);
    return reshape(z, chained(translator.expand(call).at(0)->extents, {2}), call.name);
  }
  if (code == Code::SHAPE)
    return call.list_of(complex_part(complex_input(call), 0)->extents, element_type(call.output()));
  const bool gives_real = code == Code::COMPLEX_ABS || code == Code::IMAG || code == Code::REAL;
  if (gives_real ? call.output().is_complex() : code != Code::RFFT2D || call.tensor(0).is_complex())
    throw Refusal("it is not supported on complex numbers. Take their real and imaginary parts first");
  return translator.expand(call).at(0);
}

}  // namespace constshape::tool::tflite
