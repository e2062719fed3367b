#pragma once

// A network's kernels as a table of plain entries, so that the code that runs them need not be a template.

#include <constshape/cpu/aligned.hpp>
#include <constshape/cpu/kernel.hpp>
#include <constshape/cpu/options.hpp>
#include <constshape/plan/kernels.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <class Steps, class D, class... Extras>
struct KernelsOfSteps;

template <std::size_t... Step, class D, class... Extras>
struct KernelsOfSteps<std::index_sequence<Step...>, D, Extras...> {
  static constexpr Liberty liberty = (std::is_same_v<Extras, NoWinograd> || ...) ? Liberty::packing : Liberty::winograd;

  template <std::size_t Index>
  using At = KernelFor<KernelAt<D, Index, Extras...>, liberty>;

  static const KernelEntry* table() {
    static constexpr KernelEntry entries[] = {KernelEntry::of<At<Step>>()..., {}};
    return entries;
  }

  /// For one thread.
  static constexpr std::int64_t scratch_bytes() {
    constexpr std::int64_t needs[] = {At<Step>::scratch_bytes..., 0};
    std::int64_t most = 0;
    for (const std::int64_t need : needs) most = larger(most, need);
    return in_whole_lines(most);
  }
};

template <class D, class... Extras>
using KernelsOf = KernelsOfSteps<std::make_index_sequence<plan_of<D>.step_count>, D, Extras...>;

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
