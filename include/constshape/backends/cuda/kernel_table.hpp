#pragma once

// A network's kernels as a table of plain entries, so that the code that launches them need not be a template.

#include <constshape/backends/cuda/device_plan.hpp>
#include <constshape/backends/cuda/kernel_choice.hpp>
#include <constshape/backends/cuda/launch.hpp>
#include <constshape/backends/cuda/target.hpp>

#include <type_traits>
#include <utility>

namespace constshape::cuda::detail {

template <class Kernel>
concept PacksFp16 = Kernel::in_fp16;

/// `Kernel` computes the step, and `Launched` is what is launched for it.
template <class Kernel, class Launched = Kernel>
KernelEntry entry_of(Scope scope = Scope::step) {
  KernelEntry entry{.scope = scope, .in_fp16 = PacksFp16<Kernel>, .name = Launched::name};
  if constexpr (requires { Kernel::packer; }) entry.pack = Kernel::packer();
  if constexpr (Launched::blocks > 0) entry.launch = launch_of<Launched>();
  if constexpr (requires { Launched::key; }) entry.tile = as_choice(Launched::key, Launched::tiling);
  if constexpr (requires { typename Launched::Sums; }) {
    entry.scratch_bytes = Launched::Sums::scratch_bytes;
    entry.split_tiles = Launched::Sums::tiles;
  }
  return entry;
}

/// The geometry is deduced afresh, because nvcc repeats a kernel's type, as it was first spelt, in a file of its own.
/// A spelling that names the network may not compile there.
template <bool In, bool Second, bool Out, class G, int... Values>
constexpr auto with_halves(Fixed<G, Values...> /*geometry*/) {
  if constexpr (In || Second || Out)
    return WithHalves<Fixed<G, Values...>, In, Second, Out>{};
  else
    return Fixed<G, Values...>{};
}

/// The steps are a pack only in these functions. As the class's they would make each member cost as much as all.
template <class D, class... Extras>
class KernelsOf {
  using Planned = DevicePlanOf<D, Extras...>;
  using S = Settings<Extras...>;
  static_assert(S::target.architecture >= 700 || !S::target.fp16,
                "constshape: Fp16 needs tensor cores, and this build is also for a GPU that has none. Give nvcc an "
                "-arch of sm_70 or later, or set CMAKE_CUDA_ARCHITECTURES.");

 public:
  static constexpr DevicePlan plan = Planned::plan;
  static constexpr bool is_one_kernel = plan.is_small && plan.arena_bytes <= std::int64_t{S::target.shared_bytes()};

  template <int Step, class At = typename Planned::template At<Step>>
  using GeometryAt = decltype(with_halves<At::facts.fp16_input, At::facts.fp16_second, At::facts.fp16_output>(
      Planned::template geometry_at<Step>()));

  /// What computes a step.
  template <int Step>
  static constexpr auto kernel_at() {
    constexpr Duty duty = Planned::template At<Step>::facts.duty;
    if constexpr (duty == Duty::idle)
      return NoKernel{};
    else if constexpr (duty == Duty::fills_patches)
      return typename decltype(patches_at<Step>())::Convolution{};
    else if constexpr (duty == Duty::reads_patches)
      return typename decltype(patches_at<Step - 1>())::Strips{};
    else
      return choose_kernel<GeometryAt<Step>, S, is_one_kernel>();
  }

  /// What is launched for it.
  template <int Step>
  static constexpr auto launched_at() {
    constexpr Duty duty = Planned::template At<Step>::facts.duty;
    if constexpr (is_one_kernel && Step == 0)
      return whole_network(Numbers<inputs>{}, Numbers<steps>{}, Numbers<outputs>{});
    else if constexpr (is_one_kernel || duty == Duty::reads_patches)
      return NoKernel{};
    else if constexpr (duty == Duty::fills_patches)
      return patches_at<Step>();
    else
      return kernel_at<Step>();
  }

  static const KernelEntry* table() { return table_of(Numbers<steps>{}); }

 private:
  static constexpr int inputs = plan.common.graph.totals.inputs;
  static constexpr int outputs = plan.common.graph.totals.outputs.count;
  static constexpr int steps = plan.common.step_count;

  template <int Count>
  using Numbers = std::make_integer_sequence<int, Count>;

  template <int Step>
  static constexpr auto patches_at() {
    return choose_patches<GeometryAt<Step>, GeometryAt<Step + 1>, S>();
  }

  template <int Step, int... Input>
  static constexpr auto arena_step(std::integer_sequence<int, Input...> /*operands*/) {
    return ArenaStep<decltype(kernel_at<Step>()), plan.offset_of(plan.common.steps[Step].result),
                     plan.offset_of(operand(plan.common.graph, plan.common.steps[Step], Input))...>{};
  }

  template <int Port>
  using PortAt =
      ArenaPort<plan.offset_of(plan.common.graph.port_node(Port)), plan.bytes_of(plan.common.graph.port_node(Port))>;

  template <int... Input, int... Step, int... Output>
  static constexpr auto whole_network(std::integer_sequence<int, Input...> /*inputs*/,
                                      std::integer_sequence<int, Step...> /*steps*/,
                                      std::integer_sequence<int, Output...> /*outputs*/) {
    return WholeNetwork<
        plan.arena_bytes, TypeList<PortAt<Input>...>,
        TypeList<decltype(arena_step<Step>(Numbers<operand_count(plan.common.graph, plan.common.steps[Step])>{}))...>,
        TypeList<PortAt<inputs + Output>...>>{};
  }

  static constexpr Scope scope_of(Duty duty) {
    return is_one_kernel ? Scope::network : (duty == Duty::fills_patches ? Scope::two_steps : Scope::step);
  }

  template <int... Step>
  static const KernelEntry* table_of(std::integer_sequence<int, Step...> /*steps*/) {
    static const KernelEntry entries[] = {entry_of<decltype(kernel_at<Step>()), decltype(launched_at<Step>())>(
                                              scope_of(Planned::template At<Step>::facts.duty))...,
                                          {}};
    return entries;
  }
};

template <class D, class... Extras>
const KernelEntry* kernel_table() {
  return KernelsOf<D, Extras...>::table();
}

}  // namespace constshape::cuda::detail
