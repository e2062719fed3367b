// Turns statements into a function as a person would write it. A chain of layers reassigns x, y or z, and a tensor that
// waits for long, or joins others in a list, is named after its layer. Attention reads q, k, v and mask.

#include "emit/function.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/names.hpp"
#include "core/spelling.hpp"
#include "emit/wrapping.hpp"

namespace constshape::tool {
namespace {

/// "conv1_relu" from "/conv1/Relu". Of a long name it keeps the end, which tells most.
std::string identifier(std::string_view name) {
  constexpr std::size_t most = 32;
  std::string text;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z')
      text += static_cast<char>(c - 'A' + 'a');
    else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'))
      text += c;
    else if (!text.empty() && text.back() != '_')
      text += '_';
  }
  if (text.ends_with('_')) text.pop_back();
  if (text.size() > most) text.erase(0, std::min(text.find('_', text.size() - most), text.size() - most / 2) + 1);
  if (text.starts_with('_')) text.erase(0, 1);
  return text.empty() ? "tensor" : (text[0] <= '9' ? "layer_" + text : text);
}

class FunctionWriter {
 public:
  explicit FunctionWriter(const Listing& listing) : listing_(listing) {
    for (const Statement& statement : listing.statements) lines_.push_back({&statement});
    find_uses();
    for (std::size_t i = 1; i < lines_.size(); ++i) lines_[i - 1].nested = nests(i - 1);
  }

  std::string write(const std::vector<std::string>& output_names) {
    std::string text = signature();
    const bool returns_last =
        output_names.empty() && listing_.outputs == std::vector<Result>{{static_cast<int>(lines_.size()) - 1}};
    bool returned = false;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (is_input(lines_[i]) || lines_[i].nested || lines_[i].statement->continues) continue;
      if (forks_) text += '\n';
      const std::vector<std::string> given = arguments(i);
      returned = returns_last && i + 1 == lines_.size();
      text += wrapped("  " + (returned ? "return " : assignment(i)) + opening(i), given, ");");
    }
    std::vector<std::string> outputs;
    outputs.reserve(listing_.outputs.size());
    for (const Result output : listing_.outputs) outputs.push_back(line(output).variable);
    for (std::size_t i = 0; i < output_names.size(); ++i)
      outputs[i] = "cs::named_output(" + string_literal(output_names[i]) + ", " + outputs[i] + ")";
    if (!returned)
      text += outputs.size() == 1 ? "  return " + outputs[0] + ";\n" : wrapped("  return cs::outputs(", outputs, ");");
    return text + "}\n";
  }

 private:
  struct Line {
    const Statement* statement;
    std::vector<Result> reads{};
    int uses = 0;
    std::size_t last_use = 0;
    bool gathered = false;  ///< By a concat or a list of outputs.
    bool nested = false;    ///< It is written within the next.
    std::string variable{};
    std::optional<std::size_t> role{};  ///< Which operand of attention it is.
  };

  struct Scratch {
    std::string name;
    bool declared = false;
    std::size_t free_from = 0;
  };

  static bool is_input(const Line& entry) { return entry.statement->function.empty(); }
  static bool is_state(const Line& entry) { return entry.statement->function == "state"; }
  Line& line(Result result) { return lines_[static_cast<std::size_t>(result.statement)]; }

  void find_uses() {
    const auto use = [&](Result result, std::size_t by, bool gathered) {
      ++line(result).uses;
      line(result).last_use = by;
      line(result).gathered |= gathered;
      if (by < lines_.size()) lines_[by].reads.push_back(result);
    };
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      for (const Argument& argument : lines_[i].statement->arguments) {
        if (const auto* one = std::get_if<Result>(&argument)) use(*one, i, false);
        if (const auto* options = std::get_if<Embedded>(&argument)) use(options->tensor, i, false);
        if (const auto* list = std::get_if<std::vector<Result>>(&argument))
          for (const Result part : *list) use(part, i, true);
      }
      for (std::size_t role = 0; lines_[i].statement->function == "attention" && role < lines_[i].reads.size(); ++role)
        line(lines_[i].reads[role]).role = role;
    }
    for (const Result output : listing_.outputs) use(output, lines_.size(), listing_.outputs.size() > 1);
  }

  /// Only into the very next call, so that layers are traced in this order whatever the compiler.
  bool nests(std::size_t i) {
    const Line& inner = lines_[i];
    const Line& outer = lines_[i + 1];
    if (is_input(inner) || inner.uses != 1 || inner.last_use != i + 1 || inner.gathered || inner.role) return false;
    if (is_state(inner) || inner.statement->results != 1 || inner.statement->continues) return false;
    const std::string& function = inner.statement->function;
    const bool helps = function.starts_with("broadcast") || function.starts_with("constant");
    const bool wraps = outer.statement->name.empty() && outer.reads.size() == 1;
    if (!helps && !wraps) return false;
    lines_[i].nested = true;
    return call(i + 1).size() + std::string_view("  auto x = ;").size() + 2 * outer.reads.size() + 2 <= line_width;
  }

  std::string opening(std::size_t i) const { return "cs::" + lines_[i].statement->function + "("; }

  // NOLINTBEGIN(misc-no-recursion): calls nest only as deep as a line is wide.
  std::string call(std::size_t i) { return opening(i) + joined(arguments(i)) + ")"; }

  std::vector<std::string> arguments(std::size_t i) {
    const Statement& statement = *lines_[i].statement;
    std::vector<std::string> texts;
    if (!statement.name.empty()) texts.push_back(string_literal(statement.name));
    if (statement.shares) texts[0] = "cs::shared(" + texts[0] + ")";
    for (const Argument& argument : statement.arguments) {
      if (const auto* text = std::get_if<std::string>(&argument)) {
        texts.push_back(*text);
      } else if (const auto* one = std::get_if<Result>(&argument)) {
        texts.push_back(line(*one).nested ? call(static_cast<std::size_t>(one->statement)) : line(*one).variable);
      } else if (const auto* options = std::get_if<Embedded>(&argument)) {
        texts.push_back(options->before + line(options->tensor).variable + options->after);
      } else {
        std::vector<std::string> parts;
        for (const Result part : std::get<std::vector<Result>>(argument)) parts.push_back(line(part).variable);
        texts.push_back("{" + joined(parts) + "}");
      }
    }
    return texts;
  }
  // NOLINTEND(misc-no-recursion)

  /// No keyword or macro starts or ends as these names do.
  std::string own_variable(const Line& entry) {
    const Statement& statement = *entry.statement;
    const std::string stem = identifier(statement.name.empty() ? statement.function : statement.name);
    if (!is_input(entry) && !is_state(entry)) return variables_.claim(stem + "_out");
    return variables_.claim(stem.starts_with("input") ? stem : stem + "_in");
  }

  std::string signature() {
    const bool alone = std::ranges::count_if(lines_, is_input) == 1;
    std::vector<std::string> parameters;
    for (Line& input : lines_) {
      if (!is_input(input)) break;
      input.variable = alone ? scratch_[0].name : own_variable(input);
      if (alone) scratch_[0] = {input.variable, true, input.last_use};
      busy_until_ = std::max(busy_until_, input.last_use);
      parameters.push_back("cs::Tensor " + (input.uses > 0 ? input.variable : "/*" + input.variable + "*/"));
    }
    return wrapped(listing_.outputs.size() == 1 ? "constexpr cs::Tensor network(" : "constexpr cs::Tensors network(",
                   parameters, ") {");
  }

  std::string assignment(std::size_t i) {
    constexpr std::size_t long_wait = 24;
    Line& entry = lines_[i];
    forks_ = busy_until_ <= i && entry.uses > 1;
    busy_until_ = std::max(busy_until_, entry.last_use);
    if (entry.statement->results != 1) return bindings(i);
    if (entry.role && roles_[*entry.role].free_from <= i) return assigned(entry, roles_[*entry.role]);
    // The variable that this call is the last to read, or else any that is free.
    auto* free = std::ranges::find(scratch_, i, &Scratch::free_from);
    if (free == scratch_.end())
      free = std::ranges::find_if(scratch_, [&](const Scratch& s) { return s.free_from <= i; });
    if (free == scratch_.end() || entry.last_use > i + long_wait || entry.gathered || is_state(entry))
      return "const auto " + (entry.variable = own_variable(entry)) + " = ";
    return assigned(entry, *free);
  }

  /// For a layer with several results, or none.
  std::string bindings(std::size_t i) {
    const Statement& layer = *lines_[i].statement;
    std::vector<std::string> names;
    for (Line& result : std::span(lines_).subspan(i, static_cast<std::size_t>(layer.results))) {
      result.variable = names.empty() ? own_variable(result)
                                      : variables_.claim(identifier(layer.name) + "_" + result.statement->name);
      names.push_back(result.variable);
      busy_until_ = std::max(busy_until_, result.last_use);
    }
    forks_ = false;
    return names.empty() ? "" : "const auto [" + joined(names) + "] = ";
  }

  static std::string assigned(Line& entry, Scratch& scratch) {
    scratch.free_from = entry.last_use;
    return (std::exchange(scratch.declared, true) ? "" : "auto ") + (entry.variable = scratch.name) + " = ";
  }

  const Listing& listing_;
  std::vector<Line> lines_;
  std::array<Scratch, 3> scratch_{{{"x"}, {"y"}, {"z"}}};
  std::array<Scratch, 4> roles_{{{"q"}, {"k"}, {"v"}, {"mask"}}};
  UniqueNames variables_;
  std::size_t busy_until_ = 0;
  bool forks_ = false;  ///< The last line left a single tensor, which several layers read: a block starts.
};

}  // namespace

std::string network_function(const Listing& listing, const std::vector<std::string>& output_names) {
  return FunctionWriter(listing).write(output_names);
}

}  // namespace constshape::tool
