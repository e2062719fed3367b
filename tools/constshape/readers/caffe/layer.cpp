#include "readers/caffe/layer.hpp"

namespace constshape::tool::caffe {

Tensors Layer::blobs(std::size_t count) const {
  if (saved && saved->empty())
    throw Refusal("the caffemodel has no weights under this name. Check that the two files belong together");
  if (saved && saved->size() != count)
    throw Refusal("it needs " + std::to_string(count) + " blobs, and the caffemodel has " +
                  std::to_string(saved->size()) + ". Check bias_term, and that the two files belong together");
  Tensors all;
  while (all.size() < count)
    all.push_back(graph.constant(saved ? (*saved)[all.size()] : make_array(Type::float32, {}, {})));
  return all;
}

void Layer::require(bool holds, const std::string& rule) {
  if (!holds) fault(x(), rule);
}

int Layer::axis(int given) {
  require(given >= -rank() && given < rank(), "there is no axis " + std::to_string(given));
  return x()->position(given);
}

Tensor flattened(Tensor x, int first, int last, const Label& label) {
  Extents target = x->extents;
  target.erase(target.begin() + first + 1, target.begin() + last + 1);
  at(target, first) = -1;
  return reshape(x, target, label);
}

}  // namespace constshape::tool::caffe
