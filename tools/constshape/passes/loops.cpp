#include "passes/loops.hpp"

#include <algorithm>

#include "passes/loop_cell.hpp"
#include "passes/match.hpp"

namespace constshape::tool::ir {
namespace {

bool goes_on(const WhileLoop& loop, const Tensors& carried) {
  const Tensor condition = loop.goes_on(carried);
  if (condition->type != Type::boolean || condition->size() != 1) throw Refusal("its condition is not one bool");
  if (!condition->is_constant())
    throw Refusal(
        "how often it runs depends on the values of the model's input. Give it a fixed number of trips, or fix the "
        "input that decides it with --set");
  return condition->number() != 0;
}

/// A trip with placeholders for the values that change. What holds for it holds for all, by induction.
struct AnyTrip {
  std::vector<Carry> carries;
  Tensors rows;
  Tensor goes_on;
  std::size_t first_node = 0;  ///< Those before it are the same in every trip.
};

/// Empty if a value that the loop carries changes its type or its shape.
std::optional<AnyTrip> any_trip(const WhileLoop& loop) {
  Graph& graph = *loop.initial[0]->graph;
  const Tensors second = loop.trip(loop.initial);
  AnyTrip trip;
  Tensors now = loop.initial;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const Tensor x = now[i];
    if (second[i] == x) continue;
    if (!facts_of(x->type).element || x->size() == 0 || x->rank() > max_rank) return std::nullopt;
    now[i] = graph.add(Input{x->type, x->extents, true}, {}, {});
    if (trip.first_node == 0) trip.first_node = now[i]->index;
  }
  trip.goes_on = loop.goes_on(now);
  trip.rows = loop.trip(now);
  for (std::size_t i = 0; i < now.size(); ++i) {
    const Tensor next = trip.rows[i];
    const bool stays = now[i] == loop.initial[i];
    if (stays ? next != now[i] : next->type != now[i]->type || next->extents != now[i]->extents) return std::nullopt;
    trip.carries.push_back({loop.initial[i], now[i], next});
  }
  trip.rows.erase(trip.rows.begin(), trip.rows.begin() + std::ssize(now));
  return trip;
}

/// The layer over the steps of `x`, which lie along `time`. Its sequence has them first, in the order of the trips.
RecurrentResults run_over(const LoopCell& cell, Tensor x, int time, Wanted wanted) {
  Recurrent op = cell.op;
  const Tensor forwards = unreversed(x, time);
  if (forwards) {
    x = forwards;
    op.options.direction = Direction::backward;
  }
  // With a batch of one, TFLite's converter has made the transpositions around the loop reshapes.
  const bool reshapes = time == 0 && x->extent(1) == 1 && x->is<Reshape>();
  if (reshapes) x = reshape(x, {1, x->extent(0), x->extent(2)});
  op.time = reshapes ? 1 : time;

  Tensors first;
  for (const Carry* state : cell.states) first.push_back(state->initial);
  RecurrentResults results = recurrent(op, x, {cell.weights}, first, wanted, x->graph->origin->name);
  if (Tensor& y = results.sequence; wanted.sequence) {
    if (forwards) y = reversed(y, op.time);
    if (op.time == 1) y = reshapes ? reshape(y, {y->extent(1), 1, y->extent(2)}) : transpose(y, {1, 0, 2});
  }
  return results;
}

/// Which of the cell's states `y` is the next value of, but for its shape. Otherwise their number.
std::size_t state_in(Tensor y, const LoopCell& cell) {
  const auto found = std::ranges::find(cell.states, unshaped(y), [](const Carry* state) { return state->next; });
  return static_cast<std::size_t>(found - cell.states.begin());
}

/// Empty if something is read that neither the cell nor the counters give.
std::optional<Tensors> around_cell(const WhileLoop& loop, const AnyTrip& trip, const LoopCell& cell) {
  const auto* step = cell.x->as<Gather>();
  if (step == nullptr) return std::nullopt;
  const Tensor x = cell.x->inputs[0];
  if (x->index >= trip.first_node || x->rank() != 3 || step->axis == 2) return std::nullopt;

  const std::size_t carried = trip.carries.size();
  Wanted wanted{.sequence = false};
  Tensors watched{cell.x->inputs[1]};
  for (std::size_t i = 0; i < carried; ++i) {
    const Carry& carry = trip.carries[i];
    if (!loop.is_read(i) || carry.now == carry.initial || is_counter(carry)) continue;
    const std::size_t state = state_in(carry.next, cell);
    if (state == cell.states.size()) return std::nullopt;
    (state == 0 ? wanted.hidden : wanted.cell) = true;
  }
  for (std::size_t i = 0; i < trip.rows.size(); ++i) {
    if (!loop.is_read(carried + i)) continue;
    if (state_in(trip.rows[i], cell) == 0)
      wanted.sequence = true;
    else
      watched.push_back(trip.rows[i]);
  }
  const std::optional<Count> count = count_trips(trip.carries, trip.goes_on, watched);
  if (!count || count->trips == 0) return std::nullopt;
  const Extents steps = count->watched[0]->array().integers<std::int64_t>();
  if (std::ranges::min(steps) < 0 || std::ranges::max(steps) >= x->extent(step->axis)) return std::nullopt;

  const RecurrentResults y = run_over(cell, gather(x, step->axis, steps, {count->trips}), step->axis, wanted);
  Tensors results(carried + trip.rows.size(), x);  // It stands for what is not read.
  for (std::size_t i = 0; i < carried; ++i) {
    const Carry& carry = trip.carries[i];
    if (carry.now == carry.initial || is_counter(carry))
      results[i] = is_counter(carry) ? count->finals[i] : carry.initial;
    else if (loop.is_read(i))
      results[i] = reshape(state_in(carry.next, cell) == 0 ? y.hidden : y.cell, carry.next->extents);
  }
  for (std::size_t i = 0, logged = 1; i < trip.rows.size(); ++i)
    if (const Tensor row = trip.rows[i]; loop.is_read(carried + i))
      results[carried + i] = state_in(row, cell) == 0 ? reshape(y.sequence, chained({count->trips}, row->extents))
                                                      : count->watched[logged++];
  return results;
}

}  // namespace

std::optional<Tensors> as_recurrent_layer(const WhileLoop& loop) {
  const std::optional<AnyTrip> trip = goes_on(loop, loop.initial) ? any_trip(loop) : std::nullopt;
  if (!trip) return std::nullopt;
  for (const Carry& hidden : trip->carries)
    if (const std::optional<LoopCell> cell = find_cell(hidden, trip->carries)) return around_cell(loop, *trip, *cell);
  return std::nullopt;
}

Tensors unrolled(const WhileLoop& loop) {
  constexpr int most_trips = 1024;
  Tensors carried = loop.initial;
  std::vector<Tensors> collected;
  for (int trips = 0; goes_on(loop, carried); ++trips) {
    if (trips == most_trips)
      throw Refusal("it is no plain recurrent layer, so it must be unrolled, and it makes more than " +
                    std::to_string(most_trips) + " trips. Export it for a shorter sequence, or for one step");
    const Tensors results = loop.trip(carried);
    collected.resize(results.size() - carried.size());
    for (std::size_t i = 0; i < collected.size(); ++i) collected[i].push_back(results[carried.size() + i]);
    std::copy_n(results.begin(), carried.size(), carried.begin());
  }
  for (const Tensors& rows : collected) carried.push_back(stack(rows, 0));
  return carried;
}

}  // namespace constshape::tool::ir
