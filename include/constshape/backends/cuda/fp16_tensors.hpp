#pragma once

// Which tensors Fp16 keeps in fp16: those that only convolutions read, and those on the way from one convolution to
// another through steps that keep their range. So what comes before the first and after the last stays float, and so
// do variances, logits and a transformer's running sum.

#include <constshape/backends/cuda/step_traits.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/plan/plan.hpp>

namespace constshape::cuda::detail {

/// `owners` has, for each node, the one whose memory holds it. The result is for those owners.
constexpr List<bool> find_fp16_tensors(const PlanView& plan, const StepTraits* traits, const int* owners,
                                       const bool* idle) {
  struct Uses {
    bool possible = true;
    bool only_convolved = true;
    bool after_convolution = false;
    bool before_convolution = false;
  };
  const GraphView& graph = plan.graph;
  List<Uses> uses(graph.size(), {});
  for (int port = 0; port < graph.ports(); ++port) uses[owners[graph.port_node(port)]].possible = false;

  for (int s = 0; s < plan.step_count; ++s) {
    if (idle[s]) continue;
    const Step& step = plan.steps[s];
    bool follows = traits[s].convolves;
    for (int i = 0; i < operand_count(graph, step); ++i) {
      Uses& read = uses[owners[operand(graph, step, i)]];
      read.possible = read.possible && traits[s].takes_fp16;
      read.only_convolved = read.only_convolved && traits[s].convolves && i == 0;
      follows = follows || (traits[s].keeps_range && read.after_convolution);
    }
    Uses& written = uses[owners[step.result]];
    written.possible = written.possible && traits[s].takes_fp16;
    written.after_convolution = written.after_convolution || follows;
    for (int i = 1; i < graph[step.head].outputs; ++i) uses[step.head + i].possible = false;
  }

  for (int s = plan.step_count - 1; s >= 0; --s) {
    const Step& step = plan.steps[s];
    const bool leads_on = traits[s].keeps_range && uses[owners[step.result]].before_convolution;
    for (int i = 0; !idle[s] && i < operand_count(graph, step); ++i)
      if (leads_on || (traits[s].convolves && i == 0)) uses[owners[operand(graph, step, i)]].before_convolution = true;
  }

  List<bool> in_fp16(graph.size(), false);
  for (int id = 0; id < graph.size(); ++id)
    in_fp16[id] = graph[id].element == Element::float32 && uses[id].possible && uses[id].before_convolution &&
                  (uses[id].after_convolution || uses[id].only_convolved);
  return in_fp16;
}

}  // namespace constshape::cuda::detail
