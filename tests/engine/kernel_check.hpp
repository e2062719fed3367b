#pragma once

#include <constshape/cpu.hpp>

#include <string_view>

#include "support/against_reference.hpp"
#include "support/task_by_task.hpp"

namespace test {

template <class Net, class... Extras>
constexpr std::string_view last_kernel = cs::cpu::detail::KernelsOf<typename Net::Declaration, Extras...>::template At<
    cs::detail::plan_of<typename Net::Declaration>.step_count - 1>::name;

/// Checks a network against the reference, and that it ends in the kernel that the case is meant to reach.
template <auto Function, class... Inputs>
void check_kernel(std::string_view kernel) {
  using Net = cs::Network<Function, Inputs...>;
  CHECK(last_kernel<Net>.substr(0, kernel.size()) == kernel);
  check_against_reference<TaskByTask, Net>();
}

/// A network of one layer, from the options of the shape aliases.
template <class Rule, class... Options>
constexpr cs::Tensor layer(cs::Tensor x) {
  return cs::detail::WithOptions<Rule, Options...>::apply(x);
}

}  // namespace test
