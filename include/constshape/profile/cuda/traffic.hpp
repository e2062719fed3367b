#pragma once

#include <constshape/backends/cuda/device_plan.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/graph/restriding.hpp>

#include <cstdint>

namespace constshape::cuda::detail {

/// The bytes of tensors and weights that a step reads and writes in global memory, each counted once. In a network that
/// is one kernel, only the inputs and outputs are there.
constexpr std::int64_t traffic_of(const DevicePlan& plan, int index, bool fp16_weights, bool is_one_kernel) {
  const GraphView& graph = plan.common.graph;
  const Step& step = plan.common.steps[index];
  const Node& head = graph[step.head];
  const Duty duty = plan.duties[index];
  const auto bytes = [&](int id, std::int64_t elements) {
    return elements * plan.placements[id].element_bytes(graph[id]);
  };
  const std::int64_t results = graph[head.op->step_per_input ? operand(graph, step, 0) : step.result].shape.size();
  const bool picks = head.op->restrides || head.op->checks_indices;  // At most one element for each result.

  const std::int64_t weights = count_of(head, Element::float32) * (fp16_weights ? 2 : 4) +
                               count_of(head, Element::int8) + count_of(head, Element::int32) * 4;
  std::int64_t total = picks ? smaller(weights, bytes(step.result, results)) : weights;
  for (int port = 0; is_one_kernel && index == 0 && port < graph.ports(); ++port)
    total += plan.bytes_of(graph.port_node(port));
  if (is_one_kernel || duty == Duty::idle) return total;

  for (int i = duty == Duty::reads_patches ? 1 : 0; i < operand_count(graph, step); ++i) {
    const int source = operand(graph, step, i);
    const int view = head.op->reads_strided && i < head.inputs.count ? graph.input_of(head, i) : source;
    const std::int64_t seen = elements_seen(graph, view, source);
    total += bytes(source, picks ? smaller(seen, results) : seen);
  }
  return total + (duty == Duty::fills_patches ? 0 : bytes(step.result, results));
}

}  // namespace constshape::cuda::detail
