#pragma once

#include <constshape/backends/common/port_map.hpp>
#include <constshape/backends/common/state.hpp>
#include <constshape/backends/common/transfers.hpp>
#include <constshape/backends/cpu/kernel_table.hpp>
#include <constshape/backends/cpu/options.hpp>
#include <constshape/backends/cpu/program.hpp>
#include <constshape/backends/cpu/variant.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/shape/copy_elements.hpp>
#include <constshape/weights/int8_prepare.hpp>
#include <constshape/weights/weights.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA {
namespace detail {

/// For the profiler and the tests.
struct Inside {
  static Program& program(auto& engine) { return *engine.program_; }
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
                  detail::Team (*team_of)(int) = detail::team_of)
      : Engine(weights, {}, options, team_of) {}

  /// With the first of these variants that the processor can run, or else with this file's own kernels.
  Engine(const Weights<Net>& weights, std::initializer_list<Variant<Net, Extras...>> variants,
         EngineOptions options = {}, detail::Team (*team_of)(int) = detail::team_of);

  template <detail::Weightless Same = Net>
  Engine() : Engine(Weights<Same>()) {}

  /// A failure if the options or the weights were refused, or the engine was moved from. Running then ends the program
  /// with the message.
  const Status& status() const noexcept { return program_.status(); }

  /// That of the kernels which it runs.
  const char* instruction_set() const noexcept { return program_->kernels().instruction_set; }

  /// How many threads it uses.
  int threads() const noexcept { return program_->threads(); }

  /// `input_quantization` and `output_quantization` give the scale and zero point of a quantized input or output.
  template <int Index = 0>
  auto input_quantization() const noexcept {
    return program_->int8().template input_quantization<Checked, Index>();
  }

  template <int Index = 0>
  auto output_quantization() const noexcept {
    return program_->int8().template output_quantization<Checked, Index>();
  }

  /// Takes a view, a buffer or a container for each input, then for each output. On one thread it never allocates,
  /// throws or locks. It returns nothing, unless a layer takes indices: then it returns an `IndexStatus`.
  template <class... Tensors>
  auto run(Tensors&&... tensors) noexcept {
    if constexpr (!detail::Report<detail::ArgumentCheck<Checked, false, Tensors...>>::failed &&
                  !detail::is_invalid<Checked>) {
      return run_on(std::make_integer_sequence<int, sizeof...(Tensors)>{}, tensors...);
    } else {
      return detail::RunResult<Checked>();
    }
  }

  /// The same, from a Hana map of the inputs and outputs by name. With no indices, its result is empty.
  template <detail::PortMap Map>
  detail::MapResult<Checked, Map> run(Map&& tensors) noexcept {
    return detail::run_on_map<Checked, Map>(*this, tensors);
  }

  /// To do without buffers of your own, fill `input`, call `run` with no arguments and read `output`. They are views
  /// of the arena, and running overwrites the inputs. An output can be fed back to them.
  template <int Index = 0>
  auto input() noexcept {
    using Type = typename Checked::template InputAt<Index>;
    return View<ElementOf<Type>, ShapeOf<Type>>(reinterpret_cast<ElementOf<Type>*>(program_->tensor(Index)));
  }

  detail::RunResult<Checked> run() noexcept {
    program_->run();
    return result();
  }

  template <int Index = 0>
  auto output() noexcept {
    using Type = typename Checked::template OutputAt<Index>;
    return View<const ElementOf<Type>, ShapeOf<Type>>(
        reinterpret_cast<ElementOf<Type>*>(program_->tensor(graph.output(Index))));
  }

  /// Sets the state that its layers keep between runs back to 0.
  void reset() noexcept {
    for (std::byte& byte : program_->state()) byte = {};
  }

  /// All its state, to save or to restore: the same bytes on every engine. With a name, a view of one `state`.
  detail::StateBytes<D> state() noexcept { return detail::StateBytes<D>(program_->state()); }

  template <detail::Literal Name>
  auto state() noexcept {
    return detail::view_of_state<detail::Report<detail::StateByName<D, Name>>>(state().data());
  }

 private:
  friend detail::Inside;

  static constexpr detail::GraphView graph = detail::graph_of<D>;

  static constexpr int inputs = graph.totals.inputs;

  template <int... Port, class... Tensors>
  auto run_on(std::integer_sequence<int, Port...> /*ports*/, Tensors&... tensors) {
    using Transfer = detail::TransferFor<Tensors...>;
    const Transfer transfers[] = {Transfer::of(detail::view_at_port<D, Port>(tensors),
                                               program_->tensor(graph.port_node(Port)), Port < inputs)...};
    detail::transfer_or_abort<inputs>(transfers, detail::call_memmove);
    program_->run();
    detail::transfer_or_abort<graph.totals.outputs.count>(transfers + inputs, detail::call_memmove);
    return result();
  }

  detail::RunResult<Checked> result() const {
    if constexpr (detail::has_checked_indices<D>)
      return program_->index_status();
    else
      return detail::RunResult<Checked>();
  }

  detail::Owner<detail::Program> program_;
};

// Outside the class, so that after `extern template` the kernels are compiled in one file only.
template <class Net, class... Extras>
Engine<Net, Extras...>::Engine(const Weights<Net>& weights, std::initializer_list<Variant<Net, Extras...>> variants,
                               EngineOptions options, detail::Team (*team_of)(int))
    : program_(std::in_place,
               Variant<Net, Extras...>::first_for(variants.size() > 0 ? detail::processor_features() : 0, variants,
                                                  Kernels::set()),
               weights.values(), detail::with_options_checked(detail::prepared_int8(weights), options),
               team_of(detail::is_thread_count(options.threads) ? options.threads : 1)) {}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA
