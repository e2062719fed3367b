#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/builder.hpp"
#include "onnx/values/type.hpp"

namespace constshape::tool::onnx {

/// The elements of a constant, each worked out when it is asked for. So folding the operators on a tensor of weights
/// neither reads nor copies it. A double holds every extent and index exactly.
struct Elements {
  std::function<double(std::int64_t)> at;
  std::int64_t cost = 1;         ///< Calls of `at` that one call leads to.
  std::int64_t in_file = 0;      ///< How many values of the file they come from.
  std::string name{};            ///< Of the initializer that they come from.
  const void* floats = nullptr;  ///< Where they lie as float32, if they do. It need not be aligned.
};

/// What a tensor would hold if an earlier one, of which it is an elementwise function, held `probes()`.
struct Response {
  Value root;
  std::vector<double> values;
};

/// A tensor of the model: a constant, or a value of the network.
struct Operand {
  Type type = Type::float32;
  Extents extents{};
  std::shared_ptr<const Elements> elements{};
  Value value{};
  std::vector<Response> responses{};  ///< The earliest root first.

  bool is_constant() const { return elements != nullptr; }
  int rank() const { return static_cast<int>(extents.size()); }
  std::int64_t size() const;
  std::int64_t extent(int axis) const { return extents[static_cast<std::size_t>(axis)]; }
  double at(std::int64_t index) const { return elements->at(index); }

  /// The number in a constant that has just one.
  std::optional<double> number() const { return is_constant() && size() == 1 ? std::optional(at(0)) : std::nullopt; }
  /// Counts a negative axis from the end, and refuses one that is out of range.
  int position(std::int64_t axis) const;
  /// The same for a list, in which none may come twice.
  Positions positions(const Extents& axes) const;
  /// The same for an index.
  std::int64_t index_along(int axis, std::int64_t index) const;
};

/// Refuses a negative extent and an absurd count.
std::int64_t count_of(const Extents& extents);
/// From `first` up to but not including `end`.
Positions positions_from(int first, int end);
/// The extents of `x`, with axes of extent 1 at these places of the result.
Extents with_unit_axes(const Operand& x, const Extents& axes);
std::string text_of(const Extents& extents);
/// Towards zero, and at most to the ends of the type.
std::int64_t to_integer(double number);

Operand constant(Type type, Extents extents, std::vector<double> values);
Operand constant(Type type, Extents extents, const Extents& values);
Operand filled(Type type, Extents extents, double value);
inline Operand scalar(double value) { return filled(Type::float32, {}, value); }

/// The shape that NumPy's broadcasting gives the two, if they fit together.
std::optional<Extents> common_extents(const Extents& a, const Extents& b);

}  // namespace constshape::tool::onnx
