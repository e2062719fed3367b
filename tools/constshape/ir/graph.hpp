#pragma once

// The one graph that every format is read into. A new node is offered to each pass, which may put something simpler
// in its place. If none does, the library's own rules give its shape at once, since the reader may need that for
// the next node. What a pass has replaced stays in the graph, but reaches no output.

#include <deque>
#include <functional>
#include <map>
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
  std::size_t index = 0;
  mutable std::optional<Bounds> bounds{};  ///< See bounds.hpp.
  mutable bool shared = false;             ///< Several operations of the file read it, so it stays whatever is fused.

  template <class T>
  const T* as() const {
    return std::get_if<T>(&op);
  }
  template <class... Any>
  bool is() const {
    return (std::holds_alternative<Any>(op) || ...);
  }
  bool is(Function function) const { return is<Elementwise>() && as<Elementwise>()->function == function; }

  /// Of a convolution or a pool. Otherwise null.
  const Sliding* window() const {
    return as<Conv>() ? &as<Conv>()->window : (as<Pool>() ? &as<Pool>()->window : nullptr);
  }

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

/// Knows the library's rules for shapes. A shape fault is thrown as ShapeFault.
class ShapeRules {
 public:
  virtual ~ShapeRules() = default;

  /// Of a node whose inputs it has been asked about.
  virtual Extents extents_of(const Node& node) = 0;
  /// If `x` comes straight from an input, that is declared as an image even if no layer needs it to be.
  virtual void expect_image(Tensor x) = 0;
  [[noreturn]] virtual void fault(Tensor x, const std::string& rule) = 0;
};

/// An input or an output of the model.
struct Port {
  std::string name;
  Tensor tensor;
};

/// The value that a `State` has in the next run.
struct Update {
  Tensor state;
  Tensor next;
};

class Graph {
 public:
  Graph(ShapeRules& by, Dialect of, std::span<const Rewrite> passes, std::size_t file_bytes)
      : rules(by), dialect(of), budget(file_bytes), passes_(passes) {}
  Graph(const Graph&) = delete;

  Tensor constant(const Array& values);
  Tensor add(Op op, Tensors operands, Label label);
  /// What `make` gave the first time for this key, so that many layers can share it.
  Tensor once(const std::string& key, const std::function<Tensor()>& make);

  /// Those that reach an output, in this run or a later one. They are in order, and without the constants.
  std::vector<const Node*> live_nodes() const;

  ShapeRules& rules;
  Dialect dialect;
  Budget budget;
  const Origin* origin = &no_origin;  ///< Of the nodes that follow. It must outlive the graph.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Update> updates;
  std::set<std::string> warnings;

 private:
  static inline const Origin no_origin;

  Node& append(Node node);

  std::span<const Rewrite> passes_;
  std::deque<Node> nodes_;
  std::map<std::string, Tensor> made_once_;
};

/// Adds a node to the graph of its first input.
inline Tensor make(Op op, const Tensors& inputs, Label label = {}) {
  return inputs.at(0)->graph->add(std::move(op), inputs, std::move(label));
}

/// A shape fault under a rule of the format's own.
[[noreturn]] void fault(Tensor x, const std::string& rule);

}  // namespace constshape::tool::ir
