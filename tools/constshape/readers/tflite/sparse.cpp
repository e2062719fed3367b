// A sparse tensor is a tree with a level for each axis, and one more for each axis that is cut into blocks. A level
// holds every position, or lists the ones that are present as compressed rows do.

#include <algorithm>
#include <utility>

#include "core/refusal.hpp"
#include "readers/tflite/decode.hpp"

namespace constshape::tool::tflite {
namespace {

using Places = std::vector<std::size_t>;

struct Level {
  std::size_t extent = 0;
  std::size_t stride = 0;  ///< In the dense tensor.
};

void require_sound(bool condition) {
  if (!condition) throw Refusal("a sparse constant is damaged");
}

template <class T>
Places to_places(const flatbuffers::Vector<T>* list) {
  return list ? Places(list->begin(), list->end()) : Places();
}

Places to_places(schema::IndexList type, const void* list) {
  require_sound(list != nullptr && type != schema::IndexList::NONE && type <= schema::IndexList::MAX);
  if (type == schema::IndexList::Int32List) return to_places(static_cast<const schema::Int32List*>(list)->values());
  if (type == schema::IndexList::Uint16List) return to_places(static_cast<const schema::Uint16List*>(list)->values());
  return to_places(static_cast<const schema::Uint8List*>(list)->values());
}

/// The tensor's axes, then those within a block.
std::vector<Level> axes_of(const FileTensor& tensor, const Places& order) {
  const schema::Sparsity& sparsity = *tensor.table->sparsity();
  std::vector<Level> axes(tensor.extents.size());
  std::size_t stride = 1;
  for (std::size_t i = axes.size(); i-- > 0; stride *= axes[i].extent)
    axes[i] = {static_cast<std::size_t>(tensor.extents[i]), stride};
  for (const std::size_t axis : to_places(sparsity.blocked_axes())) {
    const auto level = static_cast<std::uint32_t>(std::ranges::find(order, axes.size()) - order.begin());
    require_sound(axis < tensor.extents.size() && level < order.size());
    const auto block = static_cast<std::size_t>(sparsity.levels()->Get(level)->dense_size());
    require_sound(block > 0 && axes[axis].extent % block == 0);
    axes.push_back({block, axes[axis].stride});
    axes[axis] = {axes[axis].extent / block, axes[axis].stride * block};
  }
  return axes;
}

Places descend(const Places& parents, const schema::SparseLevel& level, Level axis) {
  Places children;
  if (level.compressed() == 0) {
    for (const std::size_t parent : parents)
      for (std::size_t i = 0; i < axis.extent; ++i) children.push_back(parent + i * axis.stride);
    return children;
  }
  const Places segments = to_places(level.segments_type(), level.segments());
  const Places indices = to_places(level.indices_type(), level.indices());
  require_sound(segments.size() == parents.size() + 1 && std::ranges::is_sorted(segments) &&
                segments.back() <= indices.size() && indices.size() <= parents.size() * axis.extent);
  for (std::size_t row = 0; row < parents.size(); ++row)
    for (std::size_t i = segments[row]; i < segments[row + 1]; ++i) {
      require_sound(indices[i] < axis.extent);
      children.push_back(parents[row] + indices[i] * axis.stride);
    }
  return children;
}

}  // namespace

std::vector<std::size_t> sparse_places(const FileTensor& tensor) {
  const schema::Sparsity& sparsity = *tensor.table->sparsity();
  const Places order = to_places(sparsity.order());
  require_sound(count_of(tensor.extents) > 0 && order.size() <= 2 * tensor.extents.size() &&
                sparsity.levels() != nullptr && sparsity.levels()->size() == order.size());
  std::vector<Level> axes = axes_of(tensor, order);
  require_sound(axes.size() == order.size());
  Places places{0};
  for (std::uint32_t i = 0; i < order.size(); ++i) {
    require_sound(order[i] < axes.size() && axes[order[i]].extent > 0);
    places = descend(places, *sparsity.levels()->Get(i), std::exchange(axes[order[i]], {}));
  }
  return places;
}

}  // namespace constshape::tool::tflite
