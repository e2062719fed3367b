#pragma once

// Values that no layer can use. Each message reads on from the tensor's name.

#include <constshape/graph/node.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/status.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace constshape::detail {

/// It tests whole blocks and never stops early, which is what g++ vectorises at -O2.
bool holds_for_all(std::span<const float> values, const auto& test) {
  constexpr std::size_t block = 64;
  unsigned failed = 0;
  for (; values.size() >= block; values = values.subspan(block))
    for (std::size_t i = 0; i < block; ++i) failed |= test(values[i]) ? 0U : 1U;
  for (const float& value : values) failed |= test(value) ? 0U : 1U;
  return failed == 0;
}

inline bool all_zero(std::span<const float> values) {
  return holds_for_all(values, [](float value) { return std::bit_cast<std::uint32_t>(value) == 0; });
}

inline bool all_finite(std::span<const float> values) {
  return holds_for_all(values, [](const float& value) { return is_finite(value); });
}

inline bool may_be_infinite(const Node& node, Role role) {
  return node.op->roles[slot_of(node, role)].use == RoleFacts::Use::constant;
}

inline Status check_finite(std::span<const float> values, bool or_infinite = false) {
  std::size_t bad = all_finite(values) ? values.size() : 0;
  while (bad < values.size() && (or_infinite ? !is_nan(values[bad]) : is_finite(values[bad]))) ++bad;
  if (bad == values.size()) return {};
  if (or_infinite) return failure({"holds NaN at index ", bad, ". A constant may be infinite, but not NaN"});
  return failure({"is not finite: it holds ", std::to_string(values[bad]), " at index ", bad,
                  ". Training may have diverged, or a conversion to 16 bits overflowed"});
}

inline Status check_variance(const GraphView& graph, const Node& node, Role role, std::span<const float> values) {
  const auto vanishes = [epsilon = node.op->epsilon({graph, node})](float variance) { return variance + epsilon <= 0; };
  if (role != Role::variance || node.statistics == 0 || std::none_of(values.begin(), values.end(), vanishes)) return {};
  return Status::error("holds a variance that, with epsilon, is not above 0");
}

}  // namespace constshape::detail
