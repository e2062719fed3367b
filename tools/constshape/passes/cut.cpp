#include "passes/cut.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/spelling.hpp"
#include "passes/expand.hpp"
#include "passes/order.hpp"

namespace constshape::tool {
namespace {

/// What comes before the last "=". Empty if there is none.
std::string name_in(const std::string& assignment) {
  const std::size_t equals = assignment.rfind('=');
  return equals == std::string::npos ? "" : assignment.substr(0, equals);
}

}  // namespace

std::vector<std::string> Cut::shapes_of_inputs() const {
  std::vector<std::string> left = shapes;
  std::erase_if(left,
                [&](const std::string& shape) { return std::ranges::count(settings, name_in(shape), name_in) > 0; });
  return left;
}

namespace ir {
namespace {

/// The tensors of the main graph by name. A node's name, or its layer's, stands for its first output.
class Directory {
 public:
  explicit Directory(const Source& source) {
    const auto enter = [&](const std::string& name, Id id) {
      if (!name.empty() && id != absent) ids_[name] = id;
    };
    // The later entry wins: of blobs that Caffe changes in place the last, and a tensor's own name over any other.
    for (const Operation& operation : source.body.operations)
      for (const std::string& name : {operation.name, operation.title})
        if (!operation.outputs.empty()) enter(name, operation.outputs[0]);
    for (Id id = 0; id < source.slots.size(); ++id)
      if (source.slots[id].constant) enter(source.slots[id].name, id);
    for (const Id id : source.inputs) enter(source.slots[id].name, id);
    for (const Carried& state : source.states) enter(source.slots[state.now].name, state.now);
    for (const Operation& operation : source.body.operations)
      for (const Id id : operation.outputs) enter(source.slots[id].name, id);
  }

  Id find_one(const std::string& option, const std::string& name) const {
    if (ids_.contains(name)) return ids_.at(name);
    throw Refusal(option + " names " + quote(name) + ", and the model has no such tensor. " + nearest(name));
  }

  std::vector<Id> find(const std::string& option, const std::vector<std::string>& arguments) const {
    std::vector<Id> found;
    for (const std::string& argument : arguments) {
      for (std::size_t start = 0; start <= argument.size();) {
        const std::size_t end =
            ids_.contains(argument) ? argument.size() : std::min(argument.find(',', start), argument.size());
        const std::string name = argument.substr(start, end - start);
        const Id id = find_one(option, name);
        if (std::ranges::count(found, id) > 0) throw Refusal(option + " names the tensor " + quote(name) + " twice");
        found.push_back(id);
        start = end + 1;
      }
    }
    return found;
  }

 private:
  /// By the share of their pairs of letters that they have in common.
  std::string nearest(const std::string& wanted) const {
    const auto pairs_in = [](std::string_view name) {
      std::set<std::string_view> pairs;
      for (std::size_t i = 0; i < std::min<std::size_t>(name.size(), 256); ++i) pairs.insert(name.substr(i, 2));
      return pairs;
    };
    const std::set<std::string_view> own = pairs_in(wanted);
    std::multimap<double, std::string, std::greater<>> ranked;
    for (const auto& [name, id] : ids_) {
      const std::set<std::string_view> other = pairs_in(name);
      const auto common = std::ranges::count_if(other, [&](std::string_view pair) { return own.contains(pair); });
      ranked.emplace(static_cast<double>(common) / static_cast<double>(own.size() + other.size()), quote(name));
    }
    std::vector<std::string> names;
    for (auto entry = ranked.begin(); entry != ranked.end() && names.size() < 5; ++entry)
      names.push_back(entry->second);
    return "The nearest names are " + joined(names);
  }

  std::map<std::string, Id> ids_;
};

/// Works out the types and the extents of tensors that are to be inputs. If that fails, what the file declares stays.
void describe(Source& source, const std::vector<Id>& ids, const Cut& cut, ShapeRules& rules) {
  std::vector<std::string> named = cut.shapes;
  std::erase_if(named, [](const std::string& shape) { return name_in(shape).empty(); });
  Source before = source;
  before.body.outputs = ids;
  put_in_order(before);
  const std::vector<Slot> inferred = infer_outputs(before, InputShapes(named), rules);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    Slot& slot = source.slots[ids[i]];
    if (std::ranges::count(source.inputs, ids[i]) > 0) continue;
    slot.type = inferred[i].type == Type::unknown ? Type::float32 : inferred[i].type;
    slot.extents = inferred[i].extents;
    slot.constant.reset();
  }
}

/// They come first, and the model's own inputs follow.
void add_inputs(Source& source, std::vector<Id> ids) {
  for (Operation& operation : source.body.operations)
    for (Id& id : operation.outputs)
      if (std::ranges::count(ids, id) > 0) id = absent;
  std::erase_if(source.states, [&](const Carried& state) { return std::ranges::count(ids, state.now) > 0; });
  for (const Id id : source.inputs)
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  source.inputs = ids;
}

std::string no_such_input(const Source& source) {
  std::vector<std::string> names;
  names.reserve(source.inputs.size());
  for (const Id id : source.inputs) names.push_back(quote(source.slots[id].name));
  return "there is no such input. " + ((names.size() == 1 ? "The only one is " : "They are ") + joined(names));
}

/// Takes an input from the model, and gives its slot. `unknown` is the refusal if there is none of that name.
Id take_input(Source& source, const std::string& name, const std::string& unknown) {
  const auto input = std::ranges::find(source.inputs, name, [&](Id id) { return source.slots[id].name; });
  if (input == source.inputs.end()) throw Refusal(unknown);
  const Id id = *input;
  source.inputs.erase(input);
  return id;
}

void set_inputs(Source& source, const Cut& cut) {
  const std::string unknown = no_such_input(source);
  for (const std::string& setting : cut.settings) {
    const std::string name = name_in(setting);
    try {
      if (name.empty()) throw Refusal("write it as NAME=VALUE");
      if (std::ranges::count(cut.settings, name, name_in) > 1) throw Refusal("that input is set twice");
      const auto shape = std::ranges::find(cut.shapes, name, name_in);
      set_input(source.slots[take_input(source, name, unknown)], std::string_view(setting).substr(name.size() + 1),
                shape == cut.shapes.end() ? "" : *shape);
      if (source.inputs.empty()) throw Refusal("that leaves the model no input");
    } catch (const Refusal& refusal) {
      throw Refusal("--set " + quote(setting) + ": " + refusal.what());
    }
  }
}

/// An output that feeds a state stays an output only if --outputs names it.
void pair_states(Source& source, const Cut& cut, const Directory& directory) {
  const std::string unknown = no_such_input(source);
  for (const std::string& pair : cut.states) {
    const std::string name = name_in(pair);
    try {
      if (name.empty()) throw Refusal("write it as INPUT=OUTPUT");
      if (std::ranges::count(cut.states, name, name_in) > 1) throw Refusal("that input is paired twice");
      const Carried state{take_input(source, name, unknown), directory.find_one("it", pair.substr(name.size() + 1))};
      if (state.next == state.now) throw Refusal("the state would never change. Name the output that is fed back");
      if (source.inputs.empty()) throw Refusal("that leaves the model no input");
      if (cut.outputs.empty()) std::erase(source.body.outputs, state.next);
      if (source.body.outputs.empty())
        throw Refusal("that leaves the model no output. To have this one as an output too, add --outputs " +
                      quote(source.slots[state.next].name));
      source.states.push_back(state);
    } catch (const Refusal& refusal) {
      throw Refusal("--state " + quote(pair) + ": " + refusal.what());
    }
  }
}

/// Drops the model's own inputs that the cut has left unused.
void drop_unused_inputs(Source& source, const std::vector<Id>& wanted) {
  const std::vector<Id> results = results_of(source);
  std::set<Id> used(results.begin(), results.end());
  for (const Operation& operation : source.body.operations)
    for (const Id id : reads_of(operation)) used.insert(id);
  for (const Id id : wanted)
    if (!used.contains(id))
      throw Refusal("--inputs names " + quote(source.slots[id].name) + ", from which no output is worked out");
  std::erase_if(source.inputs, [&](Id id) { return !used.contains(id); });
  if (source.inputs.empty()) throw Refusal("--outputs names only constants, which depend on no input");
}

}  // namespace

void apply_cut(Source& source, const Cut& cut, ShapeRules& rules) {
  const bool cuts = !cut.inputs.empty() || !cut.outputs.empty();
  const Directory directory(source);
  std::vector<Id> inputs;
  if (cuts) {
    inputs = directory.find("--inputs", cut.inputs);
    if (!inputs.empty()) describe(source, inputs, cut, rules);
    if (!cut.outputs.empty()) source.body.outputs = directory.find("--outputs", cut.outputs);
    add_inputs(source, inputs);
  }
  set_inputs(source, cut);
  pair_states(source, cut, directory);
  put_in_order(source);
  if (cuts) drop_unused_inputs(source, inputs);
}

}  // namespace ir
}  // namespace constshape::tool
