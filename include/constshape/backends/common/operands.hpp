#pragma once

#include <constshape/plan/schedule.hpp>
#include <constshape/primitives/geometry.hpp>

#include <cstddef>

namespace constshape::detail {

/// Points a step at its tensors, each of which lies at `address_of(its node)`, and at its part of the state.
void bind_tensors(Operands& io, const GraphView& graph, const Step& step, const auto& address_of, std::byte* state) {
  const Node& head = graph[step.head];
  for (int i = 0; i < operand_count(graph, step); ++i) io.inputs[i] = address_of(operand(graph, step, i));
  io.output = address_of(step.result);
  for (int i = 1; i < head.outputs; ++i) io.later_outputs[i - 1] = address_of(step.head + i);
  if (uses_state(head)) io.state = state + head.state_offset * state_word_bytes;
}

}  // namespace constshape::detail
