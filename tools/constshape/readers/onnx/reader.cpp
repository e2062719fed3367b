#include "readers/onnx/reader.hpp"

#include <algorithm>
#include <array>

#include "readers/onnx/operators/operators.hpp"

// NOLINTBEGIN(misc-no-recursion): branches nest only as deep as parsing allows.
namespace constshape::tool {
namespace onnx {
namespace {

/// Null if the operator is not supported.
const Handler* handler_for(std::string_view op) {
  static const Operators handlers = [] {
    Operators all;
    for (const auto family : {activations, arithmetic, constants, indexing, loops, movements, normalisations, products,
                              recurrences, reductions, resizes, scatter, sequences, signals, windows})
      all.merge(family());
    return all;
  }();
  const auto found = handlers.find(op);
  return found == handlers.end() ? nullptr : &found->second;
}

/// The standard's operators on quantised activations, and ONNX Runtime's.
bool is_quantised(std::string_view op) {
  return std::ranges::any_of(std::array{"QLinear", "QGemm", "QAttention", "Integer", "DynamicQuantize"},
                             [&](const char* part) { return op.find(part) != std::string_view::npos; });
}

Body body_of(const Document& document, Subgraph& graph);

/// Also of an operator that is not supported, since it too reads what its graphs read.
void add_branches(const Document& document, const FileNode& node, Operation& operation) {
  std::map<std::string_view, Body, std::greater<>> branches;
  for (const Attribute& attribute : node.attributes)
    if (const auto* graph = std::get_if<std::shared_ptr<Subgraph>>(&attribute.value))
      branches.emplace(attribute.name, body_of(document, **graph));
  const bool has_both =
      node.attributes.size() == 2 && branches.contains("then_branch") && branches.contains("else_branch");
  for (auto& [name, branch] : branches) operation.branches.push_back(std::move(branch));
  if (node.op != "If") return;
  operation.obstacle.reset();
  if (!has_both || node.inputs.size() != 1)
    operation.obstacle = "it needs a condition, a then_branch and an else_branch";
}

Body body_of(const Document& document, Subgraph& graph) {
  Body body{{}, graph.outputs, graph.inputs};
  for (Origin& origin : origins_of(document, graph.nodes)) {
    const auto node = std::make_shared<const FileNode>(std::move(graph.nodes[body.operations.size()]));
    Operation& operation = body.operations.emplace_back(Operation{std::move(origin), node->inputs, node->outputs});
    operation.reads_only_shapes = node->op == "Shape" || node->op == "Size";
    if (const Handler* handler = handler_for(node->op))
      operation.expand = [handler, node, exporter = document.exporter](const ir::Call& general) {
        Call call(general, *node, exporter);
        Results results = (*handler)(call);
        call.check_complete();
        return results;
      };
    else
      operation.obstacle = is_quantised(node->op) ? quantised_activations : "";
    add_branches(document, *node, operation);
  }
  return body;
}

}  // namespace
}  // namespace onnx

ir::Source read_onnx(File file) {
  onnx::Document document = onnx::parse(std::move(file));
  document.source.body = onnx::body_of(document, document.graph);
  return std::move(document.source);
}

}  // namespace constshape::tool
// NOLINTEND(misc-no-recursion)
