#pragma once

#include <schema.pb.h>

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/builder.hpp"

namespace constshape::tool::caffe {

using Values = std::vector<Value>;

/// A layer that is being read. What Caffe would refuse of its shapes is a fault, and anything else throws a Refusal.
struct Layer {
  Builder& builder;
  const schema::Layer& fields;
  const std::string& name;
  Values bottoms;
  /// Gives its blobs, and refuses a caffemodel that has none for it. With no caffemodel, it gives an empty list.
  std::function<std::vector<Stored>()> saved_blobs;

  Value x() const { return bottoms[0]; }
  Extents extents() const { return builder.extents(x()); }
  int rank() const { return builder.rank(x()); }

  /// Exactly `count`. With no caffemodel, they have no values.
  std::vector<Stored> blobs(std::size_t count) const;
  void require(bool holds, const std::string& rule) const;
  /// A negative axis counts from the end.
  int axis(int given) const;
  /// The axes from `first` on.
  Positions axes_from(int first) const;
  /// With the axes from `first` to `last` made one.
  Value flattened(const std::string& own_name, Value value, int first, int last) const;
};

struct LayerType {
  std::function<Values(const Layer&)> read;
  int fewest_bottoms = 1;
  int most_bottoms = 1;
  bool works_in_place = false;
  bool shares_memory = false;  ///< In Caffe, its tops are its bottom under another name.
};

using LayerTypes = std::map<std::string, LayerType, std::less<>>;

/// Adapts the reader of a layer with one top.
inline std::function<Values(const Layer&)> one_top(Value (*read)(const Layer&)) {
  return [read](const Layer& layer) { return Values{read(layer)}; };
}

LayerTypes window_layers();
LayerTypes normalisation_layers();
LayerTypes elementwise_layers();
LayerTypes movement_layers();

}  // namespace constshape::tool::caffe
