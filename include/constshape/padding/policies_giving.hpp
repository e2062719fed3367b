#pragma once

#include <constshape/padding/policies.hpp>
#include <constshape/padding/slide.hpp>

#include <cstdint>
#include <string_view>

namespace constshape {

/// The names of some of the library's policies, in the order of docs/policies.md.
class PolicyNames {
 public:
  constexpr int size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr std::string_view operator[](int index) const { return names_[index]; }
  constexpr const std::string_view* begin() const { return names_; }
  constexpr const std::string_view* end() const { return names_ + size_; }

  /// Whether the policy is among them.
  constexpr bool contains(const AnyPolicy& policy) const {
    for (const std::string_view name : *this)
      if (name == policy.name) return true;
    return false;
  }

 private:
  friend constexpr PolicyNames policies_giving(WindowOp op, const Window& window, std::int64_t output);

  std::string_view names_[sizeof detail::built_in_policies / sizeof(AnyPolicy)]{};
  int size_ = 0;
};

/// The policies under which the window gives this output. Those that choose their own pads need a window with none.
constexpr PolicyNames policies_giving(WindowOp op, const Window& window, std::int64_t output) {
  PolicyNames policies;
  for (const AnyPolicy& policy : detail::built_in_policies) {
    const detail::Placed placed = detail::place(policy, op, window);
    if (placed.fault == FaultKind::none && placed.output == output) policies.names_[policies.size_++] = policy.name;
  }
  return policies;
}

}  // namespace constshape
