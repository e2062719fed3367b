#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/state/layer.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::reference::detail {

/// Calls `visit(elements, what is taken off each)` with a layer's state, in the type of its tensor.
void with_state(const Call& call, const auto& visit) {
  switch (call.node.element) {
    case Element::float32: return visit(static_cast<float*>(call.state), 0);
    case Element::int8: return visit(static_cast<std::int8_t*>(call.state), PadRecord{call.record}.element());
    case Element::uint8: return visit(static_cast<std::uint8_t*>(call.state), 0);
    case Element::int16: return visit(static_cast<std::int16_t*>(call.state), 0);
    case Element::int32: return visit(static_cast<std::int32_t*>(call.state), 0);
    case Element::boolean: return visit(static_cast<bool*>(call.state), 0);
  }
}

inline void read_state(const Call& call, Array& out) {
  with_state(call, [&]<class T>(const T* kept, int zero) {
    for (double& value : out.values) {
      const auto element = static_cast<double>(*kept++);
      value = zero == 0 ? element : static_cast<std::int8_t>(static_cast<int>(element) + zero);
    }
  });
}

inline void write_state(const Call& call, Array& /*out*/) {
  with_state(call, [&]<class T>(T* kept, int zero) {
    for (const double value : call.in().values)
      *kept++ = zero == 0 ? static_cast<T>(value) : static_cast<T>(static_cast<int>(value) - zero);
  });
}

inline const Reference state_reference{StateOp::id, read_state};
inline const Reference update_reference{UpdateOp::id, write_state};

}  // namespace constshape::reference::detail
