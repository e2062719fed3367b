#pragma once

// Which tensors Fp16 keeps in fp16. Those that only convolutions read would be rounded anyway. Others must be on the
// way from one convolution to another, and all that they are made from or read by must keep their range. So what comes
// before the first and after the last stays float, and so does a power, a masked sum, or what a layer norm reads.

#include <constshape/backends/cuda/step_traits.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/plan/plan.hpp>

namespace constshape::cuda::detail {

class Fp16Tensors {
 public:
  /// `owners` has, for each node, the one whose memory holds it.
  constexpr Fp16Tensors(const GraphView& graph, const int* owners)
      : graph_(graph), owners_(owners), uses_(graph.size(), {}) {}

  /// Until this call it has none. `idle` steps touch nothing.
  constexpr void find(const PlanView& plan, const StepTraits* traits, const bool* idle) {
    for (int port = 0; port < graph_.ports(); ++port) uses_of(graph_.port_node(port)).possible = false;
    for (int id = 0; id < graph_.totals.inputs; ++id) uses_of(id).moderate = uses_of(id).bounded = false;
    for (int s = 0; s < plan.step_count; ++s)
      if (!idle[s]) follow_forwards(plan.steps[s], traits[s]);
    for (int s = plan.step_count - 1; s >= 0; --s)
      if (!idle[s]) follow_backwards(plan.steps[s], traits[s]);
  }

  constexpr bool has(int id) const {
    const Uses& uses = uses_[owners_[id]];
    return uses.before_convolution && uses.possible && (uses.moderate || uses.only_convolved) &&
           graph_[id].element == Element::float32;
  }

 private:
  struct Uses {
    bool possible = true;
    bool only_convolved = true;
    bool moderate = true;  ///< It is about as large as the results of convolutions.
    bool bounded = true;   ///< It can be a gate.
    bool before_convolution = false;
  };

  constexpr Uses& uses_of(int id) { return uses_[owners_[id]]; }

  constexpr bool keeps_range(const Step& step, const StepTraits& traits) {
    const auto is_gate = [&](int i) { return uses_of(operand(graph_, step, i)).bounded; };
    return traits.keeps_range && (!traits.multiplies_tensors || is_gate(0) || is_gate(1));
  }

  constexpr void follow_forwards(const Step& step, const StepTraits& traits) {
    const bool keeps = keeps_range(step, traits);
    bool moderate = keeps && operand_count(graph_, step) > 0;
    for (int i = 0; i < operand_count(graph_, step); ++i) {
      Uses& read = uses_of(operand(graph_, step, i));
      const bool convolved = traits.convolves && i == 0;
      read.possible = read.possible && traits.takes_fp16 && (convolved || keeps);
      read.only_convolved = read.only_convolved && convolved;
      moderate = moderate && (convolved || read.moderate);
    }
    for (int i = 0; i < graph_[step.head].outputs; ++i) {
      Uses& written = uses_of(step.result + i);
      written.possible = written.possible && traits.takes_fp16;
      written.moderate = written.moderate && (moderate || traits.is_bounded);
      written.bounded = written.bounded && traits.is_bounded;
    }
  }

  constexpr void follow_backwards(const Step& step, const StepTraits& traits) {
    const bool leads_on = keeps_range(step, traits) && uses_of(step.result).before_convolution;
    for (int i = 0; i < operand_count(graph_, step); ++i)
      if (leads_on || (traits.convolves && i == 0)) uses_of(operand(graph_, step, i)).before_convolution = true;
  }

  GraphView graph_;
  const int* owners_;
  List<Uses> uses_;  ///< For each owner.
};

}  // namespace constshape::cuda::detail
