#include "caffe/layer.hpp"

namespace constshape::tool::caffe {

std::vector<Stored> Layer::blobs(std::size_t count) const {
  std::vector<Stored> saved = saved_blobs();
  if (!saved.empty() && saved.size() != count)
    throw Refusal("it needs " + std::to_string(count) + " blobs, and the caffemodel has " +
                  std::to_string(saved.size()) + ". Check bias_term, and that the two files belong together");
  saved.resize(count);
  return saved;
}

void Layer::require(bool holds, const std::string& rule) const {
  if (!holds) builder.fault(name, x(), rule);
}

int Layer::axis(int given) const {
  require(given >= -rank() && given < rank(), "there is no axis " + std::to_string(given));
  return given < 0 ? given + rank() : given;
}

Positions Layer::axes_from(int first) const {
  Positions axes;
  for (int i = first; i < rank(); ++i) axes.push_back(i);
  return axes;
}

Value Layer::flattened(const std::string& own_name, Value value, int first, int last) const {
  Extents target = builder.extents(value);
  target.erase(target.begin() + first + 1, target.begin() + last + 1);
  target[static_cast<std::size_t>(first)] = -1;
  return builder.reshape(own_name, value, target);
}

}  // namespace constshape::tool::caffe
