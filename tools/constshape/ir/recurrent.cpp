#include "ir/recurrent.hpp"

#include <algorithm>

namespace constshape::tool::ir {
namespace {

bool starts_at_zero(Tensor state) { return !state || is_all(state, 0); }

/// Each direction ends with the step that it takes last.
Tensor last_of(Tensor sequence, const Recurrent& op) {
  if (sequence->rank() == 2) return sequence;
  Tensors halves;
  for (int half = 0; half < op.directions(); ++half) {
    const bool backwards = half == 1 || op.options.direction == Direction::backward;
    Runs runs = all_of(sequence->extents);
    at(runs, op.time) = {backwards ? 0 : sequence->extent(op.time) - 1};
    runs.back() = {half * op.options.units, op.options.units};
    halves.push_back(slice(sequence, runs));
  }
  return reshape(concat(halves, 2), without_axis(sequence->extents, op.time));
}

}  // namespace

RecurrentResults recurrent(Recurrent op, Tensor x, const std::vector<CellWeights>& directions, Tensors first,
                           Wanted wanted, const Label& label) {
  const Extents state{x->extent(x->rank() == 3 ? 1 - op.time : 0), op.directions() * op.options.units};
  // Exporters give a cell's one step an axis of time.
  const bool one_step = x->rank() == 3 && x->is<Reshape>() && x->extent(op.time) == 1;
  op.given_states = wanted.cell || !std::ranges::all_of(first, starts_at_zero);
  op.options.last_only = !wanted.sequence && x->rank() == 3 && !one_step;
  op.options.bias = static_cast<bool>(directions.at(0).bias);

  Tensors inputs{one_step ? reshape(x, {state[0], -1}) : x};
  first.resize(static_cast<std::size_t>(op.given_states ? op.states() : 0));
  for (const Tensor given : first) inputs.push_back(given ? given : x->graph->constant(filled(x->type, state, 0)));
  for (const CellWeights& own : directions)
    for (const Tensor values : {own.kernel, own.recurrent, own.hidden_bias, own.bias, own.cell_scale})
      if (values) inputs.push_back(values);

  const Tensor y = make(op, inputs, label);
  if (wanted.sequence && wanted.hidden) y->shared = true;
  RecurrentResults results{op.options.last_only ? Tensor() : y};
  if (one_step) results.sequence = reshape(y, with_unit_axes(state, {op.time}));
  if (wanted.hidden) results.hidden = op.given_states ? make(LastState{0}, {y}) : last_of(y, op);
  if (wanted.cell) results.cell = make(LastState{1}, {y});
  return results;
}

}  // namespace constshape::tool::ir
