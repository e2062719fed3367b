#include "passes/expand.hpp"

#include <algorithm>
#include <exception>
#include <map>

#include "core/names.hpp"
#include "passes/loops.hpp"
#include "passes/match.hpp"
#include "passes/order.hpp"
#include "passes/passes.hpp"
#include "passes/unsupported.hpp"

// NOLINTBEGIN(misc-no-recursion): branches nest only as deep as their reader allows.
namespace constshape::tool::ir {
namespace {

bool contradicts(const Slot& slot, const Extents& extents) {
  const auto fits = [](std::int64_t declared, std::int64_t extent) {
    return declared == dynamic || declared == extent;
  };
  return slot.extents && !std::ranges::equal(*slot.extents, extents, fits);
}

std::string description_of(Tensor x) { return name_of(x->type) + " " + text_of(x->extents); }

/// Whether its branches have no branches or loops of their own.
bool is_flat(const Operation& operation) {
  return std::ranges::all_of(operation.branches, [](const Body& body) {
    return std::ranges::all_of(body.operations, [](const Operation& inner) { return inner.branches.empty(); });
  });
}

class Expansion {
 public:
  /// It goes on after any failure, so as to list all that is not supported.
  Expansion(const Source& source, InputShapes& shapes, ShapeRules& rules)
      : source_(source),
        graph_(std::make_unique<Graph>(rules, source.dialect,
                                       source.dialect.exported ? std::span<const Rewrite>(all_passes) : exact_passes,
                                       source.file_bytes)),
        tensors_(source.slots.size()) {
    try {
      if (source.inputs.empty()) throw Refusal("the model has no input");
      if (source.body.outputs.empty()) throw Refusal("the model has no output");
      if (std::max(source.inputs.size(), source.body.outputs.size()) > max_layers)
        throw Refusal("the model has more than " + std::to_string(max_layers) + " inputs or outputs");
      for (const Id id : source.inputs) add_input(id, shapes);
      for (const Carried& state : source.states) add_state(state.now, shapes);
    } catch (const Refusal&) {
      stopped_by_ = std::current_exception();
      std::ranges::fill(tensors_, Tensor());
    } catch (const ShapeFault&) {
      note_fault();
    }
    for (const Operation& operation : source.body.operations) read(operation, operation);
  }

  Tensor operator[](Id id) { return tensor_in(source_, id, *graph_, tensors_); }

  std::unique_ptr<Graph> finish() {
    if (!unsupported_.empty()) throw refusal_of(source_, unsupported_);
    if (stopped_by_) std::rethrow_exception(stopped_by_);
    for (const Id id : source_.body.outputs) add_output(source_.slots[id], (*this)[id]);
    for (const Carried& state : source_.states) add_update(state);
    return std::move(graph_);
  }

 private:
  class LoopControl : public Control {
   public:
    LoopControl(Expansion& expansion, const Operation& operation, const Operation& within)
        : expansion_(expansion), operation_(operation), within_(within) {}

    Tensors enter(const Body& body, const Tensors& arguments) override {
      const std::size_t failures = expansion_.unsupported_.size();
      for (std::size_t i = 0; i < arguments.size(); ++i) expansion_.bind(body.inputs[i], arguments[i]);
      for (const Operation& operation : body.operations) read_if_changed(operation);
      expansion_.graph_->origin = &operation_;
      if (expansion_.faulty_) throw ShapeFault{};
      Tensors results;
      for (const Id id : body.outputs) results.push_back(expansion_[id]);
      if (expansion_.unsupported_.size() > failures || std::ranges::count(results, Tensor()) > 0) throw Unknown{};
      return results;
    }

    Tensors repeat(const WhileLoop& loop) override {
      for (const Id id : reads_of(operation_))
        if (const Tensor x = expansion_.tensors_[id]) x->shared = true;  // Every trip may read it.
      const std::size_t failures = expansion_.unsupported_.size();
      try {
        if (const auto results = is_flat(operation_) ? as_recurrent_layer(loop) : std::nullopt) return *results;
      } catch (const Unknown&) {  // Its body may need to know which trip it is in. Any other failure comes again.
        expansion_.unsupported_.resize(failures);
        last_inputs_.clear();
      }
      return unrolled(loop);
    }

   private:
    /// What is the same in every trip is worked out once, so that the trips also share the weights that it gives.
    void read_if_changed(const Operation& operation) {
      Tensors inputs;
      for (const Id id : operation.inputs)
        inputs.push_back(expansion_.source_.slots[id].flaw.empty() ? expansion_[id] : Tensor());
      const auto [last, is_first] = last_inputs_.try_emplace(&operation, inputs);
      if (!is_first && std::exchange(last->second, inputs) == inputs && operation.branches.empty()) return;
      for (const Id id : operation.outputs) expansion_.tensors_[id] = Tensor();
      expansion_.read(operation, within_);
    }

    Expansion& expansion_;
    const Operation& operation_;
    const Operation& within_;
    std::map<const Operation*, Tensors> last_inputs_;
  };

  static void check_port(const std::string& port, Type type) {
    if (!facts_of(type).element)
      throw Refusal(port + " is of " + name_of(type) + ", which a network cannot hold. Change its type in the model, " +
                    "or cut the model elsewhere with --inputs or --outputs");
  }

  void add_input(Id id, InputShapes& shapes) {
    const Slot& slot = source_.slots[id];
    if (!slot.flaw.empty()) throw Refusal(slot.flaw);
    check_port("the input " + quote(slot.name), slot.type);
    const Tensor x =
        graph_->add(Input{slot.type, shapes.take(slot.name, slot.extents)}, {}, {slot.name, slot.quantization});
    if (slot.is_image) graph_->rules.expect_image(x);
    bind(id, x);
    graph_->inputs.push_back({slot.name, x});
    as_declared_ = as_declared_ && !contradicts(slot, x->extents);
  }

  void add_state(Id id, InputShapes& shapes) {
    const Slot& slot = source_.slots[id];
    if (!slot.flaw.empty()) throw Refusal(slot.flaw);
    check_port("the state " + quote(slot.name), slot.type);
    const Tensor x = graph_->add(State{slot.type, shapes.take(slot.name, slot.extents, 1)}, {},
                                 {name_or(slot.name, "state"), slot.quantization});
    bind(id, x);
    as_declared_ = as_declared_ && !contradicts(slot, x->extents);
  }

  void add_update(const Carried& carried) {
    const Tensor state = (*this)[carried.now];
    const Tensor next = (*this)[carried.next];
    const std::string source = quote(source_.slots[carried.next].name);
    if (!next) throw Refusal("the next state, " + source + ", cannot be worked out");
    if (next->type != state->type || next->extents != state->extents)
      throw Refusal("the state " + quote(state->label.name) + " is " + description_of(state) +
                    ", and its next value, " + source + ", is " + description_of(next) +
                    ". A state keeps its type and its shape: check that " +
                    "the two belong together, and the state's --input-shape");
    if (next->is_constant()) graph_->budget.write(next->array());
    graph_->updates.push_back({state, next});
  }

  void add_output(const Slot& slot, Tensor y) {
    const std::string port = "the output " + quote(slot.name);
    if (!y) throw Refusal(port + " cannot be worked out");
    check_port(port, y->type);
    if (y->is_constant()) graph_->budget.write(y->array());
    graph_->outputs.push_back({slot.name, y});
    if (as_declared_ && slot.extents && contradicts(slot, y->extents))
      graph_->warnings.insert(port + " is " + text_of(y->extents) + ", though the model declares " +
                              text_of(*slot.extents));
  }

  void bind(Id id, Tensor y) {
    if (y->is_constant() && working_type(y->type) != y->type) y = make(Cast{y->type}, {y});
    tensors_[id] = y;
    if (source_.slots[id].readers > 1) y->shared = unshaped(y)->shared = true;
  }

  void note_fault() {
    if (!stopped_by_) stopped_by_ = std::current_exception();
    faulty_ = true;
  }

  void read(const Operation& operation, const Operation& within) {
    if (operation.obstacle) unsupported_.push_back({&operation, *operation.obstacle, &within});
    if (faulty_) {  // The library takes no more layers, so only what needs no shapes can still be listed.
      if (chooses_at_run_time(source_, operation))
        for (const Body& branch : operation.branches) read(branch, within);
      return;
    }
    try {
      if (!operation.obstacle && spell_out(operation, within)) return;
      for (const Id id : operation.outputs) stand_in(id);
    } catch (const ShapeFault&) {
      note_fault();
    }
  }

  void read(const Body& body, const Operation& within) {
    for (const Operation& operation : body.operations) read(operation, within);
  }

  bool spell_out(const Operation& operation, const Operation& within) {
    try {
      graph_->origin = &operation;
      LoopControl control(*this, operation, within);
      Call call(source_, operation, *graph_, control, tensors_);
      const Tensors results = operation.expand ? operation.expand(call) : choose(call, within);
      for (std::size_t i = 0; i < operation.outputs.size(); ++i) {
        const Id id = operation.outputs[i];
        if (i < results.size() && results[i] && id != absent)
          bind(id, results[i]);
        else if (i < results.size() && !results[i])
          throw Unknown{};
        else if (call.wants(i))
          throw Refusal("its output " + quote(source_.slots[id].name) + " cannot be worked out");
      }
      return true;
    } catch (const Refusal& refusal) {
      unsupported_.push_back({&operation, refusal.what(), &within});
    } catch (const Unknown&) {  // NOLINT(bugprone-empty-catch): its cause has been noted.
    }
    return false;
  }

  /// The branch that a constant condition takes, or else a selection from both.
  Tensors choose(Call& call, const Operation& within) {
    const Operation& operation = call.operation;
    const Tensor condition = call.input(0);
    const auto results_of = [&](const Body& branch) {
      if (branch.outputs.size() != operation.outputs.size()) throw Refusal("a branch has another number of outputs");
      read(branch, within);
      if (faulty_) throw ShapeFault{};
      Tensors results;
      for (const Id id : branch.outputs) results.push_back((*this)[id]);
      return results;
    };
    if (condition && condition->size() != 1) throw Refusal("its condition is " + text_of(condition->extents));
    if (condition && condition->is_constant()) return results_of(operation.branches[condition->number() != 0 ? 0 : 1]);
    Tensors results = results_of(operation.branches[0]);
    const Tensors otherwise = results_of(operation.branches[1]);
    graph_->origin = &operation;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!call.wants(i)) continue;
      if (results[i]->extents != otherwise[i]->extents)
        throw Refusal("its condition depends on the input, and its branches give " + text_of(results[i]->extents) +
                      " and " + text_of(otherwise[i]->extents));
      results[i] = select(reshape(condition, {}), results[i], otherwise[i], call.name);
    }
    return results;
  }

  /// Gives a tensor that could not be worked out the shape that the file declares, so that its readers are tried too.
  void stand_in(Id id) {
    const Slot& slot = source_.slots[id];
    if (id == absent || stopped_by_ || !slot.varies || !slot.extents || !facts_of(slot.type).element) return;
    Extents extents = *slot.extents;
    if (extents.size() > 1 && extents[0] == dynamic) extents[0] = 1;
    if (std::ssize(extents) > max_rank || std::ranges::any_of(extents, [](std::int64_t extent) { return extent < 1; }))
      return;
    tensors_[id] = graph_->add(Input{slot.type, extents, true}, {}, {});
  }

  const Source& source_;
  std::unique_ptr<Graph> graph_;
  Tensors tensors_;  ///< For each slot.
  std::vector<Unsupported> unsupported_;
  std::exception_ptr stopped_by_;
  bool faulty_ = false;
  bool as_declared_ = true;  ///< The inputs have the extents for which the file declares its other shapes.
};

}  // namespace

std::unique_ptr<Graph> expand(const Source& source, InputShapes& shapes, ShapeRules& rules) {
  return Expansion(source, shapes, rules).finish();
}

std::vector<Slot> infer_outputs(const Source& source, InputShapes shapes, ShapeRules& rules) {
  Expansion expansion(source, shapes, rules);
  std::vector<Slot> slots;
  for (const Id id : source.body.outputs) {
    Slot& slot = slots.emplace_back(source.slots[id]);
    if (const Tensor y = expansion[id]) {
      slot.type = y->type;
      slot.extents = y->extents;
    }
  }
  return slots;
}

}  // namespace constshape::tool::ir
// NOLINTEND(misc-no-recursion)
