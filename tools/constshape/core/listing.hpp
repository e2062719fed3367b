#pragma once

// What tracing leaves beside the graph: the calls that made it, as C++, and the weights of its layers.

#include <constshape/graph/parameters.hpp>
#include <constshape/weights/stored.hpp>

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace constshape::tool {

/// The tensor that an earlier statement gave.
struct Result {
  int statement = -1;

  friend auto operator<=>(Result, Result) = default;
};

/// Text, a tensor or a list of tensors.
using Argument = std::variant<std::string, Result, std::vector<Result>>;

/// A call of one of the library's layers. An input has no function.
struct Statement {
  std::string function;
  std::string name;
  std::vector<Argument> arguments;
  bool shares = false;  ///< It has the weights of the earlier layer of its name.
};

struct Parameter {
  int node;
  Role role;
  std::function<std::vector<float>()> read;  ///< In the library's order. Empty if the model has no weights.
};

struct Listing {
  std::vector<Statement> statements;
  std::vector<Parameter> parameters;                              ///< Of the float layers.
  std::vector<std::function<void(detail::StoredWeights&)>> int8;  ///< Each sets a part of the others.
  std::vector<Result> outputs;
};

}  // namespace constshape::tool
