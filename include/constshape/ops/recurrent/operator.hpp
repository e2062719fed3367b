#pragma once

#include <constshape/graph/operator_defaults.hpp>
#include <constshape/primitives/functions.hpp>

#include <cstdint>

namespace constshape::detail {

/// One direction of an LSTM, a GRU or a plain RNN. `Node::axes` is the axis of the features in its input. Its later
/// tensors are the last hidden state, and then an LSTM's cell state or a GRU's room to work in.
struct RecurrentOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("recurrent");
  static constexpr Traits traits{.family = Family::weighted};

  static constexpr Role recurrent = role("recurrent");
  static constexpr Role hidden_bias = role("hidden_bias");
  static constexpr RoleFacts roles[] = {{Role::weight, "/kernel", ".weight_ih"},
                                        {recurrent, "/recurrent_kernel", ".weight_hh"},
                                        {hidden_bias, "/bias", ".bias_hh"},
                                        {Role::bias, "/bias", ".bias_ih"}};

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
  };

  /// Along time, it is a window that reaches the first step even from the last.
  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const auto o = layer.options<Options>();
    const bool drops_time = o.last_only != 0 || layer.node.output > 0;
    const int batch = o.batch - (drops_time && o.time >= 0 && o.time < o.batch ? 1 : 0);
    if (position == (layer.which_input > 0 ? 0 : o.batch)) return same_cell(batch);
    if (layer.which_input > 0 || position != o.time || drops_time) return {AxisMap::Kind::mixing};
    const std::int64_t reach = layer.input_shape()[position] - 1;
    return o.backwards != 0 ? sliding(position, 1, 1, 0, reach) : sliding(position, 1, 1, -reach, 0);
  }

  static constexpr ShapeValue weight_shape(const LayerView& layer, Role role) {
    const auto o = layer.options<Options>();
    const std::int64_t columns = std::int64_t{gates_of(o.cell)} * o.units;
    if (role == Role::weight) return {Layout::none, {layer.input_shape()[first_of(layer.node.axes)], columns}};
    return role == recurrent ? ShapeValue{Layout::none, {o.units, columns}} : ShapeValue{Layout::none, {columns}};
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

  /// The words of state of a layer that keeps it, for `rows` in its batch.
  static constexpr std::int64_t kept_words(const Options& o, std::int64_t rows) {
    return checked_mul(rows, std::int64_t{states_of(o.cell)} * o.units + (o.skipped > 0 ? 1 : 0));
  }
};

}  // namespace constshape::detail
