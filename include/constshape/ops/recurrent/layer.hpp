#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/agreement.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/ops/concat/layer.hpp>
#include <constshape/ops/recurrent/conventions.hpp>
#include <constshape/ops/recurrent/operator.hpp>
#include <constshape/ops/slice/layer.hpp>

#include <array>
#include <cstdint>

namespace constshape {

/// The order in which a recurrent layer takes its steps. Each result lies at the time of its input.
enum class Direction : std::uint8_t {
  forward,   ///< From the first step to the last.
  backward,  ///< From the last to the first.
  both,      ///< Two layers, whose units are joined: the forward ones, and then the backward ones.
};

/// A function within a recurrent layer.
enum class CellActivation : std::uint8_t {
  tanh,                ///< The usual `activation`.
  sigmoid,             ///< The usual `gate_activation`.
  relu,                ///< max(x, 0)
  linear,              ///< x
  hard_sigmoid_fifth,  ///< x / 5 + 0.5 within 0 and 1, as in ONNX and Keras 2.
  hard_sigmoid_sixth,  ///< x / 6 + 0.5 within 0 and 1, as in PyTorch and Keras 3.
};

/// For `lstm`, `gru` and `rnn`.
struct RecurrentOptions {
  std::int64_t units = unset;  ///< The size of the hidden state, in one direction. Required.
  /// The axis of the steps. Left out, it is W for an Nwc or an Ncw, and an Nc is one step. Required otherwise.
  detail::Optional<Axis> time{};
  Direction direction = Direction::forward;  ///< The order of the steps.
  bool last_only = false;  ///< Gives the last hidden state, with no time axis, as Keras does by default.
  bool stateful = false;   ///< Each run goes on from the state that the last one left, and not from zeros.
  bool bias = true;        ///< Whether it has the biases of its convention.
  CellActivation activation = CellActivation::tanh;          ///< Of the candidate, and of an LSTM's cell state.
  CellActivation gate_activation = CellActivation::sigmoid;  ///< Of the gates.
  float cell_clip = 0;  ///< If above 0, an LSTM's cell state is kept within plus and minus this.
};

namespace detail {

constexpr Activation activation_of(CellActivation function) {
  using A = ActivationKind;
  constexpr Activation table[] = {{A::tanh},
                                  {A::sigmoid},
                                  {A::relu},
                                  {A::identity},
                                  {A::hard_sigmoid, 0.2F, 0.5F},
                                  {A::hard_sigmoid, 1.0F / 6, 0.5F}};
  return table[static_cast<int>(function)];
}

/// Finds the axes of the features, the steps and the batch.
constexpr bool find_sequence(Draft& layer, const Optional<Axis>& time, RecurrentOp::Options& o) {
  const ShapeValue& in = layer.in;
  const bool is_row = layer.layout.spatial_rank == 1;
  if (in.rank() < 2 || in.rank() > 3)
    return layer.refuse(FaultKind::wrong_layout,
                        {"its input is ", say(in), ". Reshape it to a sequence, such as an Nwc ",
                         "or (batch, steps, features), or to an Nc for one step."});
  if (!time && !is_row && in.layout() != Layout::nc)
    return layer.refuse_missing("time", in.rank() == 3
                                            ? " It is axis(1) in Keras, and axis(0) in PyTorch without batch_first."
                                            : " For one step, reshape the input to an Nc.");
  const int features = is_row ? layer.layout.channel : in.rank() - 1;
  if ((time || is_row) && !layer.select(time.value_or(Axis::W))) return false;
  if (has(layer.node.axes, features))
    return layer.refuse(FaultKind::bad_option, {".", say("time", Label::option), " names the features of ", say(in),
                                                ". Name the axis of the steps, or transpose the input."});
  o.time = layer.node.axes == 0 ? -1 : first_of(layer.node.axes);
  o.batch = in.rank() == 2 && o.time >= 0 ? -1 : first_of(~(layer.node.axes | only(features)));
  layer.node.axes = only(features);
  return true;
}

/// The shape of a hidden or a cell state.
constexpr ShapeValue state_shape(const Draft& layer, const RecurrentOp::Options& o, std::int64_t units) {
  ShapeValue shape = layer.in;
  shape[first_of(layer.node.axes)] = units;
  return o.time < 0 ? shape : without(shape, only(o.time));
}

/// An LSTM, a GRU or an RNN that is being declared.
struct Recurrent {
  const LayerName& name;
  const char* kind;
  Cell cell;
  const AnyGates& gates;
  const RecurrentOptions& options;

  /// Its result, its last hidden state and its last cell state. `first` has the states to start from, or is empty.
  using Results = std::array<Tensor, 3>;

  constexpr Results of(Tensor x, const Tensors& first) const {
    Draft layer(name, kind, operator_of<RecurrentOp>, x);
    RecurrentOp::Options o;
    if (!check(layer, first, o)) return {x, x, x};
    if (options.direction != Direction::both) return one_way(x, first, o);

    Results halves[2];
    for (int half = 0; half < 2; ++half) {
      Tensors own;
      for (const Tensor both : first) {
        const std::int64_t begin = std::int64_t{half} * o.units;
        own.push_back(slice(both, {{last_axis(both), begin, begin + o.units}}, name.where));
      }
      o.backwards = half;
      o.part = RecurrentOp::forward_half + half;
      halves[half] = one_way(x, own, o);
    }
    const Axis features = options.last_only ? last_axis(halves[0][0]) : layer.in.axis_at(first_of(layer.node.axes));
    Results joined{concat(name, {halves[0][0], halves[1][0]}, features)};
    for (unsigned i = 1; i <= static_cast<unsigned>(first.size()); ++i)
      joined[i] = concat({name / i, name.where}, {halves[0][i], halves[1][i]}, last_axis(halves[0][i]));
    return joined;
  }

 private:
  static constexpr Axis last_axis(Tensor x) {
    return shape_in(x).axis_at(static_cast<int>(larger(1, shape_in(x).rank())) - 1);
  }

  constexpr bool check(Draft& layer, const Tensors& first, RecurrentOp::Options& o) const {
    if (layer.follows_fault()) return false;
    if (name.view().empty()) return layer.refuse(FaultKind::bad_name, {"its weights are loaded by name. Give it one."});
    if (!layer.at_least(1, "units", options.units) || !layer.at_most(max_window_number, "units", options.units) ||
        !layer.finite("cell_clip", options.cell_clip) || !find_sequence(layer, options.time, o))
      return false;
    if (options.cell_clip < 0 || (options.cell_clip > 0 && cell != Cell::lstm))
      return layer.refuse(FaultKind::bad_option, {".", say("cell_clip", Label::option),
                                                  " is for an lstm's cell state, and is not negative. Remove it."});
    if (options.stateful && first.size() > 0)
      return layer.refuse(FaultKind::bad_option,
                          {"it is given a first state, and with .", say("stateful", Label::option),
                           " it keeps its own. Remove one of them."});
    o.cell = cell == Cell::gru && !gates.reset_after ? Cell::gru_reset_before : cell;
    o.first = options.stateful ? FirstState::kept : (first.size() > 0 ? FirstState::given : FirstState::zeros);
    o.units = static_cast<int>(options.units);
    o.backwards = options.direction == Direction::backward ? 1 : 0;
    o.last_only = options.last_only ? 1 : 0;
    o.activation = activation_of(options.activation);
    o.gate_activation = activation_of(options.gate_activation);
    o.cell_clip = options.cell_clip;
    o.source = static_cast<int>(gates.source);
    o.in_int8 = layer.node.element == Element::int8 ? 1 : 0;
    const ShapeValue expected = state_shape(layer, o, options.units * (options.direction == Direction::both ? 2 : 1));
    for (int i = 0; i < first.size(); ++i)
      if (!check_first(layer, first[i], i == 0 ? "hidden" : "cell", expected)) return false;
    return true;
  }

  static constexpr bool check_first(const Draft& layer, Tensor state, const char* which, const ShapeValue& expected) {
    if (!layer.needs_tensor(state)) return false;
    const Node& given = Graph::node_of(state);
    if (given.element != layer.node.element) return refuse_elements(layer, layer.node.element, given.element);
    bool fits = given.shape.rank() == expected.rank();
    for (int i = 0; fits && i < expected.rank(); ++i) fits = given.shape[i] == expected[i];
    return fits || layer.refuse(FaultKind::mismatched_extent,
                                {"its first ", which, " state is ", say(given.shape, Label::got), ", and must be ",
                                 say(expected, Label::expected), ": the batch, and the units of each direction."});
  }

  constexpr Results one_way(Tensor x, const Tensors& first, const RecurrentOp::Options& o) const {
    const LayerName own =
        o.part == RecurrentOp::whole ? name : LayerName(name + RecurrentOp::endings[o.part], name.where);
    Draft layer(own, kind, operator_of<RecurrentOp>, x);
    if (layer.follows_fault()) return {x, x, x};
    Node& node = layer.node;
    const int along = layer.layout.spatial_rank == 1 ? layer.layout.channel : layer.in.rank() - 1;
    node.axes = only(along);
    for (const Tensor state : first) layer.add_input(state);
    layer.add_options(o);

    const std::int64_t features = layer.in[along];
    const std::int64_t columns = std::int64_t{gates_of(o.cell)} * o.units;
    layer.add_weights(0, checked_mul(features, columns));
    layer.add_weights(1, o.units * columns);
    if (options.bias && (gates.source != Source::keras || o.cell == Cell::gru)) layer.add_weights(2, columns);
    if (options.bias) layer.add_weights(3, columns);
    if (o.in_int8 != 0) {  // The scales, which are not parameters.
      node.counts[4] = node.counts[5] = gates_of(o.cell);
      node.counts[6] = o.cell == Cell::lstm ? 1 : 0;
    }
    node.macs = checked_mul(layer.in.size() / features, checked_add(node.counts[0], node.counts[1]));
    if (options.stateful) node.state = RecurrentOp::kept_words(o, o.batch < 0 ? 1 : layer.in[o.batch]);

    const ShapeValue state = state_shape(layer, o, o.units);
    node.shape[along] = o.units;
    if (options.last_only) node.shape = state;
    node.outputs = has_third_tensor(o.cell) ? 3 : 2;
    Results results{layer.commit()};
    const Element third = o.in_int8 != 0 && o.cell == Cell::lstm ? Element::int16 : node.element;
    for (unsigned i = 1; i < static_cast<unsigned>(node.outputs); ++i)
      results[i] = layer.commit_next(results[i - 1], state, i == 1 ? node.element : third);
    return results;
  }
};

constexpr Tensor refuse_no_gates(const LayerName& name, const char* kind, Tensor x) {
  return Draft(name, kind, operator_of<InputOp>, x)
      .refuse(FaultKind::no_convention,
              {"it needs the convention that it was trained with, after its input: TorchGates{}, ",
               "KerasGates{} or OnnxGates{}. They differ in the order of the gates and in the biases."});
}

}  // namespace detail

/// A long short-term memory, over a sequence or one step. It gives the hidden state after each step.
constexpr Tensor lstm(const LayerName& name, Tensor x, const AnyGates& gates, const RecurrentOptions& options) {
  return detail::Recurrent{name, "lstm", detail::Cell::lstm, gates, options}.of(x, {})[0];
}

/// The same from given states, each (batch, units). It also gives the last ones: `auto [y, h, c] = lstm(...)`.
[[nodiscard]] constexpr std::array<Tensor, 3> lstm(const LayerName& name, Tensor x, Tensor hidden, Tensor cell,
                                                   const AnyGates& gates, const RecurrentOptions& options) {
  return detail::Recurrent{name, "lstm", detail::Cell::lstm, gates, options}.of(x, {hidden, cell});
}

/// A gated recurrent unit, over a sequence or one step. It gives the hidden state after each step.
constexpr Tensor gru(const LayerName& name, Tensor x, const AnyGates& gates, const RecurrentOptions& options) {
  return detail::Recurrent{name, "gru", detail::Cell::gru, gates, options}.of(x, {})[0];
}

/// The same from a given state. It also gives the last one: `auto [y, h] = gru(...)`.
[[nodiscard]] constexpr std::array<Tensor, 2> gru(const LayerName& name, Tensor x, Tensor hidden, const AnyGates& gates,
                                                  const RecurrentOptions& options) {
  const auto results = detail::Recurrent{name, "gru", detail::Cell::gru, gates, options}.of(x, {hidden});
  return {results[0], results[1]};
}

/// A recurrent layer with no gates: PyTorch's RNN and Keras's SimpleRNN.
constexpr Tensor rnn(const LayerName& name, Tensor x, const AnyGates& gates, const RecurrentOptions& options) {
  return detail::Recurrent{name, "rnn", detail::Cell::rnn, gates, options}.of(x, {})[0];
}

/// The same from a given state. It also gives the last one: `auto [y, h] = rnn(...)`.
[[nodiscard]] constexpr std::array<Tensor, 2> rnn(const LayerName& name, Tensor x, Tensor hidden, const AnyGates& gates,
                                                  const RecurrentOptions& options) {
  const auto results = detail::Recurrent{name, "rnn", detail::Cell::rnn, gates, options}.of(x, {hidden});
  return {results[0], results[1]};
}

// With no convention, each is a fault that says what to write.
constexpr Tensor lstm(const LayerName& name, Tensor x, const RecurrentOptions& /*options*/) {
  return detail::refuse_no_gates(name, "lstm", x);
}
constexpr Tensor gru(const LayerName& name, Tensor x, const RecurrentOptions& /*options*/) {
  return detail::refuse_no_gates(name, "gru", x);
}
constexpr Tensor rnn(const LayerName& name, Tensor x, const RecurrentOptions& /*options*/) {
  return detail::refuse_no_gates(name, "rnn", x);
}

CONSTSHAPE_DETAIL_OPTION_SLIPS(lstm, RecurrentOptions, .example = R"(lstm("memory", x, TorchGates{}, {.units = 16}))",
                               .needs_name = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(gru, RecurrentOptions, .example = R"(gru("memory", x, TorchGates{}, {.units = 16}))",
                               .needs_name = true)
CONSTSHAPE_DETAIL_OPTION_SLIPS(rnn, RecurrentOptions, .example = R"(rnn("memory", x, TorchGates{}, {.units = 16}))",
                               .needs_name = true)

}  // namespace constshape
