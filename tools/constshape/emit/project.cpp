#include <constshape/io/cpp_names.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "core/refusal.hpp"
#include "core/spelling.hpp"
#include "emit/emit.hpp"
#include "emit/function.hpp"
#include "emit/templates.hpp"
#include "emit/wrapping.hpp"

namespace constshape::tool {
namespace {

/// What the generated files, their headers and CMake already use at the top level.
constexpr std::string_view reserved_names =
    " std boost constshape cs main errno linux unix i386 tm uint ulong ushort timespec timeval timex lconv"
    " FILE EOF NULL NAN INFINITY Net all clean help install package test ";

constexpr const char* state_note =
    "// It has state, so an engine's runs are consecutive steps. Call the engine's reset() to start a new stream.\n";

std::string filled(std::string_view text, const std::vector<std::pair<std::string, std::string>>& values) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const auto value =
        std::ranges::find_if(values, [&](const auto& entry) { return text.substr(at).starts_with(entry.first); });
    result += value == values.end() ? text.substr(at, 1) : value->second;
    at += value == values.end() ? 1 : value->first.size();
  }
  return result;
}

/// Keeps a line that starts with @LOADS@ or @EMBEDS@ only for a project that does so.
std::string variant_for(const Project& project, std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    if (!line.starts_with(project.embeds ? "@LOADS@" : "@EMBEDS@")) result += line;
    text.remove_prefix(line.size());
  }
  return filled(result, {{"@LOADS@", ""}, {"@EMBEDS@", ""}});
}

std::string type_of(const detail::Node& node) { return spell_type(node.shape, node.element); }

std::string port_table(const std::string& name, const std::vector<Terminal>& terminals) {
  std::vector<std::string> entries;
  entries.reserve(terminals.size());
  for (const Terminal& terminal : terminals)
    entries.push_back("{" + string_literal(detail::printable(terminal.name, detail::shown_name_bytes)) + ", \"" +
                      terminal.saved_as + "\"" + (terminal.limit == 0 ? "" : ", " + std::to_string(terminal.limit)) +
                      "}");
  return wrapped("  constexpr cs::cpu::NpyPort " + name + "[] = {", entries, "};");
}

/// Whether the network keeps the model's names for its inputs and outputs. One of each needs none.
bool names_ports(const Translation& translation) {
  std::set<std::string> names;
  for (const auto* ports : {&translation.inputs, &translation.outputs})
    for (const auto& port : *ports)
      if (port.name.empty() || port.name.size() > Name::max_size || port.name.find('\0') != std::string::npos ||
          !names.insert(port.name).second)
        return false;
  return names.size() > 2;
}

}  // namespace

void check_project_name(const std::string& name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto continues = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; };
  if (name.empty() || name.size() > 64 || !is_letter(name[0]) || !std::ranges::all_of(name, continues))
    throw Refusal("--name " + quote(name) +
                  " cannot name a namespace. Give a letter, then up to 63 letters, digits and _");
  // The C library's functions, such as `time` and `index`, are declared outside any namespace.
  if (detail::is_keyword(name) || reserved_names.find(" " + name + " ") != std::string_view::npos ||
      name.ends_with("_t") || name.find("__") != std::string::npos || dlsym(RTLD_DEFAULT, name.c_str()) != nullptr)
    throw Refusal("--name " + quote(name) + " is taken by C++, its libraries or CMake. Choose another, such as " +
                  "my_model");
}

std::string network_header(const Translation& translation, const Project& project) {
  const detail::GraphView graph = translation.graph->view();
  std::vector<std::string> arguments{"network"};
  const bool named = names_ports(translation);
  for (int id = 0; id < graph.totals.inputs; ++id) {
    const std::string name = string_literal(translation.inputs[static_cast<std::size_t>(id)].name);
    arguments.push_back(named ? "cs::NamedInput<" + name + ", " + type_of(graph[id]) + ">" : type_of(graph[id]));
  }
  std::vector<std::string> output_names;
  std::string assertions;
  for (int i = 0; i < graph.totals.outputs.count; ++i) {
    const bool alone = graph.totals.outputs.count == 1;
    const std::string& name = translation.outputs[static_cast<std::size_t>(i)].name;
    if (named) output_names.push_back(name);
    if (!alone) assertions += "// " + string_literal(name) + "\n";
    assertions += wrapped(
        "static_assert(cs::expect_shape<",
        {alone ? "Net::Output" : "Net::OutputAt<" + std::to_string(i) + ">", type_of(graph[graph.output(i)])}, ">);");
  }
  return filled(variant_for(project, templates::network_hpp),
                {{"@NAME@", project.name},
                 {"@ORIGIN@", string_literal(project.origin)},
                 {"@STATE@\n", graph.totals.state > 0 ? state_note : ""},
                 {"@FUNCTION@\n", network_function(translation.listing, output_names)},
                 {"@NETWORK@\n", wrapped("using Net = cs::Network<", arguments, ">;")},
                 {"@ASSERTIONS@\n", assertions}});
}

std::string main_source(const Translation& translation, const Project& project) {
  return filled(variant_for(project, templates::main_cpp),
                {{"@NAME@", project.name},
                 {"@PORTS@\n", port_table("inputs", translation.inputs) + port_table("outputs", translation.outputs)}});
}

std::string cmake_lists(const Project& project) { return filled(templates::cmake_lists, {{"@NAME@", project.name}}); }

}  // namespace constshape::tool
