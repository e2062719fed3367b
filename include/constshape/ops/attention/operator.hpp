#pragma once

#include <constshape/graph/operator_defaults.hpp>

#include <cstdint>

namespace constshape::detail {

/// Its inputs are the queries, the keys, the values and perhaps a mask.
struct AttentionOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("attention");
  static constexpr Traits traits{.family = Family::weighted, .reads_strided = true};

  /// In float, a mask this low leaves nothing of a score that it is added to. So it takes the place of a NaN too.
  static constexpr float absorbs = -1e30F;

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

  /// A result reads only its own head's features, which no map describes.
  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const auto o = layer.options<Options>();
    const int positions = layer.node.shape.rank() - 2;
    if (layer.which_input == 3) return reads_mask(layer, o, position);
    if (position > positions) return {};
    return position < positions || layer.which_input == 0 ? same_cell(position) : reads_keys(layer, o);
  }

 private:
  /// A causal layer is a window that reaches the first key even from the last query.
  static constexpr AxisMap reads_keys(const LayerView& layer, const Options& o) {
    const int positions = layer.node.shape.rank() - 2;
    if (o.reach >= layer.input_shape(1)[positions] - 1) return {AxisMap::Kind::mixing};
    return sliding(positions, 1, 1, 1 - layer.node.shape[positions], o.reach);
  }

  static constexpr AxisMap reads_mask(const LayerView& layer, const Options& o, int position) {
    const ShapeValue& mask = layer.input_shape(3);
    if (position == mask.rank() - 1) return reads_keys(layer, o);
    if (mask[position] == 1) return {AxisMap::Kind::mixing};
    if (position == o.mask.heads) return {};
    return same_cell(position == o.mask.queries ? layer.node.shape.rank() - 2 : position);
  }
};

}  // namespace constshape::detail
