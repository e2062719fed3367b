#pragma once

// The kernel of each step, as a type.

#include <constshape/plan/custom_kernel.hpp>
#include <constshape/plan/int8_lowering.hpp>
#include <constshape/plan/lowering.hpp>
#include <constshape/plan/plan.hpp>
#include <constshape/primitives/geometry.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace constshape::detail {

template <class D, int Index, class... UserLayers>
struct StepKernel {
  static constexpr auto geometry() {
    constexpr PlanView plan = plan_of<D>;
    constexpr Step step = plan.steps[Index];
    constexpr Op op = plan.graph[step.head].op;
    using Out = ElementType<plan.graph[step.head].element>;
    const Lowering lower(plan, Index);

    if constexpr (op == Op::custom)
      return lower_custom<D, step.head, UserLayers...>(std::make_index_sequence<plan.graph[step.head].inputs.count>{});
    else if constexpr (computes_in_int8(plan.graph, plan.graph[step.head]))
      return int8_geometry<op, int8_form(plan.graph, plan.graph[step.head]), plan.graph[step.head].depthwise>(
          plan.graph, step, lower);
    else if constexpr (op == Op::conv_transpose)
      return ConvTranspose{lower.conv()};
    else if constexpr (is_depthwise(plan.graph, plan.graph[step.head]))
      return Depthwise{lower.conv()};
    else if constexpr (is_convolution(op))
      return lower.conv();
    else if constexpr (op == Op::pool || op == Op::adaptive_pool)
      return lower.pool();
    else if constexpr (is_elementwise(op))
      return lower.map();
    else if constexpr (op == Op::lrn)
      return lower.lrn();
    else if constexpr (op == Op::resize && !std::is_same_v<Out, float>)
      return Nearest<Out>{lower.resize()};
    else if constexpr (op == Op::resize)
      return lower.resize();
    else if constexpr (op == Op::reduce)
      return lower.reduce();
    else if constexpr (op == Op::argmax)
      return lower.argmax();
    else if constexpr (op == Op::softmax)
      return Softmax{lower.rows()};
    else if constexpr (op == Op::layer_norm)
      return lower.layer_norm();
    else if constexpr (op == Op::pad)
      return lower.template padding<Out>();
    else if constexpr (op == Op::cast)
      return lower.template copy<ElementType<plan.graph[operand(plan.graph, step, 0)].element>, Out>();
    else
      return lower.template copy<Out, Out>();
  }
};

template <class D, int Index, class... UserLayers>
using KernelAt = typename Fix<StepKernel<D, Index, UserLayers...>>::Type;

/// The tensors of a step, in an arena at this address. It may be on a device: nothing is read.
inline Operands bind_tensors(const PlanView& plan, const Step& step, std::byte* arena) {
  Operands io;
  for (int i = 0; i < operand_count(plan.graph, step); ++i)
    io.inputs[i] = arena + plan.offset_of(operand(plan.graph, step, i));
  io.output = arena + plan.offset_of(step.result);
  return io;
}

}  // namespace constshape::detail
