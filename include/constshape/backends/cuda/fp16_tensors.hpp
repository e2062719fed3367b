#pragma once

// Which tensors Fp16 keeps in fp16: those that only convolutions read, and those on the way from one convolution to
// another through steps that keep their range. So what comes before the first and after the last stays float, and so
// do variances, logits and a transformer's running sum.

#include <constshape/backends/cuda/step_traits.hpp>
#include <constshape/graph/list.hpp>
#include <constshape/plan/plan.hpp>

namespace constshape::cuda::detail {

class Fp16Tensors {
 public:
  /// `owners` has, for each node, the one whose memory holds it. `idle` steps touch nothing.
  constexpr Fp16Tensors(const PlanView& plan, const StepTraits* traits, const int* owners, const bool* idle)
      : graph_(plan.graph), owners_(owners), uses_(plan.graph.size(), {}) {
    for (int port = 0; port < graph_.ports(); ++port) uses_of(graph_.port_node(port)).possible = false;
    for (int s = 0; s < plan.step_count; ++s)
      if (!idle[s]) follow_forwards(plan.steps[s], traits[s]);
    for (int s = plan.step_count - 1; s >= 0; --s)
      if (!idle[s]) follow_backwards(plan.steps[s], traits[s]);
  }

  constexpr bool has(int id) const {
    const Uses& uses = uses_[owners_[id]];
    return graph_[id].element == Element::float32 && uses.possible && uses.before_convolution &&
           (uses.after_convolution || uses.only_convolved);
  }

 private:
  struct Uses {
    bool possible = true;
    bool only_convolved = true;
    bool after_convolution = false;
    bool before_convolution = false;
  };

  constexpr Uses& uses_of(int id) { return uses_[owners_[id]]; }

  constexpr void follow_forwards(const Step& step, const StepTraits& traits) {
    bool follows = traits.convolves;
    for (int i = 0; i < operand_count(graph_, step); ++i) {
      Uses& read = uses_of(operand(graph_, step, i));
      read.possible = read.possible && traits.takes_fp16;
      read.only_convolved = read.only_convolved && traits.convolves && i == 0;
      follows = follows || (traits.keeps_range && read.after_convolution);
    }
    for (int i = 0; i < graph_[step.head].outputs; ++i) {
      Uses& written = uses_of(step.result + i);
      written.possible = written.possible && traits.takes_fp16;
      written.after_convolution = written.after_convolution || follows;
    }
  }

  constexpr void follow_backwards(const Step& step, const StepTraits& traits) {
    const bool leads_on = traits.keeps_range && uses_of(step.result).before_convolution;
    for (int i = 0; i < operand_count(graph_, step); ++i)
      if (leads_on || (traits.convolves && i == 0)) uses_of(operand(graph_, step, i)).before_convolution = true;
  }

  GraphView graph_;
  const int* owners_;
  List<Uses> uses_;  ///< For each owner.
};

}  // namespace constshape::cuda::detail
