#pragma once

#include <schema.pb.h>

#include <map>

#include "ir/source.hpp"

namespace constshape::tool::caffe {

using namespace ir;

/// A layer, while it is spelled out. What Caffe would refuse of its shapes is a fault, and anything else a Refusal.
class Layer : public Call {
 public:
  Layer(const Call& general, const schema::Layer& of, const std::optional<std::vector<Array>>& blobs)
      : Call(general), fields(of), saved(blobs) {}

  Tensor x() { return input(0); }
  int rank() { return x()->rank(); }

  /// Exactly `count`. With no caffemodel, they have no values.
  Tensors blobs(std::size_t count) const;
  void require(bool holds, const std::string& rule);
  /// A negative axis counts from the end.
  int axis(int given);

  const schema::Layer& fields;
  const std::optional<std::vector<Array>>& saved;  ///< What the caffemodel has for it, if there is a caffemodel.
};

struct LayerType {
  std::function<Results(Layer&)> expand;
  int fewest_bottoms = 1;
  int most_bottoms = 1;
  bool works_in_place = false;
  bool shares_memory = false;  ///< In Caffe, its tops are its bottom under another name.
  bool has_blobs = false;
};

using LayerTypes = std::map<std::string, LayerType, std::less<>>;

LayerTypes window_layers();
LayerTypes normalisation_layers();
LayerTypes elementwise_layers();
LayerTypes movement_layers();

/// With the axes from `first` to `last` made one.
Tensor flattened(Tensor x, int first, int last, const Label& label = {});

}  // namespace constshape::tool::caffe
