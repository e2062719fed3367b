#pragma once

#include <constshape/graph/operator_defaults.hpp>

#include <cstdint>

namespace constshape::detail {

/// Its inputs are the queries, the keys, the values and perhaps a mask.
struct AttentionOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("attention");
  static constexpr Traits traits{.family = Family::weighted, .reads_strided = true};

  /// Where a mask has its axes, or -1. The keys are its last.
  struct MaskAxes {
    int batch = -1;  ///< The first of them.
    int heads = -1;
    int queries = -1;
  };

  struct Options {
    std::int64_t heads = 1;
    std::int64_t key_heads = 1;
    std::int64_t reach = 0;  ///< A query sees the keys up to this far after its own place.
    float scale = 1;
    float masked_score = 0;
    int zeros_if_masked = 0;
    MaskAxes mask;
  };
};

}  // namespace constshape::detail
