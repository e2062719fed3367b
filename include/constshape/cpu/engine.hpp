#pragma once

#include <constshape/cpu/kernel_table.hpp>
#include <constshape/cpu/options.hpp>
#include <constshape/cpu/program.hpp>
#include <constshape/plan/arena_output.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/int8_prepare.hpp>
#include <constshape/weights/weights.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA {
namespace detail {

/// For the profiler and the tests.
struct Inside {
  static Program& program(auto& engine) { return engine.program_; }
};

constexpr bool is_thread_count(int threads) { return threads >= 1 && threads <= max_threads; }

/// An engine's status is that of its int8 preparation, so a bad option is noted there.
inline PreparedInt8 with_options_checked(PreparedInt8 prepared, EngineOptions options) {
  if (!is_thread_count(options.threads))
    prepared.status = Status::error("threads is " + std::to_string(options.threads) + ", and must be from 1 to " +
                                    std::to_string(max_threads));
  return prepared;
}

}  // namespace detail

/// Runs a network with vector kernels that are instantiated from its shapes. `Extras` are the types of the
/// network's own layers, and options such as `NoWinograd`. All memory is allocated by the constructor.
///
/// One thread uses an engine at a time. For another thread, copy it: the copy shares the packed weights.
template <class Net, class... Extras>
class Engine {
  using Checked = typename detail::Report<detail::Runnable<Net, Extras...>>::Network;
  using D = typename Checked::Declaration;
  using Kernels = detail::KernelsOf<D, Extras...>;

 public:
  /// Its working memory on one thread. It has a plan of its own, so this is not the network's `arena_bytes`. It
  /// includes scratch memory, whose size depends on the instruction set, and of which each thread has its own.
  static constexpr std::int64_t arena_bytes = detail::Report<
      detail::ArenaCheck<detail::checked_add(Kernels::plan().arena_bytes, Kernels::scratch_bytes())>>::bytes;

  /// Leave the last argument out. By it, the calling file's -fopenmp decides whether there are threads.
  explicit Engine(const Weights<Net>& weights, EngineOptions options = {},
                  detail::Team (*team_of)(int) = detail::team_of);

  template <detail::Weightless Same = Net>
  Engine() : Engine(Weights<Same>()) {}

  /// A failure if the options or an int8 layer's weights were refused. Running then ends the program with the message.
  const Status& status() const noexcept { return program_.int8().status; }

  /// How many threads it uses.
  int threads() const noexcept { return program_.threads(); }

  /// The scale and zero point of an int8 input or output.
  template <int Index = 0>
  Quantization input_quantization() const noexcept {
    return program_.int8().template input_quantization<Checked, Index>();
  }

  template <int Index = 0>
  Quantization output_quantization() const noexcept {
    return program_.int8().template output_quantization<Checked, Index>();
  }

  /// Takes a View or a Buffer for each input, then for each output. On one thread it never allocates, throws or locks.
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
  friend detail::Inside;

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
template <class Net, class... Extras>
Engine<Net, Extras...>::Engine(const Weights<Net>& weights, EngineOptions options, detail::Team (*team_of)(int))
    : program_(Kernels::plan(), Kernels::table(), Kernels::scratch_bytes(), weights.values(),
               detail::with_options_checked(detail::prepared_int8(weights), options),
               team_of(detail::is_thread_count(options.threads) ? options.threads : 1)) {}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA
