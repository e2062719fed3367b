#pragma once

// One program for several processors: a network's kernels are compiled again for each, in a file of their own that
// shares no code with the others. Only constant data leaves it, and its static constructors wait until it is chosen.

#include <constshape/backends/cpu/kernel_table.hpp>
#include <constshape/backends/cpu/saturate.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/target/features.hpp>

#include <cstdint>
#include <initializer_list>

namespace constshape::cpu {

/// The kernels of `Engine<Net, Extras...>`, built with other flags. `variant` makes one.
template <class Net, class... Extras>
class Variant {
 public:
  constexpr Variant(constshape::detail::Features needs, const any_target::KernelSet* kernels)
      : needs_(needs), kernels_(kernels) {}

  /// Those of the first variant that a processor with these features can run.
  static any_target::KernelSet first_for(constshape::detail::Features features, std::initializer_list<Variant> variants,
                                         const any_target::KernelSet& otherwise) {
    for (const Variant& variant : variants)
      if ((variant.needs_ & ~features) == 0) return variant.start();
    return otherwise;
  }

 private:
  const any_target::KernelSet& start() const {
    kernels_->construct_statics();
    return *kernels_;
  }

  constshape::detail::Features needs_;
  const any_target::KernelSet* kernels_;
};

inline namespace CONSTSHAPE_DETAIL_ISA {
namespace detail {

#ifdef CONSTSHAPE_VARIANT
// The linker marks the ends of a section with these names. They are null if there is no such section.
using Constructor = void (*)();
[[gnu::weak]] extern const Constructor first_constructor[] __asm__(
    "__start_init_" CONSTSHAPE_DETAIL_SPELL(CONSTSHAPE_VARIANT));
[[gnu::weak]] extern const Constructor end_of_constructors[] __asm__(
    "__stop_init_" CONSTSHAPE_DETAIL_SPELL(CONSTSHAPE_VARIANT));
#endif

/// The build renames the section that lists a variant's static constructors, so that the loader does not run them.
inline void construct_statics() {
#ifdef CONSTSHAPE_VARIANT
  [[maybe_unused]] static const bool once = [] {
    for (const Constructor* next = first_constructor; next != end_of_constructors; ++next) (*next)();
    return true;
  }();
#endif
}

template <class Net, class... Extras>
inline constexpr KernelSet variant_kernels = [] {
  KernelSet kernels = KernelsOf<typename Report<Runnable<Net, Extras...>>::Network::Declaration, Extras...>::set();
  kernels.construct_statics = construct_statics;
  kernels.saturate_float = saturate<float>;
  kernels.saturate_int8 = saturate<std::int8_t>;
  return kernels;
}();

}  // namespace detail

/// The variant for this file's own flags.
template <class Net, class... Extras>
inline constexpr Variant<Net, Extras...> variant{detail::built_features, &detail::variant_kernels<Net, Extras...>};

}  // namespace CONSTSHAPE_DETAIL_ISA
}  // namespace constshape::cpu
