#pragma once

#include <constshape/ops/conv/dense.hpp>

#include <cstdint>
#include <string_view>

namespace constshape::detail {

/// A dense layer of `multi_head_attention`. It differs from any other only in how frameworks save its weights.
struct ProjectionOp : DenseOp {
  static constexpr OperatorId id = operator_id("projection");

  /// In the order in which PyTorch packs them.
  enum Part : std::uint8_t { query, key, value, output };

  /// What each part adds to the block's name. The last has the name itself, since its result is the block's.
  static constexpr std::string_view endings[] = {".query", ".key", ".value", ""};

  struct Options {
    FiltersOp::Options filters;
    std::int64_t part = query;
    std::int64_t heads = 1;  ///< Among its units, or for the output among its inputs.
  };
};

}  // namespace constshape::detail
