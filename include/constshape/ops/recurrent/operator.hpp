#pragma once

#include <constshape/graph/operator_defaults.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/primitives/functions.hpp>
#include <constshape/primitives/int8_cell.hpp>

#include <cstdint>

namespace constshape::detail {

/// One direction of an LSTM, a GRU or a plain RNN. `Node::axes` is the axis of the features in its input. Its later
/// tensors are the last hidden state, and then an LSTM's cell state or a GRU's room to work in.
struct RecurrentOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("recurrent");
  static constexpr Traits traits{.family = Family::weighted};

  static constexpr Role recurrent = role("recurrent");
  static constexpr Role hidden_bias = role("hidden_bias");
  static constexpr Role recurrent_scale = role("recur_scale");
  static constexpr Role cell_scale = role("cell_scale");
  static constexpr RoleFacts roles[] = {
      {Role::weight, "/kernel", ".weight_ih", RoleFacts::Use::trained, Element::int8},
      {recurrent, "/recurrent_kernel", ".weight_hh", RoleFacts::Use::trained, Element::int8},
      {hidden_bias, "/bias", ".bias_hh", RoleFacts::Use::trained, Element::int32},
      {Role::bias, "/bias", ".bias_ih", RoleFacts::Use::trained, Element::int32},
      {Role::weight_scale, "", "", RoleFacts::Use::int8_scale},
      {recurrent_scale, "", "", RoleFacts::Use::int8_scale},
      {cell_scale, "", "", RoleFacts::Use::int8_scale}};

  /// Whether it is a layer of its own, or one half of a bidirectional one.
  enum Part : std::uint8_t { whole, forward_half, backward_half };

  /// What each part adds to the name that the user gave.
  static constexpr std::string_view endings[] = {"", ".forward", ".backward"};

  struct Options {
    Cell cell = Cell::lstm;
    FirstState first = FirstState::zeros;
    int units = 1;
    int batch = 0;  ///< These two are positions in its input. -1 if there is no such axis.
    int time = -1;
    int backwards = 0;
    int last_only = 0;
    int skipped = 0;  ///< See `RecurrentLoops`.
    Activation activation{};
    Activation gate_activation{};
    float cell_clip = 0;
    int source = 0;  ///< The `Source` of its convention.
    int part = whole;
    int in_int8 = 0;
  };

  /// Along time, it is a window that reaches the first step even from the last.
  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const auto o = layer.options<Options>();
    const bool drops_time = o.last_only != 0 || layer.node.output > 0;
    const int batch = o.batch - (drops_time && o.time >= 0 && o.time < o.batch ? 1 : 0);
    if (position == (layer.which_input > 0 ? 0 : o.batch)) return same_cell(batch);
    if (position == o.time && o.first == FirstState::kept) return {};  // It also depends on earlier runs.
    if (layer.which_input > 0 || position != o.time || drops_time) return {AxisMap::Kind::mixing};
    const std::int64_t reach = layer.input_shape()[position] - 1;
    return o.backwards != 0 ? sliding(position, 1, 1, 0, reach) : sliding(position, 1, 1, -reach, 0);
  }

  /// Its later tensors have no scale, since only a layer that is given its first state shows them.
  static constexpr Int8Form int8_form(const LayerView& layer) {
    if (layer.node.output > 0) return {Int8Kind::plain, Scale::fixed};
    const auto o = layer.options<Options>();
    const bool usual = o.activation.kind == ActivationKind::tanh && o.gate_activation.kind == ActivationKind::sigmoid;
    if (!usual || o.first == FirstState::given) return {};
    return {.kind = Int8Kind::recurrent, .number = o.cell_clip};
  }

  /// In int8 a matrix is transposed, to keep the values of one sum together, and has a scale for each gate.
  static constexpr ShapeValue weight_shape(const LayerView& layer, Role role) {
    const auto o = layer.options<Options>();
    const std::int64_t columns = std::int64_t{gates_of(o.cell)} * o.units;
    if (role == Role::bias || role == hidden_bias) return {Layout::none, {columns}};
    if (role != Role::weight && role != recurrent) return {Layout::none, {role == cell_scale ? 1 : gates_of(o.cell)}};
    const std::int64_t terms = role == recurrent ? o.units : layer.input_shape()[first_of(layer.node.axes)];
    return o.in_int8 != 0 ? ShapeValue{Layout::none, {columns, terms}} : ShapeValue{Layout::none, {terms, columns}};
  }

  static constexpr bool same_weights(const LayerView& a, const LayerView& b) {
    return a.options<Options>().cell == b.options<Options>().cell;
  }

  /// Two conventions that agree in their arithmetic, as ONNX's LSTM and PyTorch's do, compute the same.
  static constexpr bool same_options(const LayerView& a, const LayerView& b) {
    const auto x = a.options<Options>();
    const auto y = b.options<Options>();
    const auto same = [](const Activation& f, const Activation& g) { return f.kind == g.kind && f.alpha == g.alpha; };
    const bool same_time = x.time < 0 || y.time < 0
                               ? x.time == y.time
                               : a.input_shape().axis_at(x.time) == b.input_shape().axis_at(y.time);
    return x.cell == y.cell && x.first == y.first && x.backwards == y.backwards && x.last_only == y.last_only &&
           x.skipped == y.skipped && x.cell_clip == y.cell_clip && same(x.activation, y.activation) &&
           same(x.gate_activation, y.gate_activation) && same_time;
  }

  /// 0, 1 or 2.
  static constexpr int biases(const Node& node) {
    return (count_of(node, Role::bias) > 0 ? 1 : 0) + (count_of(node, hidden_bias) > 0 ? 1 : 0);
  }

  /// The words of state of a layer that keeps it, for `rows` in its batch.
  static constexpr std::int64_t kept_words(const Options& o, std::int64_t rows) {
    if (o.in_int8 != 0) return Int8Kept::words(o.cell, checked_mul(rows, o.units)) + (o.skipped > 0 ? rows : 0);
    return checked_mul(rows, std::int64_t{states_of(o.cell)} * o.units + (o.skipped > 0 ? 1 : 0));
  }
};

}  // namespace constshape::detail
