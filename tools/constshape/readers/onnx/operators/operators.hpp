#pragma once

#include <map>

#include "readers/onnx/call.hpp"

namespace constshape::tool::onnx {

inline constexpr const char* quantised_activations =
    "the model's activations are quantised, which is imported only from TFLite. Import the float model, or convert it "
    "to a full-int8 TFLite file";

using Handler = std::function<Results(Call&)>;
using Operators = std::map<std::string_view, Handler>;

// Each family has a file.
Operators activations();
Operators arithmetic();
Operators constants();
Operators indexing();
Operators loops();
Operators movements();
Operators normalisations();
Operators products();
Operators recurrences();
Operators reductions();
Operators resizes();
Operators scatter();
Operators sequences();
Operators signals();
Operators windows();

/// Sizes of `each`, and a smaller last one if need be.
Extents sizes_of_parts(std::int64_t total, std::int64_t each);

/// Those that are listed, or else all.
inline Positions axes_or_all(Tensor x, const std::optional<Extents>& axes) {
  return axes && !axes->empty() ? positions_in(x->extents, *axes) : positions_from(0, x->rank());
}

/// Counts a negative index from the end, and refuses one that is out of range.
inline std::int64_t index_along(Tensor x, int axis, std::int64_t index) {
  if (index < -x->extent(axis) || index >= x->extent(axis))
    throw Refusal("the index " + std::to_string(index) + " is outside axis " + std::to_string(axis) + " of " +
                  text_of(x->extents));
  return index < 0 ? index + x->extent(axis) : index;
}

}  // namespace constshape::tool::onnx
