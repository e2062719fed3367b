#include "passes/unsupported.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/spelling.hpp"
#include "passes/order.hpp"

namespace constshape::tool::ir {
namespace {

/// The options that cut the model at those of these tensors that vary, but for the ends that it has already.
std::string cut_at(const Source& source, const std::string& option, const std::vector<Id>& ids,
                   const std::vector<Id>& ends) {
  std::set<Id> named(ends.begin(), ends.end());
  std::vector<std::string> options;
  for (const Id id : ids) {
    const Slot& slot = source.slots[id];
    if (id != absent && slot.varies && named.insert(id).second) options.push_back(option + " " + quote(slot.name));
  }
  return joined(options, " ");
}

/// What the unsupported operations give to the part that lies after them all.
std::vector<Id> last_results(const Source& source, const std::vector<Unsupported>& all) {
  std::set<const Operation*> unsupported;
  for (const Unsupported& one : all) unsupported.insert(one.within);
  const std::vector<Id> results = results_of(source);
  std::set<Id> needed(results.begin(), results.end());
  const auto is_needed = [&](Id id) { return needed.contains(id); };
  std::vector<Id> ids;
  for (const Operation& operation : source.body.operations | std::views::reverse) {
    if (unsupported.contains(&operation))
      std::ranges::copy_if(operation.outputs | std::views::reverse, std::back_inserter(ids), is_needed);
    else if (std::ranges::any_of(operation.outputs, is_needed))
      for (const Id id : reads_of(operation)) needed.insert(id);
  }
  std::ranges::reverse(ids);
  return ids;
}

std::string way_out(const Source& source, const std::vector<Unsupported>& all) {
  const std::string them = all.size() == 1 ? "it" : "them";
  const std::string before = cut_at(source, "--outputs", all.front().within->inputs, source.inputs);
  const std::vector<Id> results = last_results(source, all);
  const std::string after = cut_at(source, "--inputs", results, source.body.outputs);
  const bool shaped = std::ranges::all_of(results, [&](Id id) { return source.slots[id].extents.has_value(); });
  std::string text = "Export the model without " + them + ", or cut it with --inputs and --outputs and run " + them +
                     " in code of your own.";
  const bool branches = all.front().within != all.front().operation;
  if (!before.empty() && !branches) text += "\n  " + before + " imports a part before " + them + ".";
  if (!after.empty())
    text += "\n  " + after + " imports a part after " + them + (shaped ? "." : ", given --input-shape.");
  if (std::ranges::any_of(all, [&](const Unsupported& one) { return chooses_at_run_time(source, *one.within); }))
    text += "\n  --set NAME=VALUE makes an input a constant, so that only the branch that it chooses is read.";
  return text;
}

}  // namespace

Refusal refusal_of(const Source& source, const std::vector<Unsupported>& all) {
  constexpr std::size_t long_reason = 100;
  std::string text = (all.size() == 1 ? "1 node is" : std::to_string(all.size()) + " nodes are") + " not supported:\n";
  const std::string* last_reason = nullptr;
  for (const auto& [operation, why, within] : all) {
    text += "  " + at_line(operation->where.line) + quote(operation->title) + " (" + shown_name(operation->type) + ")";
    if (within != operation) text += (within->expand ? " in the loop " : " in a branch of ") + quote(within->title);
    const bool repeats = last_reason != nullptr && *last_reason == why && why.size() > long_reason;
    text += (why.empty() ? "" : ": " + (repeats ? "the same" : why)) + "\n";
    last_reason = &why;
  }
  return Refusal(text + way_out(source, all));
}

}  // namespace constshape::tool::ir
