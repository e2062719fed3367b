#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/state/layer.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::reference::detail {

/// Calls `visit(elements, what is taken off each)` with a layer's state, in the type of its tensor.
void with_state(const Call& call, const auto& visit) {
  const int zero = call.in_int8 ? PadRecord{call.record}.element() : 0;
  with_element_type(call.node.element, [&]<class T>(T /*zero*/) { visit(static_cast<T*>(call.state), zero); });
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
