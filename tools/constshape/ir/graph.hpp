#pragma once

// The one graph that every format is read into. A new node is offered to each pass, which may put something simpler
// in its place. If none does, it is lowered to the library's layers at once: the library's own rules then give its
// shape, which the reader may need for the next node, and the builder later drops whatever reaches no output.

#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/ops.hpp"

namespace constshape::tool::ir {

class Graph;
struct Node;

/// Thrown on using the result of an operation that could not be imported, and has been reported.
struct Unknown {};

/// The result of a node, or nothing.
class Tensor {
 public:
  Tensor() = default;
  explicit Tensor(const Node& node) : node_(&node) {}

  explicit operator bool() const { return node_ != nullptr; }
  const Node& operator*() const { return node_ != nullptr ? *node_ : throw Unknown{}; }
  const Node* operator->() const { return &**this; }
  friend bool operator==(Tensor, Tensor) = default;

 private:
  const Node* node_ = nullptr;
};

using Tensors = std::vector<Tensor>;

/// The operation of the file that a node comes from.
struct Origin {
  std::string title;       ///< What messages call it.
  std::string type;        ///< In the format's own words.
  std::string name{};      ///< For its layer. It may be empty.
  std::string fallback{};  ///< For a layer that must have a name, and was given none.
  bool invented = false;   ///< An exporter made the name up, so only a layer that can have a fault needs it.
  SourceLine where{};
};

/// The name of a layer and, if it is int8 and rescales, the scale and the zero point that are saved under that name.
struct Label {
  std::string name;
  std::optional<Quantization> quantization;

  Label() = default;
  Label(std::string text, std::optional<Quantization> own = {}) : name(std::move(text)), quantization(own) {}
};

/// Bounds on the elements of a tensor.
struct Bounds {
  double low;
  double high;

  bool within(const Bounds& outer) const { return low >= outer.low && high <= outer.high; }
};

struct Node {
  Graph* graph;
  Op op;
  Tensors inputs{};
  Label label{};
  const Origin* origin = nullptr;

  // These are known once it is in the graph.
  Type type{};
  Extents extents{};
  Value value{};
  std::size_t index = 0;
  mutable std::optional<Bounds> bounds{};  ///< See bounds.hpp.
  mutable bool shared = false;             ///< Several operations of the file read it, so it stays whatever is fused.

  template <class T>
  const T* as() const {
    return std::get_if<T>(&op);
  }
  bool is(Function function) const { return as<Elementwise>() != nullptr && as<Elementwise>()->function == function; }

  int rank() const { return static_cast<int>(extents.size()); }
  std::int64_t size() const { return count_of(extents); }
  /// These two count a negative axis from the end, and refuse one that is out of range.
  int position(std::int64_t axis) const { return position_in(extents, axis); }
  std::int64_t extent(std::int64_t axis) const { return at(extents, position(axis)); }

  bool is_constant() const { return as<Array>() != nullptr; }
  const Array& array() const { return std::get<Array>(op); }
  /// The element of a constant that has just one.
  std::optional<double> number() const;
};

/// What the passes need to know of where a model comes from.
struct Dialect {
  Channels channels = Channels::first;
  bool tensorflow = false;  ///< It was converted from TensorFlow, whose padding policies it therefore has.
  bool exported = true;     ///< A program wrote it, and may have spelled layers out in several operations.
};

/// Gives what is to stand for a node that is about to be added, or nothing.
using Rewrite = Tensor (*)(const Node& node);

class Graph {
 public:
  Graph(Builder& to, Dialect of, std::span<const Rewrite> passes, std::size_t file_bytes)
      : builder(to), dialect(of), budget(file_bytes), passes_(passes) {}

  /// For a value that the builder has been given.
  Tensor input(Type type, Value value);
  Tensor constant(const Array& values);
  Tensor add(Op op, Tensors inputs, Label label);

  /// The nodes that follow come from this operation, which must outlive the graph.
  void enter(const Origin& origin);
  const Origin& origin() const { return *origin_; }
  const std::deque<Node>& nodes() const { return nodes_; }

  Builder& builder;
  Dialect dialect;
  Budget budget;
  std::set<std::string> warnings;

 private:
  Tensor append(Node node);

  std::span<const Rewrite> passes_;
  std::deque<Node> nodes_;
  const Origin* origin_ = nullptr;
};

/// Adds a node to the graph of its first input.
inline Tensor make(Op op, const Tensors& inputs, Label label = {}) {
  return inputs.at(0)->graph->add(std::move(op), inputs, std::move(label));
}

/// If `x` comes straight from an input, that is declared as an image even if no layer needs it to be.
void expect_image(Tensor x);

/// A shape fault under a rule of the format's own.
[[noreturn]] void fault(Tensor x, const std::string& rule);

}  // namespace constshape::tool::ir
