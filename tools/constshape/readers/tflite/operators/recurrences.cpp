// Recurrent layers. TFLite keeps their states in variable tensors, which last from one run to the next.

#include "ir/recurrent.hpp"
#include "readers/tflite/int8.hpp"
#include "readers/tflite/operators/operators.hpp"

namespace constshape::tool::tflite {
namespace {

/// Where the tensors of one direction of an LSTM lie among its inputs. Its gates are in Keras's order.
struct LstmInputs {
  std::size_t kernels;
  std::size_t hidden;

  std::size_t recurrent() const { return kernels + 4; }
  std::size_t peepholes() const { return kernels + 8; }
  std::size_t biases() const { return kernels + 11; }
  std::size_t projection() const { return kernels + 15; }
  std::size_t cell() const { return hidden + 1; }
};

void refuse_any(const Call& call, std::size_t first, std::size_t count, const std::string& feature) {
  for (std::size_t i = first; i < first + count; ++i)
    if (call.has(i)) throw Refusal("it has " + feature + ", which is not supported. Train and convert a plain LSTM");
}

/// The layer keeps this state itself.
const FileTensor& own_state(Call& call, std::size_t input) {
  const FileTensor& state = call.tensor(input);
  if (!state.table->is_variable() || state.is_constant || state.varies || state.readers > 1)
    throw Refusal("its state, " + quote(state.name) + ", must be a variable tensor that nothing else reads or fills");
  if (!call.file.is_main) throw Refusal("it keeps a state, which a layer within a branch or a loop cannot");
  call.pass_over(input);
  return state;
}

Recurrent stateful(const Call& call, CellKind cell, Fused activation, bool time_major) {
  Recurrent op{cell, KerasGates{}, {.stateful = true}, KernelOrder::ohwi, time_major ? 0 : 1};
  if (activation == Fused::TANH) return op;
  if (call.op.is_quantised) throw Refusal("in int8 its activation must be TANH");
  if (activation != Fused::RELU && activation != Fused::NONE)
    throw Refusal("its activation must be TANH, RELU or NONE");
  op.options.activation = activation == Fused::RELU ? CellActivation::relu : CellActivation::linear;
  return op;
}

Recurrent lstm_of(const Call& call, const auto& options) {
  Recurrent op = stateful(call, CellKind::lstm, options.activation(), options.time_major());
  op.options.cell_clip = options.cell_clip() > 0 ? options.cell_clip() : 0;
  return op;
}

/// The tensors of the four gates, one after the other.
Tensor stacked(Call& call, std::size_t first, int rank) {
  Tensors gates;
  std::vector<Quantization> scales;
  for (std::size_t i = first; i < first + 4; ++i) {
    const bool is_int32 = call.op.is_quantised && rank == 1;
    gates.push_back(is_int32 ? int8_bias(call, i) : call.known(i, "weights"));
    if (gates.back()->rank() != rank || gates.back()->extents != gates[0]->extents)
      throw Refusal("the weights of its gates are " + text_of(gates[0]->extents) + " and " +
                    text_of(gates.back()->extents));
    if (!call.op.is_quantised || is_int32) continue;
    scales.push_back(quantization_of(call.tensor(i)));
    if (scales.back().zero_point != 0)
      throw Refusal("the zero point of " + quote(call.tensor(i).name) + " is not 0, as that of a kernel must be");
  }
  const Tensor all = concat(gates, 0);
  return scales.empty() ? all : as_int8(all, scales);
}

CellWeights lstm_weights(Call& call, LstmInputs at) {
  if (!call.has(at.kernels))
    throw Refusal(
        "its input and forget gates are coupled (CIFG), which is not supported. Train and convert a plain LSTM");
  refuse_any(call, at.peepholes(), 3, "peepholes");
  refuse_any(call, at.projection(), 2, "a projection");
  const FileTensor& hidden = own_state(call, at.hidden);
  const FileTensor& cell = own_state(call, at.cell());
  CellWeights weights{stacked(call, at.kernels, 2), stacked(call, at.recurrent(), 2), stacked(call, at.biases(), 1)};
  if (!call.op.is_quantised) return weights;
  if (quantization_of(hidden) != quantization_of(call.output()))
    throw Refusal("its hidden state has " + quantization_text(quantization_of(hidden)) + ", and its output has " +
                  quantization_text(quantization_of(call.output())));
  weights.cell_scale = call.scalar(Type::float32, double{quantization_of(cell, FileType::INT16).scale});
  return weights;
}

Tensor sequence_in(Call& call) {
  const Tensor x = call.data();
  if (x->rank() != 3) fault(x, "it needs three axes: the batch, the steps and the features.");
  return x;
}

Tensor run(Recurrent op, Tensor x, const CellWeights& weights, const Label& label) {
  if (weights.recurrent->rank() != 2) throw Refusal("its recurrent kernel is " + text_of(weights.recurrent->extents));
  op.options.units = weights.recurrent->extent(1);
  return recurrent(op, x, {weights}, {}, {}, label).sequence;
}

Tensor lstm_op(Call& call) {
  const auto& options = call.options<schema::UnidirectionalSequenceLSTMOptions>();
  if (options.diagonal()) throw Refusal("its recurrent kernels are diagonal, which is not supported");
  refuse_any(call, 20, 4, "layer normalisation");
  const Recurrent op = lstm_of(call, options);
  const CellWeights weights = lstm_weights(call, {1, 18});
  return run(op, sequence_in(call), weights, {call.names.weights, call.rescaling().quantization});
}

/// Its halves are layers of their own, since they may be separate outputs.
Tensors two_way_lstm_op(Call& call) {
  const auto& options = call.options<schema::BidirectionalSequenceLSTMOptions>();
  refuse_any(call, 39, 9, "an auxiliary input");
  Recurrent op = lstm_of(call, options);
  const CellWeights forward = lstm_weights(call, {1, 35});
  const CellWeights backward = lstm_weights(call, {18, 37});
  const Tensor x = sequence_in(call);
  Tensors halves{run(op, x, forward, call.names.weights + "/forward")};
  op.options.direction = Direction::backward;
  halves.push_back(run(op, x, backward, call.names.weights + "/backward"));
  return options.merge_outputs() ? Tensors{concat(halves, 2, call.name)} : halves;
}

Tensor rnn_op(Call& call) {
  const auto& options = call.options<schema::SequenceRNNOptions>();
  const Recurrent op = stateful(call, CellKind::rnn, options.activation(), options.time_major());
  own_state(call, 4);
  const CellWeights weights{call.known(1, "kernel"), call.known(2, "recurrent kernel"), call.known(3, "bias")};
  return run(op, sequence_in(call), weights, call.names.weights);
}

}  // namespace

Translators recurrences() {
  return {{Code::BIDIRECTIONAL_SEQUENCE_LSTM, {two_way_lstm_op}},
          {Code::UNIDIRECTIONAL_SEQUENCE_LSTM, {lstm_op, Int8::supported}},
          {Code::UNIDIRECTIONAL_SEQUENCE_RNN, {rnn_op}}};
}

}  // namespace constshape::tool::tflite
