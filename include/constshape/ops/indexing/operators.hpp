#pragma once

#include <constshape/graph/operator_defaults.hpp>

#include <cstdint>

namespace constshape::detail {

/// Those of each operator that takes indices.
struct LookupOptions {
  std::int64_t entries = 0;
  std::int64_t from_end = 0;
};

/// Its indices are its second input.
struct GatherOp : MoveOp {
  static constexpr OperatorId id = operator_id("gather");
  static constexpr Traits traits{.declared_order = true, .checks_indices = true};

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const int along = first_of(layer.node.axes);
    if (layer.which_input == 1) return same_cell(along + position);
    if (position == along) return {};
    return same_cell(position < along ? position : position + layer.input_shape(1).rank() - 1);
  }
};

struct OneHotOp : ElementwiseOp {
  static constexpr OperatorId id = operator_id("one_hot");
  static constexpr Traits traits{.declared_order = true, .channels = ChannelUse::last};
  static constexpr auto has_kernel = MoveOp::has_kernel;
};

struct CheckedOneHotOp : OneHotOp {
  static constexpr OperatorId id = operator_id("checked_one_hot");
  static constexpr Traits traits{.declared_order = true, .checks_indices = true, .channels = ChannelUse::last};
};

/// Every framework keeps the table as it is kept here: a row for each entry.
struct EmbeddingOp : OneHotOp {
  static constexpr OperatorId id = operator_id("embedding");
  static constexpr Traits traits{
      .family = Family::weighted, .declared_order = true, .checks_indices = true, .channels = ChannelUse::last};
  static constexpr RoleFacts roles[] = {{Role::weight, "/embeddings", ".weight"}};

  static constexpr ShapeValue weight_shape(const LayerView& layer, Role /*role*/) {
    return {Layout::none, {layer.options<LookupOptions>().entries, layer.node.shape[first_of(layer.node.axes)]}};
  }

  static constexpr SavedOrder saved_order(const LayerView& layer, Role role, Source /*source*/) {
    const ShapeValue table = weight_shape(layer, role);
    SavedOrder saved;
    saved.add(table[0], table[1]);
    saved.add(table[1], 1);
    return saved;
  }
};

/// It has no input, but its first edge is the tensor whose shape it took.
struct PositionsOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("positions");
  static constexpr Traits traits{.family = Family::source};
};

}  // namespace constshape::detail
