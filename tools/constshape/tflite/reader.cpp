#include "tflite/reader.hpp"

#include <algorithm>
#include <exception>

#include "tflite/int8.hpp"
#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

const Translator* find_in(Translators family, Code code) {
  const auto found = std::ranges::find(family, code, &Translator::code);
  return found == family.end() ? nullptr : &*found;
}

class Walk {
 public:
  Walk(const Subgraph& graph, const std::vector<OperatorNames>& names, Builder& builder)
      : state_{graph,
               names,
               builder,
               Constants(graph.file_size),
               std::vector<std::optional<Operand>>(graph.tensors.size()),
               std::vector<bool>(graph.operators.size())} {}

  void run() {
    const Subgraph& graph = state_.graph;
    // Nearly every other operator of such a model would be listed for the same reason.
    for (std::size_t i = 0; i < graph.operators.size(); ++i)
      if (const Node node(state_, i); const std::optional<std::string> why = foreign_scheme(node)) {
        list_as_unsupported(node, i, *why);
        return;
      }
    for (std::size_t i = 0; i < graph.tensors.size(); ++i)
      if (graph.tensors[i].is_constant) state_.operands[i] = Constant{graph.tensors[i].extents, &graph.tensors[i]};
    attempt([&] {
      for (const std::size_t index : graph.inputs) state_.operands[index] = add_input(graph.tensors[index]);
    });
    for (std::size_t i = 0; i < graph.operators.size(); ++i) visit(i);
    if (stopped_by_) std::rethrow_exception(stopped_by_);
    if (complete_)
      for (const std::size_t index : graph.outputs) add_output(index);
  }

 private:
  /// After a fault the walk goes on, but only to list the operators that are not supported.
  void attempt(const auto& step) {
    try {
      step();
    } catch (...) {
      stopped_by_ = std::current_exception();
    }
  }

  static std::string_view saved_as(const FileTensor& tensor) { return tensor.type() == Type::INT64 ? "I64" : ""; }

  static Element element_of_port(const FileTensor& tensor) {
    const std::optional<Element> element = element_for(tensor);
    if (!element)
      throw Refusal(quote(port_name(tensor)) + " has the type " + type_name(tensor.type()) +
                    ", which is not supported as an input or output.");
    return *element;
  }

  Value add_input(const FileTensor& tensor) const {
    const Value x = state_.builder.input(port_name(tensor), tensor.declared, element_of_port(tensor), saved_as(tensor));
    if (const Extents extents = state_.builder.extents(x); count_of(extents) > max_elements)
      throw Refusal("an input of " + describe(extents) + " is larger than TFLite allows.");
    if (tensor.is_quantised()) state_.builder.set_quantization(x, quantization_of(tensor));
    // Only a transposition could show that the channels are not last.
    const auto& operators = state_.graph.operators;
    if (tensor.extents.size() == 4 && std::ranges::count(operators, Code::TRANSPOSE, &Operator::code) == 0)
      state_.builder.expect_image(x);
    return x;
  }

  void add_output(std::size_t index) {
    const FileTensor& tensor = state_.graph.tensors[index];
    const std::optional<Operand>& x = state_.operands[index];
    const Element element = element_of_port(tensor);
    if (!x || (x->constant() && element != Element::float32))
      throw Refusal("the output " + quote(port_name(tensor)) + " does not depend on the inputs.");
    Builder& builder = state_.builder;
    const Value value = x->constant() ? builder.constant(port_name(tensor), state_.constants.store(*x->constant()))
                                      : std::get<Value>(x->held);
    builder.output(port_name(tensor), value, saved_as(tensor));
  }

  void visit(std::size_t index) {
    const Node node(state_, index);
    const Translator* translator =
        node.is_int8() ? find_in(int8_translators(), node.code()) : find_translator(node.code());
    if (!translator && (node.is_int8() || !can_fold(node.code()))) {
      refuse(node, index, find_translator(node.code()) ? "it is supported in float, but not in int8" : "");
      return;
    }
    const auto known = [&](std::size_t input) {
      return input == none || state_.operands[input] || (complete_ && state_.graph.tensors[input].producer == none);
    };
    if (stopped_by_) return;
    if (!std::ranges::all_of(node.op().inputs, known)) {
      stand_in(node);
      return;
    }
    attempt([&] {
      try {
        translate(node, translator);
        state_.translated[index] = true;
      } catch (const Refusal& refusal) {
        refuse(node, index, refusal.what());
      }
    });
  }

  void translate(const Node& node, const Translator* translator) {
    const std::vector<std::size_t>& outputs = node.op().outputs;
    if (outputs.empty()) throw Refusal("it has no output");
    const std::optional<Constant> folded = fold(node);
    if (!folded && !translator) throw Refusal("it is supported only on constants and shapes");
    const Results results = folded ? Results(*folded) : translator->translate(node);
    if (results.operands.size() != outputs.size()) throw Refusal("it has the wrong number of outputs");
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Operand& result = results.operands[i];
      const FileTensor& tensor = state_.graph.tensors[outputs[i]];
      if (count_of(node.extents(result)) > max_elements)
        throw Refusal("its output of " + describe(node.extents(result)) + " is larger than TFLite allows");
      // A comparison's result is held as floats.
      if (result.constant() == nullptr && tensor.type() != Type::BOOL &&
          element_for(tensor) != node.builder().element(node.value(result)))
        throw Refusal("its output has the type " + type_name(tensor.type()));
      state_.operands[outputs[i]] = folded ? result : activated(node, result);
    }
  }

  void list_as_unsupported(const Node& node, std::size_t index, const std::string& why) const {
    const std::string_view tensor = node.op().outputs.empty() ? std::string_view() : node.output_tensor().name;
    const std::string_view first = tensor.substr(0, tensor.find(';'));
    state_.builder.unsupported(first.empty() ? "operator " + std::to_string(index) : std::string(first),
                               type_name(node.op()), why);
  }

  void refuse(const Node& node, std::size_t index, const std::string& why) {
    list_as_unsupported(node, index, why);
    complete_ = false;
    if (!stopped_by_) stand_in(node);
  }

  /// Gives the outputs the shapes that the file records, so that the options of later operators are looked at too.
  void stand_in(const Node& node) {
    for (const std::size_t index : node.op().outputs) {
      const FileTensor& tensor = state_.graph.tensors[index];
      const std::int64_t count = count_of(tensor.extents);
      const bool is_int8 = tensor.type() == Type::INT8 && tensor.is_quantised();
      const Stored values{.extents = tensor.extents, .quantization = std::vector<Quantization>(is_int8 ? 1 : 0)};
      if (element_for(tensor) == values.element() && has_fixed_size(tensor) && count > 0 && count <= max_elements &&
          std::ssize(tensor.extents) <= max_rank)
        attempt([&] { state_.operands[index] = state_.builder.constant("stand_in", values); });
    }
  }

  Translation state_;
  std::exception_ptr stopped_by_;
  bool complete_ = true;
};

class TfliteModel final : public Model {
 public:
  explicit TfliteModel(File file)
      : bytes_(std::move(file.bytes)), graph_(load_subgraph(bytes_)), names_(name_operators(graph_)) {}

  Channels channels() const override { return Channels::last; }

  void build(Builder& builder) const override {
    if (graph_.signatures > 1)
      builder.warn("Of the model's " + std::to_string(graph_.signatures) + " signatures, only the first is read.");
    Walk(graph_, names_, builder).run();
  }

 private:
  std::string bytes_;
  Subgraph graph_;
  std::vector<OperatorNames> names_;
};

}  // namespace

const Translator* find_translator(Code code) {
  for (const Translators family :
       {activation_translators(), arithmetic_translators(), block_translators(), conversion_translators(),
        convolution_translators(), dense_translators(), pool_translators(), reduction_translators(),
        reshape_translators(), resize_translators(), slice_translators(), transposed_translators()})
    if (const Translator* found = find_in(family, code)) return found;
  return nullptr;
}

}  // namespace constshape::tool::tflite

std::unique_ptr<constshape::tool::Model> constshape::tool::read_tflite(File file) {
  return std::make_unique<tflite::TfliteModel>(std::move(file));
}
