#pragma once

#include <constshape/backends/common/port_map.hpp>
#include <constshape/backends/common/state.hpp>
#include <constshape/backends/common/transfers.hpp>
#include <constshape/backends/micro/alignment.hpp>
#include <constshape/backends/micro/arena.hpp>
#include <constshape/backends/micro/program.hpp>
#include <constshape/plan/int8_queries.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/embedded_format.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::micro {

/// Runs a network with no heap, on weights that stay where they are and in an arena that the caller owns. It holds
/// only pointers and the state of its layers, and can be constinit or constexpr. `UserLayers` are the types of the
/// network's own layers.
template <class Net, class... UserLayers>
class Engine {
  using Checked = typename detail::Report<detail::Runnable<Net, UserLayers...>>::Network;
  using D = typename Checked::Declaration;

 public:
  /// The network's `arena_bytes`, and up to 2,048 more where the DSP instructions are used.
  static constexpr std::int64_t arena_bytes = detail::bytes_for<Checked>;

  /// `arena` is an `Arena<Net>`, or any other object that is large enough and whose type is aligned to 4 bytes.
  template <EmbeddedWeights Data, class Memory>
  constexpr Engine([[maybe_unused]] const Data& weights, Memory& arena) noexcept {
    using Fit = typename detail::FirstFailure<detail::EmbeddedCheck<Checked, Data>,
                                              detail::MemoryCheck<Memory, arena_bytes>>::Type;
    if constexpr (!detail::Report<Fit>::failed) {
      data_ = detail::arrays_of(weights);
      arena_ = &arena;
    }
  }

  /// For a network with no weights.
  template <class Memory>
    requires(!std::is_same_v<std::remove_const_t<Memory>, Engine> &&
             (detail::is_invalid<Checked> || detail::reads_no_data<D>))
  constexpr explicit Engine(Memory& arena) noexcept {
    if constexpr (!detail::Report<detail::MemoryCheck<Memory, arena_bytes>>::failed) arena_ = &arena;
  }

  /// Takes a view, a buffer or a container for each input, then for each output. If a layer takes indices, it
  /// returns an `IndexStatus`.
  template <class... Tensors>
  auto run(Tensors&&... tensors) const noexcept {
    if constexpr (!detail::Report<detail::ArgumentCheck<Checked, false, Tensors...>>::failed &&
                  !detail::is_invalid<Checked>) {
      return run_on(std::make_integer_sequence<int, sizeof...(Tensors)>{}, tensors...);
    } else {
      return detail::RunResult<Checked>();
    }
  }

  /// The same, from a Hana map of the inputs and outputs by name. With no indices, its result is empty.
  template <detail::PortMap Map>
  detail::MapResult<Checked, Map> run(Map&& tensors) const noexcept {
    return detail::run_on_map<Checked, Map>(*this, tensors);
  }

  /// To do without buffers of your own, fill `input`, call `run` with no arguments and read `output`. They are views
  /// of the arena, and running overwrites the inputs. An output can be fed back to them.
  template <int Index = 0>
  auto input() const noexcept {
    using Type = typename Checked::template InputAt<Index>;
    return View<ElementOf<Type>, ShapeOf<Type>>(static_cast<ElementOf<Type>*>(port<Index>()));
  }

  detail::RunResult<Checked> run() const noexcept;

  template <int Index = 0>
  auto output() const noexcept {
    using Type = typename Checked::template OutputAt<Index>;
    return View<const ElementOf<Type>, ShapeOf<Type>>(static_cast<ElementOf<Type>*>(port<inputs + Index>()));
  }

  /// Sets the state that its layers keep between runs back to 0.
  void reset() const noexcept {
    for (std::byte& byte : state()) byte = {};
  }

  /// All its state, to save or to restore: the same bytes on every engine. With a name, a view of one `state`.
  detail::StateBytes<D> state() const noexcept { return detail::StateBytes<D>(state_.bytes, detail::state_size<D>); }

  template <detail::Literal Name>
  auto state() const noexcept {
    return detail::view_of_state<detail::Report<detail::StateByName<D, Name>>>(state_.bytes);
  }

  /// `input_quantization` and `output_quantization` give the scale and zero point of a quantized input or output.
  template <int Index = 0>
  constexpr auto input_quantization() const noexcept {
    using Input = detail::Report<detail::QuantizedInput<Checked, Index>>;
    return Input::seen(quantization<Input>());
  }

  template <int Index = 0>
  constexpr auto output_quantization() const noexcept {
    using Output = detail::Report<detail::QuantizedOutput<Checked, Index>>;
    return Output::seen(quantization<Output>());
  }

 private:
  static constexpr int inputs = detail::outline<D>.totals.inputs;

  /// An index that is out of range has been reported.
  template <int Port>
  void* port() const {
    if constexpr (detail::is_invalid<Checked>) {
      return arena_;
    } else {
      constexpr int id = detail::graph_of<D>.port_node(Port >= 0 && Port < detail::graph_of<D>.ports() ? Port : 0);
      return detail::at_place<detail::tight_plan_of<D>.offset_of(id)>(static_cast<std::byte*>(arena_));
    }
  }

  template <int... Port, class... Tensors>
  auto run_on(std::integer_sequence<int, Port...> /*ports*/, Tensors&... tensors) const {
    using Transfer = detail::TransferFor<Tensors...>;
    const Transfer transfers[] = {Transfer::of(detail::view_at_port<D, Port>(tensors), port<Port>(), Port < inputs)...};
    detail::transfer_or_abort<inputs>(transfers, detail::move_bytes);
    constexpr int outputs = sizeof...(Port) - inputs;
    if constexpr (detail::has_checked_indices<D>) {
      const IndexStatus status = run();
      detail::transfer_or_abort<outputs>(transfers + inputs, detail::move_bytes);
      return status;
    } else {
      run();
      detail::transfer_or_abort<outputs>(transfers + inputs, detail::move_bytes);
    }
  }

  template <class Found>
  constexpr Quantization quantization() const {
    if constexpr (Found::failed || detail::is_invalid<Checked>) {
      return {};
    } else if constexpr (constexpr int id = quantization_source(detail::graph_of<D>, Found::id);
                         has_own_quantization(detail::graph_of<D>, detail::graph_of<D>[id])) {
      constexpr auto index = static_cast<std::size_t>(detail::embedded_places_of<D>.items[id].scales);
      if (detail::reads_no_data<D> && data_.scales == nullptr) return {};
      return {data_.scales[index], data_.zero_points[index]};
    } else {
      constexpr Quantization fixed = int8_form(detail::graph_of<D>, detail::graph_of<D>[id]).fixed;
      return fixed;
    }
  }

  detail::EmbeddedArrays data_;
  void* arena_ = nullptr;
  [[no_unique_address]] detail::State<detail::state_size<D>> state_;
};

// Outside the class, so that after `extern template` the kernels are compiled in one file only.
template <class Net, class... UserLayers>
auto Engine<Net, UserLayers...>::run() const noexcept -> detail::RunResult<Checked> {
  using Steps = std::make_integer_sequence<int, detail::schedule_of<D>.step_count>;
  if constexpr (detail::has_checked_indices<D>) {
    IndexStatus status;
    detail::run_steps<D, UserLayers...>(data_, static_cast<std::byte*>(arena_), state_.bytes, Steps{}, status);
    return status;
  } else if constexpr (!detail::is_invalid<Checked>) {
    detail::run_steps<D, UserLayers...>(data_, static_cast<std::byte*>(arena_), state_.bytes, Steps{});
  } else {
    return {};
  }
}

}  // namespace constshape::micro
