#pragma once

#include <constshape/cpu/aligned.hpp>
#include <constshape/formulas/geometry.hpp>

#include <cstddef>

namespace constshape::detail {

/// An int8 vector kernel. Its tensors must lie in an arena that goes on to its scratch memory, because it reads whole
/// vectors even where it needs only their first lanes. It writes no more than its output and that scratch memory.
struct Int8Entry {
  void (*run)(const Operands& io, const std::byte* packed, std::byte* scratch) = nullptr;
  AlignedBytes (*pack)(const Operands& io) = nullptr;  ///< Null if it has no weights.
};

}  // namespace constshape::detail
