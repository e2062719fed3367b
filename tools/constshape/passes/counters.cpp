#include "passes/counters.hpp"

#include <algorithm>
#include <map>

#include "passes/match.hpp"
#include "passes/passes.hpp"

// NOLINTBEGIN(misc-no-recursion): each call takes a cell, of which there are few.
namespace constshape::tool::ir {
namespace {

/// Formulas for single elements of small tensors, each in a cell that follows those that it reads.
class Sheet {
 public:
  /// A cell that is set from outside.
  std::size_t add_variable(Tensor x, Number value) { return add(x, 0, {.value = value}); }

  /// The cell for an element of `x`. If there is no formula for that, the sheet is no longer complete.
  std::size_t cell_of(Tensor x, std::int64_t element = 0) {
    constexpr int most_cells = 256;
    if (const auto known = places_.find({x->index, element}); known != places_.end()) return known->second;
    complete_ = complete_ && ++asked_ <= most_cells;
    if (!complete_) return 0;
    if (has_values(x)) return add(x, element, {.value = x->array().at(element)});
    if (x->is<Reshape>()) return cell_of(x->inputs[0], element);
    if (x->is<Concat>() && x->rank() == 1)
      for (const Tensor part : x->inputs) {
        if (element < part->size()) return cell_of(part, element);
        element -= part->size();
      }
    complete_ = x->is<Elementwise, Cast>() && x->size() == 1 && x->inputs.size() <= 2 && x->type != Type::quantized;
    if (!complete_) return 0;
    return add(x, 0, {.formula = &*x, .first = cell_of(x->inputs.front()), .second = cell_of(x->inputs.back())});
  }

  bool is_complete() const { return complete_; }
  Number& operator[](std::size_t cell) { return cells_[cell].value; }

  void work_out() {
    for (Cell& cell : cells_) {
      if (cell.formula == nullptr) continue;
      const Node& node = *cell.formula;
      const Type from = node.inputs[0]->type;
      const Number x = cells_[cell.first].value;
      cell.value = node.is<Cast>()
                       ? converted(x, from, node.type)
                       : held_as(node.type, evaluate(*node.as<Elementwise>(), from, x, cells_[cell.second].value));
    }
  }

 private:
  struct Cell {
    Number value{};
    const Node* formula = nullptr;
    std::size_t first = 0;  ///< These two are the cells of its operands.
    std::size_t second = 0;
  };

  std::size_t add(Tensor x, std::int64_t element, const Cell& cell) {
    cells_.push_back(cell);
    return places_[{x->index, element}] = cells_.size() - 1;
  }

  std::vector<Cell> cells_;
  std::map<std::pair<std::size_t, std::int64_t>, std::size_t> places_;
  int asked_ = 0;
  bool complete_ = true;
};

struct Counter {
  std::size_t carry;
  std::size_t now;  ///< These two are cells.
  std::size_t next = 0;
  Number pending{};
};

/// The values that a tensor takes, trip after trip.
struct Log {
  Tensor tensor;
  std::vector<std::size_t> cells{};
  std::vector<Number> values{};
};

}  // namespace

bool is_counter(const Carry& carry) {
  return carry.now != carry.initial && is_whole(carry.initial->type) && carry.initial->number();
}

std::optional<Count> count_trips(const std::vector<Carry>& carries, Tensor goes_on, const Tensors& watched) {
  constexpr std::int64_t most_trips = 1 << 18;
  Graph& graph = *goes_on->graph;
  Sheet sheet;
  std::vector<Counter> counters;
  for (std::size_t i = 0; i < carries.size(); ++i)
    if (is_counter(carries[i]))
      counters.push_back({i, sheet.add_variable(carries[i].now, carries[i].initial->array().at(0))});
  for (Counter& counter : counters) counter.next = sheet.cell_of(carries[counter.carry].next);
  const std::size_t condition = sheet.cell_of(goes_on);
  std::vector<Log> logs;
  for (const Tensor x : watched) {
    Log& log = logs.emplace_back(Log{x});
    for (std::int64_t i = 0; i < x->size() && sheet.is_complete(); ++i) log.cells.push_back(sheet.cell_of(x, i));
  }
  if (!sheet.is_complete()) return std::nullopt;

  Count count{0, Tensors(carries.size()), {}};
  for (sheet.work_out(); sheet[condition].integer != 0; sheet.work_out()) {
    if (++count.trips > most_trips)
      throw Refusal("it makes more than " + std::to_string(most_trips) + " trips. Export it for a shorter sequence");
    for (Log& log : logs) {
      graph.budget.keep(std::ssize(log.cells));
      for (const std::size_t cell : log.cells) log.values.push_back(sheet[cell]);
    }
    for (Counter& counter : counters) counter.pending = sheet[counter.next];
    for (const Counter& counter : counters) sheet[counter.now] = counter.pending;
  }
  for (const Counter& counter : counters) {
    const Tensor x = carries[counter.carry].now;
    count.finals[counter.carry] = graph.constant(filled(x->type, x->extents, sheet[counter.now]));
  }
  for (Log& log : logs)
    count.watched.push_back(
        graph.constant(listed(log.tensor->type, chained({count.trips}, log.tensor->extents), std::move(log.values))));
  return count;
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
