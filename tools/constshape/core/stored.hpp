#pragma once

#include <constshape/quant/quantization.hpp>
#include <constshape/shape/element.hpp>

#include <cstdint>
#include <functional>
#include <vector>

#include "core/positions.hpp"

namespace constshape::tool {

using Extents = std::vector<std::int64_t>;

/// A tensor of weights, which stays in the model until it is written out.
struct Stored {
  Extents extents{};
  /// Gives the values, row-major, or throws a Refusal. Empty if the model came without them, as a prototxt does.
  std::function<std::vector<float>()> read{};
  /// Layers whose kernels have the same identities share their weights. Null if the reader does not tell.
  const void* identity = nullptr;
  /// If it is int8: one for all, or one for each filter of a kernel. `read` gives what the elements stand for.
  std::vector<Quantization> quantization{};
  /// Of an int8 layer's bias, whose elements have more digits than a float.
  std::function<std::vector<std::int32_t>()> read_integers{};

  Element element() const { return quantization.empty() ? Element::float32 : Element::int8; }
};

/// How a model orders the axes of a kernel. `i` counts the inputs of one group; a dense layer has no `hw`.
enum class KernelOrder : std::uint8_t {
  oihw,  ///< ONNX and Caffe, where a transposed convolution has all inputs first, then the outputs of one group.
  ohwi,  ///< TFLite.
  hwio,  ///< The library's own. Also MatMul's, and TFLite's depthwise kernels.
};

/// The tensors of a convolution or a dense layer. The layer's options say whether it has a bias.
struct Kernel {
  KernelOrder order = KernelOrder::oihw;
  Stored weight{};
  Stored bias{};
};

/// The tensors of a normalisation. The layer's options say which of them it has.
struct Affine {
  Stored weight{};
  Stored bias{};
  Stored mean{};
  Stored variance{};
};

}  // namespace constshape::tool
