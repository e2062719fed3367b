#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "onnx/values/operand.hpp"

namespace constshape::tool::onnx {

/// Makes constants from constants. A few bytes of a model can ask for any amount of that, so it keeps an allowance.
class Folder {
 public:
  /// A larger model may do more, as when it standardises all of its weights.
  explicit Folder(std::size_t file_bytes) {
    const auto bytes = static_cast<std::int64_t>(std::min<std::size_t>(file_bytes, 1U << 30U));
    reads_left_ += 32 * bytes;
    kept_left_ += bytes / 2;
  }

  /// `at` reads `reads` elements of each source. Its results are rounded as the type rounds.
  Operand derive(Type type, Extents extents, const std::vector<Operand>& sources,
                 std::function<double(std::int64_t)> at, std::int64_t reads = 1);
  /// Element (i, j, ...) of the result is element `first + i * strides[0] + j * strides[1] + ...` of `x`.
  Operand view(const Operand& x, const Extents& extents, std::int64_t first, const Extents& strides);
  /// Takes the memory for so many numbers, which a constant holds on to, from the allowance.
  void keep(std::int64_t count);
  /// The same for the time that it takes to read all of a constant.
  void read(const Operand& x);
  /// For the builder, which reads it only to write it out.
  Stored weights(const Operand& x);

 private:
  std::int64_t reads_left_ = std::int64_t{1} << 27;
  std::int64_t kept_left_ = std::int64_t{1} << 24;
  std::int64_t invented_left_ = std::int64_t{1} << 26;  ///< Weights that the file does not hold.
};

/// Row-major.
Extents strides_of(const Extents& extents);

}  // namespace constshape::tool::onnx
