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

template <class D, std::size_t Index, class... Extras>
using KernelAlone = KernelFor<KernelAt<D, Index, Extras...>,
                              (std::is_same_v<Extras, NoWinograd> || ...) ? Packing::reordered : Packing::winograd>;

template <std::size_t Steps>
struct Flows {
  RowFlow of[Steps + 1];
};

/// The steps are a pack only in these functions. As a class's they would make each member cost as much as all.
template <class D, class... Extras>
class KernelsOf {
  static constexpr std::size_t count = plan_of<D>.step_count;
  using Steps = std::make_index_sequence<count>;

  template <std::size_t... Step>
  static constexpr Flows<count> flows_of(std::index_sequence<Step...> /*steps*/) {
    return {{KernelAlone<D, Step, Extras...>::flow...}};
  }

  static constexpr Flows<count> flows = flows_of(Steps{});
  static constexpr FrozenList<bool, count> links{
      find_links(graph_of<D>, timetable_of<D>, flows.of, (std::is_same_v<Extras, EagerChains> || ...))};

  static constexpr std::int64_t ring_bytes(std::size_t step) {
    return links.items[step] ? in_whole_lines(flows.of[step].row_bytes * flows.of[step + 1].input_rows()) : 0;
  }

 public:
  template <std::size_t Index>
  using At = decltype(place_in_chain<KernelAlone<D, Index, Extras...>, (Index > 0 && links.items[Index - 1]),
                                     links.items[Index]>());

  static const KernelEntry* table() { return table_of(Steps{}); }

  static constexpr const PlanView& plan() {
    if constexpr (std::count(links.items, links.items + count, true) > 0)
      return ChainedPlan<D, links>::view;
    else
      return plan_of<D>;
  }

  /// For one thread.
  static constexpr std::int64_t scratch_bytes() { return scratch_of(Steps{}); }

  static constexpr KernelSet set() { return {instruction_set, &plan(), table, scratch_bytes()}; }

 private:
  template <std::size_t... Step>
  static const KernelEntry* table_of(std::index_sequence<Step...> /*steps*/) {
    static constexpr KernelEntry entries[] = {KernelEntry::of<At<Step>>(ring_bytes(Step))..., {}};
    return entries;
  }

  /// The rings of a chain lie in it, one after another.
  template <std::size_t... Step>
  static constexpr std::int64_t scratch_of(std::index_sequence<Step...> /*steps*/) {
    constexpr std::int64_t needs[] = {At<Step>::scratch_bytes..., 0};
    std::int64_t most = 0;
    std::int64_t rings = 0;
    for (std::size_t step = 0; step <= count; ++step) {
      rings = links.items[step] ? rings + ring_bytes(step) : 0;
      most = larger(most, larger(needs[step], rings));
    }
    return in_whole_lines(most);
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
