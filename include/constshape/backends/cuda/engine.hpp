#pragma once

#include <constshape/backends/common/owner.hpp>
#include <constshape/backends/common/port_map.hpp>
#include <constshape/backends/common/state.hpp>
#include <constshape/backends/cuda/binding.hpp>
#include <constshape/backends/cuda/device_plan.hpp>
#include <constshape/backends/cuda/memory.hpp>
#include <constshape/backends/cuda/program.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/weights.hpp>

#if defined(__CUDACC__) || defined(CONSTSHAPE_DETAIL_CUDA_EMULATOR)
#include <constshape/backends/cuda/kernel_table.hpp>
#else
namespace constshape::cuda::detail {
template <class D, class... Extras>
const KernelEntry* kernel_table() {
  static_assert(sizeof(D) == 0,
                "constshape: only nvcc can compile a cuda::Engine's kernels. Write `template class Engine<Net>;` in "
                "one .cu file, and `extern template class Engine<Net>;` in this one.");
  return nullptr;
}
}  // namespace constshape::cuda::detail
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace constshape::cuda {
namespace detail {

/// For the profiler.
struct Inside {
  /// Calls `work(program, bindings)` if the tensors suit the engine, and if that can run.
  template <class Engine, class Work, class... Tensors>
  static Status with_bindings(Engine& engine, const Work& work, Tensors&&... tensors) {
    if constexpr (Engine::template accepts<Tensors...>) {
      CONSTSHAPE_DETAIL_TRY(engine.status());
      return work(*engine.program_, Engine::bind(std::make_integer_sequence<int, sizeof...(Tensors)>{}, tensors...));
    } else {
      return {};
    }
  }
};

}  // namespace detail

/// Runs a network on the current GPU, with kernels that are instantiated from its shapes. `Extras` are the types of
/// the network's own layers, and options such as `Fp16`. All memory is allocated by the constructor.
///
/// One thread uses an engine at a time. It can be moved, but not copied, and it is freed once its work is done.
template <class Net, class... Extras>
class Engine {
  using Checked = typename detail::Report<detail::Runnable<Net, Extras...>>::Network;
  using D = typename Checked::Declaration;
  using Planned = detail::DevicePlanOf<D, Extras...>;
  friend struct detail::Inside;

  template <class... Tensors>
  static constexpr bool accepts =
      !detail::Report<detail::ArgumentCheck<Checked, true, Tensors...>>::failed && !detail::is_invalid<Checked>;

 public:
  /// The device memory for its tensors. It may be more than the network's `arena_bytes`, since threads run in any
  /// order.
  static constexpr std::int64_t arena_bytes = detail::Report<detail::ArenaCheck<Planned::plan.arena_bytes>>::bytes;

  /// All of the engine's work goes on `stream`.
  explicit Engine(const Weights<Net>& weights, cudaStream_t stream = nullptr);

  template <detail::Weightless Same = Net>
  Engine() : Engine(Weights<Same>()) {}

  /// A failure if the constructor failed or the engine has been moved from. Every call then returns it.
  const Status& status() const { return program_.status(); }

  /// `input_quantization` and `output_quantization` give the scale and zero point of a quantized input or output.
  template <int Index = 0>
  auto input_quantization() const noexcept {
    return program_->int8().template input_quantization<Checked, Index>();
  }

  template <int Index = 0>
  auto output_quantization() const noexcept {
    return program_->int8().template output_quantization<Checked, Index>();
  }

  /// Takes a host, device or mapped view or buffer, or a container, for each input, then for each output, and waits for
  /// the result. An index out of range is a failure, and so is an overflow under `Fp16`.
  template <class... Tensors>
  Status run(Tensors&&... tensors) {
    if constexpr (accepts<Tensors...>)
      return status() ? program_->run(bind(std::make_integer_sequence<int, sizeof...(Tensors)>{}, tensors...))
                      : status();
    else
      return {};
  }

  /// The same, from a Hana map of the inputs and outputs by name. Its result is a Status.
  template <detail::PortMap Map>
  detail::StatusAfter<Status, detail::MapReport<Checked, true, Map>> run(Map&& tensors) {
    if constexpr (!detail::MapReport<Checked, true, Map>::failed && !detail::is_invalid<Checked>)
      return detail::in_port_order<Checked>(tensors, detail::PortNumbers<Checked>{},
                                            [this](auto&... each) { return this->run(each...); });
    else
      return {};
  }

  /// As `run`, but it does not wait. The tensors must stay as they are until the stream has done the work.
  /// If the stream is being captured, the kernels join the caller's graph, which must not outlive the engine.
  template <class... Tensors>
  Status enqueue(Tensors&&... tensors) {
    if constexpr (accepts<Tensors...>) {
      static_assert((detail::device_can_reach<Tensors> && ...),
                    "constshape: enqueue takes only device and mapped memory. For host memory, call run.");
      return status() ? program_->enqueue(bind(std::make_integer_sequence<int, sizeof...(Tensors)>{}, tensors...))
                      : status();
    } else {
      return {};
    }
  }

  /// The same, from a Hana map of the inputs and outputs by name. Its result is a Status.
  template <detail::PortMap Map>
  detail::StatusAfter<Status, detail::MapReport<Checked, true, Map>> enqueue(Map&& tensors) {
    if constexpr (!detail::MapReport<Checked, true, Map>::failed && !detail::is_invalid<Checked>)
      return detail::in_port_order<Checked>(tensors, detail::PortNumbers<Checked>{},
                                            [this](auto&... each) { return this->enqueue(each...); });
    else
      return {};
  }

  /// Sets the state that its layers keep between runs back to 0, once the stream has done its work.
  Status reset() { return status() ? program_->reset() : status(); }

  /// `read_state` and `write_state` copy all its state to host memory and back, once the stream has done its work. The
  /// bytes are the same on every engine.
  Status read_state(detail::StateBytes<D> to) const { return status() ? program_->read_state(to) : status(); }
  Status write_state(detail::StateBytes<D, const std::byte> from) {
    return status() ? program_->write_state(from) : status();
  }

  /// Waits for the stream, and reports a failure of anything on it, or of a run since the last wait.
  Status wait() const { return status() ? program_->wait() : status(); }

 private:
  template <int... Port>
  static auto bind(std::integer_sequence<int, Port...> /*ports*/, auto&... tensors) {
    return std::array{detail::bind_argument<typename detail::PortType<D, Port>::Value,
                                            typename detail::PortType<D, Port>::Shape, Port + 1>(tensors)...};
  }

  detail::Owner<detail::Program, detail::WaitAndDelete> program_;
};

// Outside the class, so that after `extern template` the kernels are compiled in one file only.
template <class Net, class... Extras>
Engine<Net, Extras...>::Engine(const Weights<Net>& weights, cudaStream_t stream)
    : program_(std::in_place, Planned::plan, detail::kernel_table<D, Extras...>(), weights.values(), stream,
               detail::prepared_int8(weights)) {}

}  // namespace constshape::cuda
