#pragma once

// Resource variables. The file reads and assigns them in its order. Here each read takes the tensor that was last
// assigned, or else a state, which the last assignment of all updates.

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "readers/tflite/subgraph.hpp"

namespace constshape::tool::tflite {

class Variables {
 public:
  explicit Variables(Source& source) : source_(source) {}

  static bool concern(Code code) {
    return code == Code::VAR_HANDLE || code == Code::READ_VARIABLE || code == Code::ASSIGN_VARIABLE;
  }

  /// Brackets the graph of a CALL_ONCE, whose assignments give the first values.
  void begin_initialising();
  void end_initialising() { initialising_ = false; }

  /// Is given each operator that concerns it, in the order in which they run.
  void complete(Operation& operation, const Subgraph& graph, const Operator& op);
  /// Adds the states to the source, and the operations that read them to the body.
  void finish(Body& body);

 private:
  struct Variable {
    std::string name{};
    const FileTensor* tensor = nullptr;  ///< The first that reads or assigns it.
    Id first = absent;                   ///< What it holds before the first run.
    Id found = absent;                   ///< What it holds when a run begins, if that is read.
    Id assigned = absent;                ///< What it has been given in this run.
  };

  Variable& variable_of(const Operation& operation, const FileTensor& tensor);
  Id add_slot(Slot slot);
  /// A state that is 0 in the first run, and 1 from then on.
  Id started();

  Source& source_;
  std::map<std::pair<std::string_view, std::string_view>, Variable> variables_;  ///< By container and name.
  std::map<Id, Variable*> handles_;
  Id started_ = absent;
  bool initialising_ = false;
  bool used_ = false;  ///< By the main graph.
};

}  // namespace constshape::tool::tflite
