#pragma once

#include <constshape/ops/activation/layer.hpp>
#include <constshape/ops/common/reference.hpp>
#include <constshape/primitives/dispatch.hpp>

namespace constshape::reference::detail {

inline void activation(const Call& call, Array& out) {
  const auto f = call.options<Activation>();
  if (!call.in_int8)
    out.fill([&](const Index& at) { return activate(f, static_cast<float>(call.in()[at])); });
  else if (f.clips())
    out.fill([&](const Index& at) { return ClipRecord{call.record}.result(as_int8(call.in()[at])); });
  else
    look_up(call, out);
}

inline void prelu(const Call& call, Array& out) {
  out.fill(
      [&](const Index& at) { return combine(Arithmetic::prelu, call.in()[at], call.parameter(Role::weight, at, 0)); });
}

inline const Reference activation_reference{ActivationOp::id, activation};
inline const Reference prelu_reference{PreluOp::id, prelu};

}  // namespace constshape::reference::detail
