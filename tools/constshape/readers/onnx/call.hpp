#pragma once

#include <initializer_list>
#include <set>

#include "readers/onnx/file/document.hpp"

namespace constshape::tool::onnx {

/// A node, while it is spelled out. It notes what is read of it, so that nothing is ignored unawares.
class Call : public ir::Call {
 public:
  Call(const ir::Call& general, const FileNode& of, Exporter by) : ir::Call(general), node(of), exporter(by) {}

  bool is(std::string_view op) const { return node.op == op; }
  /// For a layer that can have no fault, and so needs no name but one that the model's author gave it.
  std::string quiet_name() const { return operation.invented ? "" : name; }

  /// T is one of the types in `Attribute::value`.
  template <class T>
  std::optional<T> attribute(std::string_view key) {
    const Attribute* found = find(key);
    if (found == nullptr) return std::nullopt;
    if (const T* value = std::get_if<T>(&found->value)) return *value;
    throw Refusal("its attribute " + quote(key) + " has the wrong type");
  }
  template <class T>
  T required(std::string_view key) {
    if (std::optional<T> value = attribute<T>(key)) return *value;
    throw Refusal("it lacks the attribute " + quote(key));
  }
  std::int64_t integer(std::string_view key, std::int64_t otherwise) {
    return attribute<std::int64_t>(key).value_or(otherwise);
  }
  float real(std::string_view key, float otherwise) { return attribute<float>(key).value_or(otherwise); }
  bool flag(std::string_view key, bool otherwise = false);
  /// The position of a text among those that are supported, of which the first is the default.
  std::size_t choice(std::string_view key, std::initializer_list<std::string_view> supported);
  /// What older opsets give as an attribute, and newer ones as an input.
  std::optional<Extents> list(std::string_view key, std::size_t index);
  /// For attributes that do not change the result of inference.
  void ignore(std::initializer_list<std::string_view> keys);

  /// Refuses the node if an attribute or an input has not been read.
  void check_complete() const;

  const FileNode& node;
  Exporter exporter;

 private:
  const Attribute* find(std::string_view key);

  std::set<std::string_view> read_attributes_;
};

}  // namespace constshape::tool::onnx
