#pragma once

#include <string>
#include <vector>

namespace constshape::tool {

namespace ir {
class ShapeRules;
struct Slot;
struct Source;
}  // namespace ir

/// The part of a model that is wanted, as the command line says it.
struct Cut {
  std::vector<std::string> inputs{};    ///< Each a name, or several with commas between.
  std::vector<std::string> outputs{};   ///< The same.
  std::vector<std::string> settings{};  ///< "NAME=VALUE"
  std::vector<std::string> states{};    ///< "INPUT=OUTPUT"
  std::vector<std::string> shapes{};    ///< What --input-shape says.

  /// Those that are not for an input that is set.
  std::vector<std::string> shapes_of_inputs() const;
};

namespace ir {

/// Gives the source the inputs, the outputs and the states that are wanted, and puts it in order.
void apply_cut(Source& source, const Cut& cut, ShapeRules& rules);

/// Makes a constant of an input, from the VALUE of --set. `shape` is its --input-shape, or empty.
void set_input(Slot& slot, std::string_view value, const std::string& shape);

}  // namespace ir
}  // namespace constshape::tool
