#pragma once

// Between the weights that a host holds and the arrays of embedded_format.hpp. Neither way loses a bit.

#include <constshape/weights/embedded_format.hpp>
#include <constshape/weights/fold.hpp>
#include <constshape/weights/int8_prepare.hpp>
#include <constshape/weights/status.hpp>
#include <constshape/weights/stored.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace constshape::detail {

/// What a generated header holds. The arrays are incomplete unless the status is ok.
struct Embedding {
  Status status;
  std::vector<std::uint32_t> layers;
  std::vector<std::uint32_t> orders;
  std::vector<float> floats;
  std::vector<float> affines;
  std::vector<std::int8_t> values;
  std::vector<std::int32_t> words;
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  std::vector<float> weight_scales;

  explicit Embedding(const StoredWeights& weights) : floats(weights.floats().begin(), weights.floats().end()) {
    PreparedInt8 prepared = prepare_int8(weights);
    status = std::move(prepared.status);
    values = std::move(prepared.values);
    words = std::move(prepared.words);
    for (int id = 0; status && id < weights.graph().size(); ++id) add(weights, id);
  }

 private:
  void add(const StoredWeights& weights, int id) {
    const Node& node = weights.graph()[id];
    const EmbeddedExtent extent = embedded_extent(weights.graph(), node);
    if (extent.layers > 0) layers.push_back(fingerprint_of(weights.graph(), node));
    if (const std::uint32_t order = order_of(weights.graph(), node); order != 0) orders.push_back(order);
    for (const auto part : {&Affine::scale, &Affine::shift})
      for (std::size_t c = 0; c < static_cast<std::size_t>(extent.affines / 2); ++c)
        affines.push_back(static_cast<float>(affine_of(weights.graph(), values_of(node, floats), c).*part));
    if (extent.scales > 0) {
      scales.push_back(weights.quantization(id).scale);
      zero_points.push_back(weights.quantization(id).zero_point);
    }
    if (extent.weight_scales > 0)
      for (const RoleFacts& facts : roles_of(node))
        for (const float scale : weights.tensor<float>(id, facts.role)) weight_scales.push_back(scale);
  }
};

/// `data` is an Embedding, or embedded weights that have been checked against the graph.
inline void restore(StoredWeights& weights, const auto& data) {
  const auto fill = [](auto to, const auto* from) {
    for (auto& value : to) value = *from++;
  };
  const GraphView& graph = weights.graph();
  const List<EmbeddedExtent> places = embedded_places(graph);
  fill(weights.floats(), data.floats.data());
  for (int id = 0; id < graph.size(); ++id) {
    if (graph[id].shares) continue;
    const EmbeddedExtent& at = places[id];
    if (has_own_quantization(graph, graph[id]))
      weights.set_quantization(id, {data.scales.data()[at.scales], data.zero_points.data()[at.scales]});
    if (has_float_weights(graph[id])) continue;
    fill(weights.integers<std::int8_t>(id), data.values.data() + at.values);
    const float* scale = data.weight_scales.data() + at.weight_scales;
    for (const RoleFacts& facts : roles_of(graph[id]))
      for (float& value : weights.tensor<float>(id, facts.role)) value = *scale++;
    const std::span<std::int32_t> words = weights.integers<std::int32_t>(id);
    if (int8_kind(graph, graph[id]) != Int8Kind::convolution)  // They end its record.
      fill(words, data.words.data() + places[id + 1].words - words.size());
    else
      for (int filter = 0; std::int32_t& bias : words) bias = ConvRecord{data.words.data() + at.words}.bias(filter++);
  }
}

}  // namespace constshape::detail
