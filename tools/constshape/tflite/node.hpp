#pragma once

// An operator, as the function that translates it sees it. Each is translated as it stands. One that ends a pattern
// looks back and builds the pattern's layer instead, and the builder drops what is then unused.

#include <functional>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "core/builder.hpp"
#include "tflite/constant.hpp"
#include "tflite/names.hpp"
#include "tflite/subgraph.hpp"

namespace constshape::tool::tflite {

/// What a tensor of the file has become.
struct Operand {
  std::variant<Value, Constant> held;
  /// The same elements, before the reshapes that made this.
  std::optional<Value> unshaped{};
  /// Builds its convolution or dense layer again, with more bias.
  std::function<Value(const Stored&)> with_bias{};

  Operand(Value value) : held(value) {}
  Operand(Constant constant) : held(std::move(constant)) {}

  const Constant* constant() const { return std::get_if<Constant>(&held); }
};

/// One pass over a graph.
struct Translation {
  const Subgraph& graph;
  const std::vector<OperatorNames>& names;
  Builder& builder;
  Constants constants;
  std::vector<std::optional<Operand>> operands;  ///< For each tensor.
  std::vector<bool> translated;                  ///< For each operator.
};

/// Every member refuses what it cannot give: an input that is missing, or is not of the kind that is asked for.
class Node {
 public:
  Node(Translation& translation, std::size_t index) : translation_(&translation), index_(index) {}

  Builder& builder() const { return translation_->builder; }
  Constants& constants() const { return translation_->constants; }
  const Operator& op() const { return translation_->graph.operators[index_]; }
  Code code() const { return op().code; }
  const OperatorNames& names() const { return translation_->names[index_]; }
  std::string_view name() const { return names().layer; }

  /// Its inputs and its outputs.
  std::vector<const FileTensor*> tensors() const;
  bool is_int8() const { return op().is_quantised; }
  /// As opposed to plain integers.
  bool works_on_reals(Value x) const { return is_int8() || builder().element(x) == Element::float32; }

  /// With their defaults if the file has none.
  template <class Options>
  const Options& options() const {
    const Options* given = op().table->template options_as<Options>();
    return given ? *given : *static_cast<const Options*>(empty_table());
  }

  // Inputs, by position.
  bool has(std::size_t input) const { return input < op().inputs.size() && op().inputs[input] != none; }
  const FileTensor& tensor(std::size_t input) const { return translation_->graph.tensors[tensor_index(input)]; }
  std::size_t tensor_index(std::size_t input) const;
  const Operand& operand(std::size_t input) const;
  bool is_constant(std::size_t input) const { return operand(input).constant() != nullptr; }
  Extents extents(std::size_t input) const { return extents(operand(input)); }
  Value value(std::size_t input) const { return value(operand(input)); }
  /// The same, for a layer that works on real numbers: floats, or what the elements of an int8 operator stand for.
  Value reals(std::size_t input) const;
  Stored weights(std::size_t input) const;
  Extents integers(std::size_t input) const;
  std::int64_t integer(std::size_t input) const;
  /// Its one value, if it is a constant with no more axes than the other inputs.
  std::optional<float> number(std::size_t input) const;

  const FileTensor& output_tensor() const { return translation_->graph.tensors[op().outputs.at(0)]; }
  /// Once it has been translated.
  const Operand& result() const;

  // Looking back.
  std::optional<Node> producer(std::size_t input) const;
  /// Only if it is of this type, and has no fused activation.
  std::optional<Node> producer(std::size_t input, Code code) const;
  /// The producer, behind any reshapes. With `only_reader`, not if anything else reads a tensor on the way.
  std::optional<Node> origin(std::size_t input, bool only_reader = false) const;

  Extents extents(const Operand& x) const;
  Value value(const Operand& x) const;

 private:
  static const void* empty_table();
  const Constant& constant(std::size_t input) const;

  Translation* translation_;
  std::size_t index_;
};

/// Takes a negative axis to count from the end.
std::size_t position_in(std::size_t rank, std::int64_t axis);

}  // namespace constshape::tool::tflite
