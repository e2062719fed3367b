#pragma once

// Layers whose output depends on one element of each input.

#include <constshape/backends/reference/call.hpp>
#include <constshape/primitives/dispatch.hpp>

#include <cmath>
#include <cstddef>

namespace constshape::reference::detail {

inline void activation(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return activate(call.node.activation, static_cast<float>(call.in()[at])); });
}

inline void binary(const Call& call, Array& out) {
  out.fill([&](const Index& at) {
    const double other = call.node.inputs.count == 2 ? call.in(1)[at] : double{call.node.value};
    return call.node.scalar_first ? combine(call.node.arithmetic, other, call.in()[at])
                                  : combine(call.node.arithmetic, call.in()[at], other);
  });
}

inline void prelu(const Call& call, Array& out) {
  out.fill(
      [&](const Index& at) { return combine(Arithmetic::prelu, call.in()[at], call.parameter(Role::weight, at, 0)); });
}

inline void batch_norm_or_scale(const Call& call, Array& out) {
  out.fill([&](const Index& at) {
    double x = call.in()[at];
    if (call.node.op == Op::batch_norm)
      x = (x - call.parameter(Role::mean, at, 0)) /
          std::sqrt(call.parameter(Role::variance, at, 1) + double{call.node.value});
    return x * call.parameter(Role::weight, at, 1) + call.parameter(Role::bias, at, 0);
  });
}

inline void constant(const Call& call, Array& out) {
  for (std::size_t i = 0; i < out.values.size(); ++i)
    out.values[i] =
        call.node.weights > 0 ? call.values(Role::weight, i, 0) : call.graph.real(call.node, static_cast<int>(i));
}

}  // namespace constshape::reference::detail
