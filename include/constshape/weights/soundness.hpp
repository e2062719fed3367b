#pragma once

// Values that no layer can use. Each message reads on from the tensor's name.

#include <constshape/graph/node.hpp>
#include <constshape/weights/parameters.hpp>
#include <constshape/weights/status.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace constshape::detail {

inline bool is_finite_value(const float& value) { return is_finite(value); }

inline Status check_finite(const std::vector<float>& values) {
  const auto bad = std::find_if_not(values.begin(), values.end(), is_finite_value);
  if (bad == values.end()) return {};
  return Status::error("is not finite: it holds " + std::to_string(*bad) + " at index " +
                       std::to_string(bad - values.begin()) +
                       ". Training may have diverged, or a conversion to 16 bits overflowed");
}

inline Status check_variance(const Node& node, Role role, const std::vector<float>& values) {
  if (role != Role::variance ||
      std::none_of(values.begin(), values.end(), [&](float v) { return v + node.value <= 0; }))
    return {};
  return Status::error("holds a variance that, with epsilon, is not above 0");
}

}  // namespace constshape::detail
