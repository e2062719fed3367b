#pragma once

// What tracing leaves beside the network: the calls that made it, as C++.

#include <string>
#include <variant>
#include <vector>

namespace constshape::tool {

/// The tensor that an earlier statement gave.
struct Result {
  int statement = -1;

  friend auto operator<=>(Result, Result) = default;
};

/// Options of which one is a tensor.
struct Embedded {
  std::string before;
  Result tensor;
  std::string after;

  friend bool operator==(const Embedded&, const Embedded&) = default;
};

/// Text, a tensor, a list of tensors, or a tensor within text.
using Argument = std::variant<std::string, Result, std::vector<Result>, Embedded>;

/// A call of one of the library's layers. An input has no function.
struct Statement {
  std::string function;
  std::string name;
  std::vector<Argument> arguments;
  bool shares = false;     ///< It has the weights of the earlier layer of its name.
  int results = 1;         ///< Each but the first has a statement of its own after this one, which is no call.
  bool continues = false;  ///< It is such a statement. Its name is that of the result alone.
};

struct Listing {
  std::vector<Statement> statements;
  std::vector<Result> outputs;
};

}  // namespace constshape::tool
