#pragma once

#include <map>

#include "readers/tflite/call.hpp"

namespace constshape::tool::tflite {

/// Whether the library gives every element of an operator on int8 as TFLite does.
enum class Int8 : std::uint8_t {
  unsupported,
  keeps_scale,  ///< It only picks, moves or averages elements, so its inputs and outputs must share one scale.
  supported,    ///< Its translator sees to the scales.
};

struct Translator {
  std::function<Results(Call&)> expand;
  Int8 int8 = Int8::unsupported;
};

using Translators = std::map<Code, Translator>;

// Each family has a file.
Translators activations();
Translators arithmetic();
Translators movements();
Translators recurrences();
Translators slices();
Translators spectra();
Translators windows();

// In spectra.cpp.
bool has_complex_tensor(const Subgraph& graph, const Operator& op);
/// For an operator that has one.
Tensor translate_complex(Call& call, const Translator& translator);

}  // namespace constshape::tool::tflite
