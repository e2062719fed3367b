#pragma once

// The part of the runner that depends on the network. It hands the kernels to the rest as constant data.

#include <constshape/backends/cpu/kernel_table.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/embedding.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace constshape::cpu {

/// An input or an output of a network.
struct NpyPort {
  const char* name;        ///< For messages.
  const char* type;        ///< Of the elements in its file, as safetensors spells it: "F32", "I64", "BOOL"...
  std::int32_t limit = 0;  ///< Unless it is 0, an integer of greater magnitude is refused.
};

inline namespace CONSTSHAPE_DETAIL_ISA {
namespace detail {

struct Job {
  std::span<char* const> argv;
  const char* name;
  std::span<const NpyPort> inputs;
  std::span<const NpyPort> outputs;
  KernelSet kernels;
  void (*restore_embedded)(StoredWeights&);
};

/// The parameters spare a program from compiling what it cannot need.
template <bool Int8, bool Embedded>
int run_job(const Job& job);

}  // namespace detail

/// A whole `main` for the program `name`, with the arguments that docs/importing.md lists. `Extras` are those of
/// `Engine`. Unless embedded weights come last, it loads the file that its first argument names. It returns 0, or 1 if
/// a file is at fault, or 2 if the arguments are.
template <class Net, class... Extras, std::size_t Inputs, std::size_t Outputs, EmbeddedWeights... Embedded>
  requires(sizeof...(Embedded) <= 1)
int run_command_line(int argc, char** argv, const char* name, const NpyPort (&inputs)[Inputs],
                     const NpyPort (&outputs)[Outputs], const Embedded&... /*weights*/) {
  using namespace detail;
  using Checked = typename Report<Runnable<Net, Extras...>>::Network;
  using D = typename Checked::Declaration;
  if constexpr ((is_invalid<Checked> || ... || Report<EmbeddedCheck<Checked, Embedded>>::failed)) {
    return 1;  // The error has been reported, and no other should follow.
  } else {
    static_assert(Inputs == Net::input_count && Outputs == Net::output_count,
                  "constshape: give run_command_line one NpyPort for each input and each output of the network.");
    const auto restore_embedded = []([[maybe_unused]] StoredWeights& weights) { (restore(weights, Embedded{}), ...); };
    return run_job < has_int8(graph_of<D>),
           sizeof...(Embedded) ==
               1 > ({{argv, argv + argc}, name, inputs, outputs, KernelsOf<D, Extras...>::set(), restore_embedded});
  }
}

}  // namespace CONSTSHAPE_DETAIL_ISA
}  // namespace constshape::cpu
