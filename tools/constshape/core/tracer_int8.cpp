// Gives int8 layers their elements, biases, scales and zero points.

#include <algorithm>
#include <cstddef>

#include "core/refusal.hpp"
#include "core/tracer.hpp"

namespace constshape::tool {

void Tracer::attach(Quantization quantization) {
  listing_.int8.emplace_back(
      [=, id = last_node_](detail::StoredWeights& weights) { weights.set_quantization(id, quantization); });
}

void Tracer::attach_int8(Role role, const Stored& stored, const std::function<std::vector<float>()>& read) {
  const detail::Node& node = graph_.view()[last_node_];
  if (role == Role::bias) {
    listing_.int8.emplace_back([id = last_node_, integers = stored.read_integers](detail::StoredWeights& weights) {
      std::ranges::copy(integers(), weights.tensor<std::int32_t>(id, Role::bias).begin());
    });
    return;
  }
  if (!detail::is_kernel(node, role)) attach(stored.quantization.at(0));
  listing_.int8.emplace_back([read, id = last_node_, steps = stored.quantization](detail::StoredWeights& weights) {
    const std::span<float> scales = weights.tensor<float>(id, Role::weight_scale);
    for (std::size_t filter = 0; filter < scales.size(); ++filter) scales[filter] = steps[filter % steps.size()].scale;

    const std::vector<float> values = read();
    const std::span<std::int8_t> elements = weights.tensor<std::int8_t>(id, Role::weight);
    const std::size_t run =
        int8_form(weights.graph(), weights.graph()[id]).depthwise ? 1 : elements.size() / steps.size();
    for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = steps[i / run % steps.size()].quantize(values[i]);
  });
}

}  // namespace constshape::tool
