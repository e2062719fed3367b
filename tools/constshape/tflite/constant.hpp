#pragma once

// Tensors that are known before the network runs: weights, and the arithmetic on shapes that a dynamic size leaves.

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "tflite/subgraph.hpp"

namespace constshape::tool::tflite {

/// A double holds every float, and every integer that a shape can have.
using Numbers = std::vector<double>;

/// Its values are in the file, or have been worked out.
struct Constant {
  Extents extents{};
  const FileTensor* source = nullptr;
  std::shared_ptr<const Numbers> worked_out{};
};

/// The positions that are taken along an axis.
struct Span {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t step = 1;
};

/// Reads and rearranges constants, and refuses to hold more than a file of its size can need.
class Constants {
 public:
  explicit Constants(std::size_t file_size);

  Numbers read(const Constant& x);
  /// Reads nothing yet.
  Stored store(const Constant& x);
  /// `at` gives the value for a row-major index.
  Constant make(const Extents& extents, const std::function<double(std::size_t)>& at);

  Constant slice(const Constant& x, const std::vector<Span>& spans);
  Constant transpose(const Constant& x, const Positions& order);
  Constant broadcast(const Constant& x, const Extents& target);
  Constant concat(const std::vector<Constant>& parts, std::size_t axis);

 private:
  Constant walk(const Constant& x, const Extents& extents, std::int64_t first, const Extents& strides);

  std::int64_t numbers_left_;
  std::int64_t weights_left_;
};

Extents strides_of(const Extents& extents);

/// The shape to which NumPy broadcasts both. Where they disagree, that of `a`.
Extents common_extents(Extents a, Extents b);

}  // namespace constshape::tool::tflite
