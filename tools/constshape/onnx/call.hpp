#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "onnx/file/document.hpp"
#include "onnx/values/algebra.hpp"

namespace constshape::tool::onnx {

/// One pass over a model's nodes.
struct Session {
  const Document& document;
  Builder& builder;
  Folder folder{document.file_bytes};
  std::map<Id, Operand> tensors{};
  std::map<Id, std::vector<Operand>> sequences{};
  std::set<std::string> warnings{};

  /// Null if its node could not be imported.
  const Operand* find(Id id) const;
};

/// Thrown on reading the result of a node that could not be imported, and has been reported. So an operator checks its
/// attributes before it reads its inputs.
struct FollowsUnsupported {};

/// A node, while it is turned into layers. It notes what is read of it, so that nothing is ignored unawares.
class Call {
 public:
  Call(Session& pass, const Node& of);

  bool is(std::string_view op) const { return node.op == op; }
  /// The name for a layer with weights, which must have one.
  const std::string& weights_name() const { return layer.name().empty() ? label_ : layer.name(); }

  /// For a layer that can have no fault, and so needs no name but one that the model's author gave it.
  const Algebra& faultless() const { return node.named_for_op ? step : layer; }

  std::size_t input_count() const { return node.inputs.size(); }
  bool has(std::size_t index) const { return index < input_count() && node.inputs[index] != absent; }
  const Operand& input(std::size_t index);
  /// At least one.
  std::vector<Operand> inputs();
  std::optional<Operand> optional_input(std::size_t index);
  const std::vector<Operand>& sequence(std::size_t index);
  /// These refuse an input that is not a constant, and call it `what`.
  const Operand& known(std::size_t index, std::string_view what);
  double number(std::size_t index, std::string_view what);
  Extents integers(std::size_t index, std::string_view what);
  /// The node that makes an input, if it is an `op`.
  std::optional<Call> producer(std::size_t index, std::string_view op) const;
  /// The same, if this is its only reader.
  std::optional<Call> own_producer(std::size_t index, std::string_view op) const;

  /// T is one of the types in `Attribute::value`.
  template <class T>
  std::optional<T> attribute(std::string_view name) {
    const Attribute* found = take(name);
    if (found == nullptr) return std::nullopt;
    if (const T* value = std::get_if<T>(&found->value)) return *value;
    throw Refusal("its attribute " + quote(name) + " has the wrong type");
  }
  template <class T>
  T required(std::string_view name) {
    if (std::optional<T> value = attribute<T>(name)) return *value;
    throw Refusal("it lacks the attribute " + quote(name));
  }
  std::int64_t integer(std::string_view name, std::int64_t otherwise);
  bool flag(std::string_view name, bool otherwise = false);
  float real(std::string_view name, float otherwise);
  /// The position of a text among those that are supported, of which the first is the default.
  std::size_t choice(std::string_view name, std::initializer_list<std::string_view> supported);
  /// What older opsets give as an attribute, and newer ones as an input.
  std::optional<Extents> list(std::string_view name, std::size_t index);
  /// For attributes and inputs that do not change the result of inference.
  void ignore(std::initializer_list<std::string_view> names);
  void ignore(std::size_t index) { read_inputs_.insert(index); }

  bool wants(std::size_t output) const;
  /// For the outputs after the first, which an operator returns.
  void give(std::size_t output, Operand y);
  /// Refuses the node if an attribute or an input has not been read, or an output has not been given.
  void check_complete() const;

  Session& session;
  Builder& builder;
  const Node& node;
  Algebra layer;  ///< Makes the layer that bears the node's name.
  Algebra step;   ///< Makes unnamed ones, on the way to it.

 private:
  const Attribute* take(std::string_view name);
  Id take(std::size_t index);

  const std::string& label_;
  std::set<std::string_view> read_attributes_;
  std::set<std::size_t> read_inputs_;
};

/// Turns the nodes into layers, and reports those that it cannot.
void translate(Session& session, const Body& body);
/// Warns if values of this type are not computed as the model says.
void note_precision(Session& session, Type type);

}  // namespace constshape::tool::onnx
