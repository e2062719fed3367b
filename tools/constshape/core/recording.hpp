#pragma once

// A model as the builder's steps. Each is traced at once, so that the reader knows its shape, and can be traced again
// once it is known which steps reach an output and which layouts they want.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/builder.hpp"
#include "core/input_shapes.hpp"
#include "core/tracer.hpp"

namespace constshape::tool {

using Operands = std::vector<Operand>;

struct Step {
  using Trace = std::function<Operand(Tracer&, const Operands&)>;

  std::vector<Value> inputs;
  Trace trace;
  std::string name{};                ///< Of a constant or a reshape, which a later step can take over.
  std::optional<Stored> constant{};  ///< A constant is traced only where it is first used.
  bool reshapes = false;
  SourceLine where{};
  std::optional<Quantization> quantization{};  ///< Of its last layer, if that has its own.
};

/// An input or an output, as the model has it.
struct Port {
  std::string name;
  Value value;
  std::string saved_as;
};

inline Refusal too_many_axes(const Extents& extents) {
  return Refusal("a tensor has " + std::to_string(extents.size()) + " axes, and can have " + std::to_string(max_rank));
}

/// One tracing of some steps.
class Pass {
 public:
  Pass(detail::Graph& graph, Wishes wishes) : tracer(graph, std::move(wishes)) {}

  /// Traces the step, unless that has been done.
  const Operand& operand(const std::vector<Step>& steps, Value x);
  void finish(const std::vector<Step>& steps, const std::vector<Port>& outputs);

  Tracer tracer;

 private:
  std::map<int, Operand> operands_;
};

class Recording {
 public:
  Recording(detail::Graph& graph, InputShapes shapes, Wishes wishes)
      : input_shapes(std::move(shapes)), first_(graph, std::move(wishes)) {}

  Value add(Step step);
  Value add(Value x, const std::function<Operand(Tracer&, const Operand&)>& trace);

  const Step& operator[](Value x) const { return steps_.at(static_cast<std::size_t>(x.step)); }
  void set_quantization(Value x, Quantization own) { steps_.at(static_cast<std::size_t>(x.step)).quantization = own; }
  int size() const { return static_cast<int>(steps_.size()); }
  const Operand& operand(Value x) { return first_.operand(steps_, x); }
  Tracer& tracer() { return first_.tracer; }

  /// Ends the first pass.
  void finish() { first_.finish(steps_, outputs); }
  /// Traces the inputs, and the steps that reach an output.
  void replay(Pass& pass) const;

  InputShapes input_shapes;
  SourceLine where;
  std::int32_t int64_limit = INT32_MAX;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<std::string> unsupported;
  std::vector<std::string> warnings;

 private:
  std::vector<Step> steps_;
  Pass first_;
};

}  // namespace constshape::tool
