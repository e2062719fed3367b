#include <map>
#include <unordered_map>

#include "readers/onnx/file/document.hpp"
#include "readers/onnx/file/proto.hpp"

// NOLINTBEGIN(misc-no-recursion): the depth of branches and of calls is bounded.
namespace constshape::tool::onnx {
namespace {

struct Storage {
  explicit Storage(const std::filesystem::path& path) : files(path) {}

  proto::ModelProto model;
  ExternalFiles files;
};

/// What names mean in a graph or a function.
struct Scope {
  const Scope* outer = nullptr;      ///< Of a branch.
  const FileNode* caller = nullptr;  ///< Of a function.
  std::int64_t opset = 0;
  int depth = 0;
  std::unordered_map<std::string_view, Id> ids{};
};

class Parser {
 public:
  Parser(Storage& storage, Source& source) : storage_(storage), source_(source) {
    for (const proto::FunctionProto& function : storage.model.functions()) functions_[key_of(function)] = &function;
  }

  Subgraph body_of(const proto::GraphProto& graph, Scope scope) {
    if (graph.sparse_initializer_size() > 0) throw Refusal("sparse initializers are not supported");
    for (const proto::TensorProto& tensor : graph.initializer()) {
      const Id id = define(tensor.name(), scope);
      if (id == absent) continue;
      const Array values = decode(tensor, storage_.files);
      source_.slots[id] = {tensor.name(), values.type, values.extents, values};
    }
    const bool main = scope.depth == 0;
    Subgraph body;
    for (const proto::ValueInfoProto& input : graph.input()) {
      // Before IR version 4, the initializers were listed as inputs too.
      if (const auto known = scope.ids.find(input.name());
          known != scope.ids.end() && source_.slots[known->second].constant)
        continue;
      const Id id = define(input.name(), scope);
      if (id == absent) damaged("an input has no name");
      declare(input, source_.slots[id]);
      (main ? source_.inputs : body.inputs).push_back(id);
    }
    for (const proto::NodeProto& node : graph.node())
      for (const std::string& name : node.output()) define(name, scope);
    for (const proto::NodeProto& node : graph.node()) add(node, scope, body);
    for (const proto::ValueInfoProto& output : graph.output()) {
      body.outputs.push_back(find(output.name(), scope));
      if (body.outputs.back() == absent) damaged("an output has no name");
      if (main) declare(output, source_.slots[body.outputs.back()]);
    }
    for (const proto::ValueInfoProto& info : graph.value_info())
      if (const auto known = scope.ids.find(info.name()); known != scope.ids.end())
        declare(info, source_.slots[known->second]);
    return body;
  }

 private:
  /// Functions that call functions can make a graph of any size.
  void spend(std::size_t bytes) {
    if (bytes > bytes_left_) damaged("its graph is absurdly large");
    bytes_left_ -= bytes;
  }

  Id define(const std::string& name, Scope& scope) {
    if (name.empty()) return absent;
    spend(sizeof(Slot) + name.size());
    if (!scope.ids.emplace(name, source_.slots.size()).second) damaged(quote(name) + " is defined twice");
    source_.slots.push_back({name});
    return source_.slots.size() - 1;
  }

  Id find(const std::string& name, const Scope& scope) {
    spend(sizeof(Slot) + name.size());
    if (name.empty()) return absent;
    for (const Scope* within = &scope; within != nullptr; within = within->outer)
      if (const auto found = within->ids.find(name); found != within->ids.end()) return found->second;
    damaged(quote(name) + " is read, and nothing defines it");
  }

  void add(const proto::NodeProto& from, const Scope& scope, Subgraph& body) {
    FileNode node{from.name(), (is_standard(from.domain()) ? "" : from.domain() + ".") + from.op_type(), scope.opset};
    if (std::max(from.input_size(), from.output_size()) > max_layers)
      damaged("a node has an absurd number of inputs or outputs");
    spend(static_cast<std::size_t>(from.attribute_size()) * sizeof(Attribute));
    node.modules = modules_of(from);
    if (scope.caller != nullptr && !node.name.starts_with('/')) node.name = scope.caller->name;
    if (scope.caller != nullptr && node.modules.empty()) node.modules = scope.caller->modules;
    spend(sizeof(FileNode) + node.name.size() + node.op.size() + node.modules.size());
    for (const std::string& name : from.input()) node.inputs.push_back(find(name, scope));
    for (const std::string& name : from.output()) node.outputs.push_back(find(name, scope));
    for (const proto::AttributeProto& attribute : from.attribute()) add(attribute, scope, node);
    const auto function = functions_.find(key_of(from));
    if (function != functions_.end())
      inline_call(*function->second, node, scope, body);
    else if (scope.opset == 0 && is_standard(from.domain()))
      damaged("it names no opset");
    else
      body.nodes.push_back(std::move(node));
  }

  void add(const proto::AttributeProto& from, const Scope& scope, FileNode& node) {
    Attribute attribute{from.name()};
    if (from.ref_attr_name().empty()) {
      read(from, scope, attribute);
    } else {
      if (scope.caller == nullptr) damaged("an attribute refers to a function's, outside any function");
      spend(scope.caller->attributes.size());
      const auto given = std::ranges::find(scope.caller->attributes, from.ref_attr_name(), &Attribute::name);
      if (given == scope.caller->attributes.end()) return;
      if (std::holds_alternative<std::shared_ptr<Subgraph>>(given->value))
        throw Refusal("a function that takes a graph is not supported");
      attribute.value = given->value;
    }
    spend(attribute.name.size());
    std::visit(
        [&](const auto& value) {
          if constexpr (requires { value.data(); }) spend(value.size() * sizeof *value.data());
        },
        attribute.value);
    node.attributes.push_back(std::move(attribute));
  }

  void read(const proto::AttributeProto& from, const Scope& scope, Attribute& to) {
    switch (from.type()) {
      case proto::AttributeProto::INT: to.value = std::int64_t{from.i()}; break;
      case proto::AttributeProto::INTS: to.value = Extents(from.ints().begin(), from.ints().end()); break;
      case proto::AttributeProto::FLOAT: to.value = from.f(); break;
      case proto::AttributeProto::FLOATS:
        to.value = std::vector<float>(from.floats().begin(), from.floats().end());
        break;
      case proto::AttributeProto::STRING: to.value = from.s(); break;
      case proto::AttributeProto::STRINGS:
        spend(from.ByteSizeLong() + static_cast<std::size_t>(from.strings_size()) * sizeof(std::string));
        to.value = std::make_shared<const std::vector<std::string>>(from.strings().begin(), from.strings().end());
        break;
      case proto::AttributeProto::TENSOR: to.value = decode(from.t(), storage_.files); break;
      case proto::AttributeProto::GRAPH:
        to.value = std::make_shared<Subgraph>(body_of(from.g(), {&scope, scope.caller, scope.opset, scope.depth + 1}));
        break;
      default: break;
    }
  }

  void inline_call(const proto::FunctionProto& function, FileNode& call, const Scope& outside, Subgraph& body) {
    constexpr int deepest = 48;
    if (outside.depth >= deepest) damaged("the function " + quote(function.name()) + " is in a cycle of calls");
    if (std::ssize(call.inputs) > function.input_size() || std::ssize(call.outputs) > function.output_size())
      damaged("a call of " + quote(function.name()) + " has too many inputs or outputs");
    Scope scope{nullptr, &call, opset_in(function.opset_import(), outside.opset), outside.depth + 1};
    // They come after the caller's own, which are therefore found first.
    for (const proto::AttributeProto& value : function.attribute_proto()) {
      spend(sizeof value + value.ByteSizeLong());
      if (value.has_g()) damaged("a default of " + quote(function.name()) + " cannot be read");
      add(value, outside, call);
    }
    spend(sizeof(Slot) * static_cast<std::size_t>(function.input_size()));
    call.inputs.resize(static_cast<std::size_t>(function.input_size()), absent);
    for (int i = 0; const Id id : call.inputs) scope.ids[function.input(i++)] = id;
    for (const proto::NodeProto& node : function.node())
      for (const std::string& name : node.output()) define(name, scope);
    for (const proto::NodeProto& node : function.node()) add(node, scope, body);
    for (int i = 0; const Id id : call.outputs) {
      spend(sizeof(FileNode) + call.name.size());
      body.nodes.push_back({call.name, "Identity", newest_opset, {find(function.output(i++), scope)}, {id}});
    }
  }

  Storage& storage_;
  Source& source_;
  std::map<std::string, const proto::FunctionProto*> functions_;
  std::size_t bytes_left_ = std::size_t{192} << 20U;
};

}  // namespace

Document parse(File file) {
  const auto storage = std::make_shared<Storage>(file.path);
  parse_bounded(file.bytes, storage->model);
  const std::size_t size = file.bytes.size();
  std::string().swap(file.bytes);
  const proto::ModelProto& model = storage->model;
  if (model.graph().output_size() == 0)
    throw Refusal("it has no graph with an output, so it is damaged or not an ONNX model");

  Document document;
  Source& source = document.source;
  source.storage = storage;
  if (model.producer_name() == "pytorch") document.exporter = Exporter::pytorch;
  source.dialect.tensorflow = model.producer_name() == "tf2onnx" || model.producer_name() == "keras2onnx";
  if (source.dialect.tensorflow) document.exporter = Exporter::tensorflow;
  document.graph = Parser(*storage, source).body_of(model.graph(), {.opset = opset_in(model.opset_import(), 0)});
  source.file_bytes = size + storage->files.size();
  source.external_files = storage->files.paths();
  return document;
}

}  // namespace constshape::tool::onnx
// NOLINTEND(misc-no-recursion)
