#pragma once

#include <string>
#include <utility>
#include <vector>

#include "onnx/values/folder.hpp"
#include "onnx/values/functions.hpp"
#include "onnx/values/operand.hpp"

namespace constshape::tool::onnx {

/// `count` positions along an axis, `step` apart.
struct Run {
  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t step = 1;
};

/// Operations that fold constants and make layers of the rest, so that each operator is written once for both.
class Algebra {
 public:
  /// The layers that it makes are given `name`. Faults and constants, which need one, are given `owner`.
  Algebra(Builder& builder, Folder& folder, std::string name, std::string owner)
      : builder_(builder), folder_(folder), name_(std::move(name)), owner_(std::move(owner)) {}

  const std::string& name() const { return name_; }
  Algebra named(std::string name) const { return {builder_, folder_, std::move(name), owner_}; }
  /// A constant becomes a value of the network.
  Value value(const Operand& x) const;
  /// The same, for a layer that takes floats alone.
  Value floats(const Operand& x) const;
  Operand result(Type type, Value value) const { return {type, builder_.extents(value), nullptr, value}; }
  [[noreturn]] void fault(const Operand& x, const std::string& rule) const;

  // In elementwise.cpp. Operands are broadcast as in NumPy.
  Operand apply(const Function& function, const Operand& x) const;
  Operand combine(Arithmetic op, const Operand& a, const Operand& b) const;
  Operand add(const Operand& a, const Operand& b) const { return combine(Arithmetic::add, a, b); }
  Operand sub(const Operand& a, const Operand& b) const { return combine(Arithmetic::sub, a, b); }
  Operand mul(const Operand& a, const Operand& b) const { return combine(Arithmetic::mul, a, b); }
  Operand div(const Operand& a, const Operand& b) const { return combine(Arithmetic::div, a, b); }
  /// For constants alone.
  Operand fold(Type type, const Operand& a, const Operand& b, std::function<double(double, double)> formula) const;
  Operand cast(const Operand& x, Type type) const;
  /// With no axes it changes nothing.
  Operand reduce(const Operand& x, Reduction reduction, Positions axes, bool keep_axes = true) const;

  // In movement.cpp.
  /// One extent may be -1.
  Operand reshape(const Operand& x, Extents target) const;
  Operand transpose(const Operand& x, const Positions& order) const;
  Operand broadcast(const Operand& x, const Extents& target) const;
  /// With a run for each axis. No network has an empty tensor, so that is a constant.
  Operand slice(const Operand& x, const std::vector<Run>& runs) const;
  Operand slice(const Operand& x, int axis, Run run) const;
  Operand concat(std::vector<Operand> parts, int axis) const;

 private:
  Builder& builder_;
  Folder& folder_;
  std::string name_;
  std::string owner_;
};

/// The runs that take all of a tensor.
std::vector<Run> all_of(const Operand& x);
/// Refuses a type that no network can hold.
Element element_for(Type type);

}  // namespace constshape::tool::onnx
