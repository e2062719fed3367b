#pragma once

#include <constshape/cpu/int8/kernel.hpp>
#include <constshape/cpu/kernel.hpp>
#include <constshape/cpu/program.hpp>
#include <constshape/plan/arena_output.hpp>
#include <constshape/plan/kernels.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/weights.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA {
namespace detail {

template <class K>
constexpr KernelEntry entry_of() {
  if constexpr (is_tiled<K>)
    return {&run_kernel<K, true>, &ConvKernel<K, true>::pack};
  else if constexpr (has_int8_kernel<K>)
    return {nullptr, nullptr, int8_entry<K>()};
  else
    return {&run_kernel<K, true>};
}

template <class D, class... UserLayers, std::size_t... Step>
const KernelEntry* kernel_table(std::index_sequence<Step...> /*steps*/) {
  static constexpr KernelEntry table[] = {entry_of<KernelAt<D, Step, UserLayers...>>()..., {}};
  return table;
}

template <class D, class... UserLayers, std::size_t... Step>
constexpr std::int64_t most_scratch(std::index_sequence<Step...> /*steps*/) {
  constexpr std::int64_t needs[] = {int8_scratch_bytes<KernelAt<D, Step, UserLayers...>>()..., 0};
  std::int64_t most = 0;
  for (const std::int64_t need : needs) most = larger(most, need);
  return most;
}

template <class D, class... UserLayers>
constexpr std::int64_t working_bytes() {
  if constexpr (has_int8(graph_of<D>))
    return checked_add(arena_of<D>.bytes,
                       most_scratch<D, UserLayers...>(std::make_index_sequence<plan_of<D>.step_count>{}));
  else
    return arena_of<D>.bytes;
}

}  // namespace detail

/// Runs a network with vector kernels that are instantiated from its shapes. `UserLayers` are the types of the
/// network's own layers. All memory is allocated by the constructor.
///
/// One thread uses an engine at a time. For another thread, copy it: the copy shares the packed weights.
template <class Net, class... UserLayers>
class Engine {
  using Checked = typename detail::Report<detail::Runnable<Net, UserLayers...>>::Network;
  using D = typename Checked::Declaration;

 public:
  /// Its working memory. That is more than the network's `arena_bytes`, since its kernels work in any order, and
  /// those for int8 have scratch memory, whose size depends on the instruction set.
  static constexpr std::int64_t arena_bytes =
      detail::Report<detail::ArenaCheck<detail::working_bytes<D, UserLayers...>()>>::bytes;

  explicit Engine(const Weights<Net>& weights);

  template <detail::Weightless Same = Net>
  Engine() : Engine(Weights<Same>()) {}

  /// A failure if the weights of an int8 layer were refused. Running such an engine ends the program with the message.
  const Status& status() const noexcept { return program_.int8().status; }

  /// The scale and zero point of an int8 input or output.
  template <int Index = 0>
  Quantization input_quantization() const noexcept {
    return program_.int8().template input_quantization<Checked, Index>();
  }

  template <int Index = 0>
  Quantization output_quantization() const noexcept {
    return program_.int8().template output_quantization<Checked, Index>();
  }

  /// Takes a View or a Buffer for each input, then for each output. It never allocates, throws or locks.
  template <class... Tensors>
  void run(Tensors&&... tensors) noexcept {
    if constexpr (!detail::Report<detail::ArgumentCheck<Checked, false, Tensors...>>::failed &&
                  !detail::is_invalid<Checked>) {
      using Feedback = detail::FeedbackCheck<D, Tensors...>;
      if constexpr (Feedback::failed) detail::ErrorOf<Feedback>::report();
      int port = 0;
      (copy_in(port++, tensors), ...);
      run();
      port = 0;
      (copy_out(port++, tensors), ...);
    }
  }

  // To do without buffers of your own, fill `input()`, call `run()` and read `output()`. They lie in the arena, so
  // running overwrites the inputs, and filling an input can overwrite the outputs.
  template <int Index = 0>
  auto input() noexcept {
    using Type = typename Checked::template InputAt<Index>;
    return View<ElementOf<Type>, ShapeOf<Type>>(reinterpret_cast<ElementOf<Type>*>(program_.tensor(Index)));
  }

  void run() noexcept { program_.run(); }

  template <int Index = 0>
  auto output() noexcept {
    using Type = typename Checked::template OutputAt<Index>;
    return detail::ArenaOutput<D, ElementOf<Type>, ShapeOf<Type>>(
        reinterpret_cast<ElementOf<Type>*>(program_.tensor(graph.output(Index))));
  }

 private:
  static constexpr detail::GraphView graph = detail::graph_of<D>;

  void copy_in(int port, const auto& tensor) {
    if (port < graph.totals.inputs && static_cast<const void*>(tensor.data()) != program_.tensor(port))
      std::memmove(program_.tensor(port), tensor.data(), tensor.size() * sizeof *tensor.data());
  }

  template <class T>
  void copy_out(int port, T& tensor) {
    if constexpr (!std::is_const_v<detail::Pointee<T>>)
      if (port >= graph.totals.inputs)
        std::memmove(tensor.data(), program_.tensor(port_node(graph, port)), tensor.size() * sizeof *tensor.data());
  }

  detail::Program program_;
};

// Outside the class, so that after `extern template` the kernels are compiled in one file only.
template <class Net, class... UserLayers>
Engine<Net, UserLayers...>::Engine(const Weights<Net>& weights)
    : program_(detail::plan_of<D>, detail::working_bytes<D, UserLayers...>(),
               detail::kernel_table<D, UserLayers...>(std::make_index_sequence<detail::plan_of<D>.step_count>{}),
               weights.values(), detail::prepared_int8(weights)) {}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA
