#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace constshape::tool {

using Extents = std::vector<std::int64_t>;

/// An extent that the model leaves open.
inline constexpr std::int64_t dynamic = -1;

inline Extents without_ones(Extents extents) {
  std::erase(extents, 1);
  return extents;
}

/// Axes of a tensor, counted from 0 in the model's own order.
using Positions = std::vector<int>;

/// 0, 1, 2...
inline Positions in_order(std::size_t rank) {
  Positions order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// The order that undoes a transposition.
inline Positions inverse(const Positions& order) {
  Positions back(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) back[static_cast<std::size_t>(order[i])] = static_cast<int>(i);
  return back;
}

/// Where a format's convolutions, pools and other layers on images expect the channels.
enum class Channels : std::uint8_t { first, last };

/// How a model orders the axes of a kernel. `i` counts the inputs of one group; a dense layer has no `hw`.
enum class KernelOrder : std::uint8_t {
  oihw,  ///< ONNX and Caffe, where a transposed convolution has all inputs first, then the outputs of one group.
  ohwi,  ///< TFLite.
  hwio,  ///< The library's own. Also MatMul's, and TFLite's depthwise kernels.
};

}  // namespace constshape::tool
