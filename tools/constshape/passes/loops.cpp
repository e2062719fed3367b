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

/// Where a result of a loop around a cell comes from.
enum class Provider : std::uint8_t { nothing, initial, counter, hidden, cell, sequence, counted_rows };

/// Whether `y` is the next value of this state of the cell, but for its shape.
bool is_state(Tensor y, const LoopCell& cell, std::size_t which) {
  return which < cell.states.size() && unshaped(y) == cell.states[which]->next;
}

/// For each result. Empty if a value that is carried and read comes from neither the cell nor the counters.
std::vector<Provider> providers_of(const WhileLoop& loop, const AnyTrip& trip, const LoopCell& cell) {
  std::vector<Provider> providers;
  for (const Carry& carry : trip.carries) {
    if (carry.now == carry.initial)
      providers.push_back(Provider::initial);
    else if (is_counter(carry))
      providers.push_back(Provider::counter);
    else if (!loop.is_read(providers.size()))
      providers.push_back(Provider::nothing);
    else if (is_state(carry.next, cell, 0))
      providers.push_back(Provider::hidden);
    else if (is_state(carry.next, cell, 1))
      providers.push_back(Provider::cell);
    else
      return {};
  }
  for (const Tensor row : trip.rows) {
    const Provider own = is_state(row, cell, 0) ? Provider::sequence : Provider::counted_rows;
    providers.push_back(loop.is_read(providers.size()) ? own : Provider::nothing);
  }
  return providers;
}

/// Empty unless the cell takes a step of one sequence in each trip, and the counters alone decide which and how many.
std::optional<Tensors> around_cell(const WhileLoop& loop, const AnyTrip& trip, const LoopCell& cell) {
  const auto* step = cell.x->as<Gather>();
  const std::vector<Provider> providers = providers_of(loop, trip, cell);
  if (step == nullptr || providers.empty()) return std::nullopt;
  const Tensor x = cell.x->inputs[0];
  if (x->index >= trip.first_node || x->rank() != 3 || step->axis == 2) return std::nullopt;

  const std::size_t carried = trip.carries.size();
  Tensors watched{cell.x->inputs[1]};
  for (std::size_t i = 0; i < trip.rows.size(); ++i)
    if (providers[carried + i] == Provider::counted_rows) watched.push_back(trip.rows[i]);
  const std::optional<Count> count = count_trips(trip.carries, trip.goes_on, watched);
  if (!count || count->trips == 0) return std::nullopt;
  const Extents steps = count->watched[0]->array().integers<std::int64_t>();
  if (std::ranges::min(steps) < 0 || std::ranges::max(steps) >= x->extent(step->axis)) return std::nullopt;

  const auto has = [&](Provider provider) { return std::ranges::count(providers, provider) > 0; };
  const RecurrentResults y = run_over(cell, gather(x, step->axis, steps, {count->trips}), step->axis,
                                      {has(Provider::sequence), has(Provider::hidden), has(Provider::cell)});
  Tensors results;
  for (std::size_t logged = 1; const Provider provider : providers) {
    const std::size_t i = results.size();
    const Tensor each = i < carried ? trip.carries[i].next : trip.rows[i - carried];
    const Extents extents = i < carried ? each->extents : chained({count->trips}, each->extents);
    switch (provider) {
      // Its shape may still be read.
      case Provider::nothing: results.push_back(x->graph->constant(filled(each->type, extents, 0))); break;
      case Provider::initial: results.push_back(loop.initial[i]); break;
      case Provider::counter: results.push_back(count->finals[i]); break;
      case Provider::hidden: results.push_back(reshape(y.hidden, extents)); break;
      case Provider::cell: results.push_back(reshape(y.cell, extents)); break;
      case Provider::sequence: results.push_back(reshape(y.sequence, extents)); break;
      case Provider::counted_rows: results.push_back(count->watched[logged++]); break;
    }
  }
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
