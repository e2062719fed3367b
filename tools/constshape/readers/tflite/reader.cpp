#include "readers/tflite/reader.hpp"

#include <algorithm>
#include <deque>
#include <iterator>

#include "readers/tflite/decode.hpp"
#include "readers/tflite/int8.hpp"
#include "readers/tflite/loops.hpp"
#include "readers/tflite/operators/operators.hpp"
#include "readers/tflite/variables.hpp"

// NOLINTBEGIN(misc-no-recursion): the depth of branches is bounded.
namespace constshape::tool {
namespace tflite {
namespace {

/// Null if the operator is not supported.
const Translator* translator_for(Code code) {
  static const Translators translators = [] {
    Translators all;
    for (const auto family : {activations, arithmetic, movements, recurrences, slices, spectra, windows})
      all.merge(family());
    return all;
  }();
  const auto found = translators.find(code);
  return found == translators.end() ? nullptr : &found->second;
}

Type type_in_graph(const FileTensor& tensor) {
  if (!tensor.is_quantised() || (tensor.varies && tensor.type() != FileType::INT8)) return element_type(tensor);
  return tensor.varies ? Type::quantized : Type::float32;
}

Tensor activated(const Call& call, Tensor y) {
  switch (call.op.fused) {
    case Fused::RELU: return unary(F::relu, y, call.names.activation);
    case Fused::RELU6: return unary(F::relu6, y, call.names.activation);
    case Fused::RELU_N1_TO_1: return unary({F::clip, -1, 1}, y, call.names.activation);
    default: return y;
  }
}

Tensors translate(Call& call, const Translator& translator) {
  if (has_complex_tensor(call.file, call.op)) return {translate_complex(call, translator)};
  if (call.op.is_quantised && translator.int8 == Int8::keeps_scale) check_scale_is_kept(call);
  Tensors results = translator.expand(call);
  if (results.size() != call.op.outputs.size()) throw Refusal("it has the wrong number of outputs");
  for (std::size_t i = 0; Tensor & y : results) {
    const FileTensor& tensor = call.file.tensors[call.op.outputs[i++]];
    const std::int64_t most =
        y->is_constant() ? (1 << 24) + 64 * static_cast<std::int64_t>(call.file.file_size) : max_elements;
    if (y->size() > most)
      throw Refusal("its output of " + text_of(y->extents) +
                    (y->is_constant() ? " is too large for a file of this size" : " is larger than TFLite allows"));
    const Type type = type_in_graph(tensor);
    if (y->is_constant() && tensor.is_quantised() && translator.int8 != Int8::keeps_scale &&
        call.op.code != Code::QUANTIZE && call.op.code != Code::DENSIFY)
      throw Refusal("it works out a quantised constant");
    if (y->type != type && !(is_integer(y->type) && is_integer(type)))  // An index or a shape may be of any integer.
      throw Refusal("its output has the type " + type_name(tensor.type()));
    y = activated(call, cast(y, type));
  }
  return results;
}

std::optional<std::string> obstacle_to(const Subgraph& graph, const Operator& op, const Translator* translator) {
  if (!translator) return "";
  if (std::optional<std::string> why = foreign_scheme(graph, op)) return why;
  if (op.is_quantised && translator->int8 == Int8::unsupported) return "it is supported in float, but not in int8";
  // TFLite's float kernels pass over the others, and its quantised ones do not.
  if (op.fused < Fused::NONE || op.fused > Fused::RELU6) return "its fused activation is not one of the ReLUs";
  return std::nullopt;
}

struct Storage {
  std::string bytes;
  std::deque<Subgraph> graphs{};
};

class Reader {
 public:
  explicit Reader(File file)
      : storage_(std::make_shared<Storage>(Storage{std::move(file.bytes)})), model_(verified_model(storage_->bytes)) {}

  Source read() {
    source_.dialect = {Channels::last, true};
    source_.storage = storage_;
    source_.file_bytes = storage_->bytes.size();
    source_.body = body_of(0, {}, 0);
    std::ranges::move(initialisers_, std::back_inserter(source_.body.operations));
    variables_.finish(source_.body);
    if (const std::size_t count = storage_->graphs[0].signatures; count > 1)
      source_.warnings.push_back("Of the model's " + std::to_string(count) + " signatures, only the first is read.");
    return std::move(source_);
  }

 private:
  Id add_slot(const FileTensor& tensor, bool has_images) {
    // Assemblers leave the shapes of results out, so no shape does not mean a scalar.
    Slot& slot = source_.slots.emplace_back(Slot{port_name(tensor), type_in_graph(tensor)});
    if (!tensor.declared.empty()) slot.extents = tensor.declared;
    slot.is_image = has_images && tensor.extents.size() == 4;
    try {
      if (tensor.table->is_variable()) throw Refusal("it keeps a state in " + quote(tensor.name));
      if (tensor.is_constant) slot.constant = decode(tensor);
      if (slot.type == Type::quantized) slot.quantization = quantization_of(tensor);
    } catch (const Refusal& refusal) {
      slot.flaw = refusal.what();
    }
    return source_.slots.size() - 1;
  }

  /// The inputs of an IF's branch are its caller's `arguments`. With none, a graph has inputs of its own.
  Body body_of(std::int32_t index, const std::optional<std::vector<Id>>& arguments, int depth,
               bool initialises = false) {
    const Subgraph& graph = storage_->graphs.emplace_back(
        load_subgraph(model_, static_cast<std::uint32_t>(index), storage_->bytes, initialises));
    parts_ += graph.tensors.size() + graph.operators.size() + 1;
    if (depth > 8 || parts_ > source_.file_bytes || (arguments && arguments->size() != graph.inputs.size()))
      throw Refusal(
          "it is a damaged TFLite file: its branches do not fit their operators, or call each other endlessly.");
    // Only a transposition could show that the channels are not last.
    const bool has_images = std::ranges::count(graph.operators, Code::TRANSPOSE, &Operator::code) == 0;
    std::vector<Id> ids;
    ids.reserve(graph.tensors.size());
    for (const FileTensor& tensor : graph.tensors) ids.push_back(add_slot(tensor, has_images));
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      Id& id = ids[graph.inputs[i]];
      source_.slots[id].extents = graph.tensors[graph.inputs[i]].declared;
      if (arguments) id = (*arguments)[i];
      if (depth == 0) source_.inputs.push_back(id);
    }
    const auto slots_of = [&](const std::vector<std::size_t>& tensors) {
      std::vector<Id> slots(tensors.size());
      std::ranges::transform(tensors, slots.begin(), [&](std::size_t i) { return i == none ? absent : ids[i]; });
      return slots;
    };
    Body body{{}, slots_of(graph.outputs)};
    if (depth > 0 && !arguments) body.inputs = slots_of(graph.inputs);
    for (const OperatorNames& names : name_operators(graph)) {
      const Operator& op = graph.operators[body.operations.size()];
      const std::string_view output = op.outputs.empty() ? "" : graph.tensors[op.outputs[0]].name;
      const std::string title = output.empty() ? "operator " + std::to_string(body.operations.size())
                                               : std::string(output.substr(0, output.find(';')));
      Operation operation{
          {title, type_name(op), names.layer, names.weights}, slots_of(op.inputs), slots_of(op.outputs)};
      if (op.code == Code::CALL_ONCE)
        initialise(graph, op);
      else if (Variables::concern(op.code))
        variables_.complete(operation, graph, op);
      else
        complete(operation, graph, op, names, depth);
      body.operations.push_back(std::move(operation));
    }
    return body;
  }

  void complete(Operation& operation, const Subgraph& graph, const Operator& op, const OperatorNames& names,
                int depth) {
    if (const auto* branches = op.table->options_as<schema::IfOptions>();
        branches && op.code == Code::IF && !op.inputs.empty()) {
      const std::vector<Id> arguments(operation.inputs.begin() + 1, operation.inputs.end());
      operation.inputs.resize(1);
      for (const std::int32_t index : {branches->then_subgraph(), branches->else_subgraph()})
        operation.branches.push_back(body_of(index, arguments, depth + 1));
      return;
    }
    if (const auto* loop = op.table->options_as<schema::WhileOptions>(); loop && op.code == Code::WHILE) {
      const auto add_branch = [&](std::int32_t index) -> const Subgraph& {
        const std::size_t place = storage_->graphs.size();
        operation.branches.push_back(body_of(index, std::nullopt, depth + 1));
        return storage_->graphs[place];
      };
      const Subgraph& condition = add_branch(loop->cond_subgraph());
      complete_while(operation, condition, add_branch(loop->body_subgraph()));
      return;
    }
    const Translator* translator = translator_for(op.code);
    operation.obstacle = obstacle_to(graph, op, translator);
    operation.reads_only_shapes = op.code == Code::SHAPE || op.code == Code::RANK;
    operation.expand = [&graph, &op, names, translator](const ir::Call& general) {
      Call call(general, graph, op, names);
      return translate(call, *translator);
    };
  }

  /// What a CALL_ONCE works out depends on no input, so it can join the main graph, and is folded there.
  void initialise(const Subgraph& graph, const Operator& op) {
    const auto* options = op.table->options_as<schema::CallOnceOptions>();
    if (!graph.is_main || options == nullptr || options->subgraph() == 0 || !op.outputs.empty())
      throw Refusal("it is a damaged TFLite file: a CALL_ONCE is out of place, or names no graph of its own.");
    variables_.begin_initialising();
    std::ranges::move(body_of(options->subgraph(), std::vector<Id>(), 1, true).operations,
                      std::back_inserter(initialisers_));
    variables_.end_initialising();
  }

  std::shared_ptr<Storage> storage_;
  const schema::Model& model_;
  Source source_;
  Variables variables_{source_};
  std::vector<Operation> initialisers_;
  std::size_t parts_ = 0;
};

}  // namespace
}  // namespace tflite

ir::Source read_tflite(File file) { return tflite::Reader(std::move(file)).read(); }

}  // namespace constshape::tool
// NOLINTEND(misc-no-recursion)
