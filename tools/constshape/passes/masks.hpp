#pragma once

// What a model does to hide attention's scores, as the one mask and the causal rule that the layer has.

#include "ir/view.hpp"

namespace constshape::tool::ir {

/// Beside a score of any likely size, one this low has a weight of exactly 0.
inline constexpr double hides_fully = -1e9;

/// One thing that is done to the scores.
struct Mask {
  enum class Use : std::uint8_t {
    added,        ///< It is multiplied by `value`, and added.
    keeps_where,  ///< Where it is false, `value` takes a score's place.
    hides_where,  ///< The same where it is true.
  };

  View view;  ///< Its axes are the batch with the heads, the queries and the keys.
  Use use;
  double value;
};

struct Masking {
  Tensor mask{};  ///< If there is one, it has the rank of the scores.
  std::optional<float> masked_score{};
  std::optional<std::int64_t> past{};
};

/// For masks in the order in which they apply to scores of these extents: a batch, heads, queries and keys. Nothing if
/// the layer cannot do as they do.
std::optional<Masking> masking_of(const std::vector<Mask>& masks, const Extents& scores);

}  // namespace constshape::tool::ir
