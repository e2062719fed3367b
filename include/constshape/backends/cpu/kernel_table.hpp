#pragma once

// A network's kernels as a table of plain entries, so that the code that runs them need not be a template.

#include <constshape/backends/common/kernels.hpp>
#include <constshape/backends/cpu/aligned.hpp>
#include <constshape/backends/cpu/chains.hpp>
#include <constshape/backends/cpu/kernel.hpp>
#include <constshape/backends/cpu/options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template <class Impl, bool FromRing, bool ToRing>
constexpr auto place_in_chain() {
  if constexpr (FromRing || ToRing)
    return typename Impl::template Chained<FromRing, ToRing>{};
  else
    return Impl{};
}

template <class Steps, class D, class... Extras>
class KernelsOfSteps;

template <std::size_t... Step, class D, class... Extras>
class KernelsOfSteps<std::index_sequence<Step...>, D, Extras...> {
  static constexpr Packing packing =
      (std::is_same_v<Extras, NoWinograd> || ...) ? Packing::reordered : Packing::winograd;
  static constexpr bool eager = (std::is_same_v<Extras, EagerChains> || ...);

  template <std::size_t Index>
  using Alone = KernelFor<KernelAt<D, Index, Extras...>, packing>;

  static constexpr RowFlow flows[] = {Alone<Step>::flow..., {}};
  static constexpr FrozenList<bool, sizeof...(Step)> links{find_links(graph_of<D>, timetable_of<D>, flows, eager)};

  static constexpr std::int64_t ring_bytes(std::size_t step) {
    return links.items[step] ? in_whole_lines(flows[step].row_bytes * flows[step + 1].input_rows()) : 0;
  }

 public:
  template <std::size_t Index>
  using At = decltype(place_in_chain<Alone<Index>, (Index > 0 && links.items[Index - 1]), links.items[Index]>());

  static const KernelEntry* table() {
    static constexpr KernelEntry entries[] = {KernelEntry::of<At<Step>>(ring_bytes(Step))..., {}};
    return entries;
  }

  static constexpr const PlanView& plan() {
    if constexpr (std::count(links.items, links.items + sizeof...(Step), true) > 0)
      return ChainedPlan<D, links>::view;
    else
      return plan_of<D>;
  }

  /// For one thread. The rings of a chain lie in it, one after another.
  static constexpr std::int64_t scratch_bytes() {
    constexpr std::int64_t needs[] = {At<Step>::scratch_bytes..., 0};
    std::int64_t most = 0;
    std::int64_t rings = 0;
    for (std::size_t step = 0; step < std::size(needs); ++step) {
      rings = links.items[step] ? rings + ring_bytes(step) : 0;
      most = larger(most, larger(needs[step], rings));
    }
    return in_whole_lines(most);
  }

  static constexpr KernelSet set() { return {instruction_set, &plan(), table, scratch_bytes()}; }
};

template <class D, class... Extras>
using KernelsOf = KernelsOfSteps<std::make_index_sequence<plan_of<D>.step_count>, D, Extras...>;

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
