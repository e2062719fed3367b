#pragma once

// A model as its reader hands it over: named tensors, and operations that can each spell themselves out in the graph.
// Shapes play no part yet, so it can be cut anywhere, also next to an operation that is not supported.

#include <filesystem>
#include <functional>
#include <memory>

#include "core/file.hpp"
#include "ir/algebra.hpp"
#include "ir/loop.hpp"

namespace constshape::tool::ir {

/// A place in `Source::slots`.
using Id = std::size_t;
/// Stands for an optional input or output that is left out.
inline constexpr Id absent = 0;

/// A named tensor.
struct Slot {
  std::string name{};
  Type type{};                       ///< These two as far as the file declares them.
  std::optional<Extents> extents{};  ///< With `dynamic` for what it leaves open.
  std::optional<Array> constant{};
  std::optional<Quantization> quantization{};
  std::string flaw{};     ///< Why it cannot be used, if that is so.
  bool is_image = false;  ///< As an input it has the format's layout, even if no layer needs that.

  // These are filled in as the operations are put in order.
  int readers = 0;
  bool varies = false;  ///< With the values of the model's inputs.
};

class Call;
struct Operation;

/// The main graph, a branch, or a part of a loop.
struct Body {  // NOLINT(misc-no-recursion): branches nest only as deep as their reader allows.
  std::vector<Operation> operations;
  std::vector<Id> outputs;
  std::vector<Id> inputs{};  ///< Only a loop gives it any.
};

/// The outputs of an operation.
struct Results : Tensors {
  Results(Tensor only) : Tensors{only} {}
  Results(Tensors several) : Tensors(std::move(several)) {}
};

struct Operation : Origin {  // NOLINT(misc-no-recursion)
  std::vector<Id> inputs{};
  std::vector<Id> outputs{};
  std::optional<std::string> obstacle{};  ///< Set if it is unsupported whatever its inputs. It may say why.
  std::function<Results(Call&)> expand{};
  /// Those that `expand` enters. In place of `expand`: for when its first input is true, and for when it is false.
  std::vector<Body> branches{};
  bool reads_only_shapes = false;
};

/// A tensor that is kept from one run to the next, and starts as 0.
struct Carried {
  Id now;   ///< No operation gives it. Its slot has the state's name, type, extents and quantization.
  Id next;  ///< What it holds in the next run. It is `now` if nothing changes it.
};

struct Source {
  Dialect dialect;
  std::vector<Slot> slots{1};
  std::vector<Id> inputs;
  std::vector<Carried> states;
  Body body;
  std::vector<std::string> warnings;
  std::shared_ptr<const void> storage;  ///< What the constants and the operations point into.
  std::size_t file_bytes = 0;           ///< With the external files.
  std::vector<std::filesystem::path> external_files;
};

inline bool chooses_at_run_time(const Source& source, const Operation& operation) {
  return !operation.branches.empty() && !operation.expand && !operation.obstacle &&
         source.slots[operation.inputs[0]].varies;
}

/// What spells out the loop of an operation.
class Control {
 public:
  virtual ~Control() = default;

  /// Gives the outputs of one of the operation's branches, for these inputs.
  virtual Tensors enter(const Body& body, const Tensors& arguments) = 0;
  /// Gives what the loop carries at its end and then, if it makes any trip, its rows stacked along a new first axis.
  virtual Tensors repeat(const WhileLoop& loop) = 0;
};

/// An operation, while it spells itself out. An input that comes from an unsupported one is an empty Tensor, which
/// throws Unknown once it is used. So that every flaw is listed, an operation looks at its options first, then at the
/// inputs that must be constants, and then at the rest.
class Call {
 public:
  Call(const Source& source, const Operation& of, Graph& in, Control& by, Tensors& tensors)
      : operation(of),
        graph(in),
        control(by),
        name(of.name),
        source_(source),
        tensors_(tensors),
        read_(of.inputs.size()) {}

  std::size_t input_count() const { return operation.inputs.size(); }
  bool has(std::size_t index) const { return index < input_count() && operation.inputs[index] != absent; }
  /// Whether it depends on the values of the model's inputs.
  bool varies(std::size_t index);
  /// Of any type.
  Tensor take(std::size_t index);
  /// Refuses a sequence, and a type that is not supported.
  Tensor input(std::size_t index);
  /// At least one.
  Tensors inputs();
  const Tensors& sequence(std::size_t index);

  /// These refuse an input that is not a constant, and call it `what`.
  Tensor known(std::size_t index, std::string_view what);
  Number number(std::size_t index, std::string_view what);
  Extents integers(std::size_t index, std::string_view what);

  /// For an input that does not change the result of inference.
  void pass_over(std::size_t index) {
    if (has(index)) read_[index] = true;
  }
  bool has_read(std::size_t index) const { return read_[index]; }
  bool wants(std::size_t output) const;

  Tensor list_of(const Extents& values, Type type = Type::int64) const {
    return graph.constant(listed(type, {std::ssize(values)}, values));
  }
  Tensor scalar(Type type, Number value) const { return graph.constant(filled(type, {}, value)); }

  const Operation& operation;
  Graph& graph;
  Control& control;
  const std::string& name;  ///< For the layer that gives its result.

 private:
  const Source& source_;
  Tensors& tensors_;
  std::vector<bool> read_;
};

/// What a slot holds by now. Refuses one that cannot be used.
Tensor tensor_in(const Source& source, Id id, Graph& graph, Tensors& tensors);

}  // namespace constshape::tool::ir
