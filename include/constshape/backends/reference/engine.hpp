#pragma once

#include <constshape/backends/common/port_map.hpp>
#include <constshape/backends/common/state.hpp>
#include <constshape/backends/reference/interpreter.hpp>
#include <constshape/ops/custom/lowering.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/weights/weights.hpp>

#include <cstddef>
#include <memory>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace constshape::reference {
namespace detail {

/// Not a vector, which has no array of bool.
template <class T>
std::unique_ptr<T[]> typed_copy(const Array& array) {
  auto values = std::make_unique<T[]>(array.values.size());
  for (std::size_t i = 0; i < array.values.size(); ++i) values[i] = static_cast<T>(array.values[i]);
  return values;
}

template <class D, int Id, class... UserLayers>
struct UserKernel {
  static void run(const Call& call, Array& out) {
    run_on(call, &out, std::make_integer_sequence<int, graph_of<D>[Id].inputs.count>{},
           std::make_integer_sequence<int, graph_of<D>[Id].outputs>{});
  }

  template <int... I, int... O>
  static void run_on(const Call& call, Array* out, std::integer_sequence<int, I...> /*inputs*/,
                     std::integer_sequence<int, O...> /*outputs*/) {
    using K = typename Fix<UserLowering<D, Id, UserLayers...>>::Type;
    const std::tuple inputs{
        typed_copy<ElementType<graph_of<D>[graph_of<D>.input_of(graph_of<D>[Id], I)].element>>(call.in(I))...};
    std::tuple results{typed_copy<ElementType<graph_of<D>[Id + O].element>>(out[O])...};
    void* const outputs[max_operands] = {std::get<O>(results).get()...};
    const Operands io{{std::get<I>(inputs).get()...},
                      call.values.tensors[0],
                      call.values.find(Role::bias),
                      outputs[0],
                      nullptr,
                      {call.record},
                      {outputs[1], outputs[2], outputs[3]},
                      call.state};
    if constexpr (K::Geometry::runs_whole)
      K::Geometry::template run_whole<K>(io);
    else
      for (int i = 0; i < K::value().space[inner]; ++i)
        K::Geometry::template compute<K, float>({{0, 0, 0, 0, 0, i}}, io);
    (out[O].values.assign(std::get<O>(results).get(), std::get<O>(results).get() + out[O].values.size()), ...);
  }
};

template <class D, int Id, class... UserLayers>
constexpr Kernel user_kernel() {
  if constexpr (graph_of<D>[Id].op->listed && graph_of<D>[Id].output == 0)
    return &UserKernel<D, Id, UserLayers...>::run;
  else
    return nullptr;
}

template <class D, class... UserLayers, int... Id>
const Kernel* user_kernels(std::integer_sequence<int, Id...> /*nodes*/) {
  static constexpr Kernel table[] = {user_kernel<D, Id, UserLayers...>()..., nullptr};
  return table;
}

template <class D, class... UserLayers, class Net>
Interpreter make_interpreter(const Weights<Net>& weights) {
  constexpr int nodes = sizeof...(UserLayers) > 0 ? graph_of<D>.size() : 0;
  const Kernel* kernels = user_kernels<D, UserLayers...>(std::make_integer_sequence<int, nodes>{});
  if constexpr (has_int8(graph_of<D>))
    return Interpreter(WeightsAccess::stored(weights), kernels);
  else
    return {graph_of<D>, weights.values(), kernels, weights.check()};
}

}  // namespace detail

/// Runs a network with the plain loops that define each layer's values. It is slow, allocates, and keeps every tensor.
template <class Net, class... UserLayers>
class Engine {
  using Checked = typename detail::Report<detail::Runnable<Net, UserLayers...>>::Network;
  using D = typename Checked::Declaration;

 public:
  explicit Engine(const Weights<Net>& weights)
      : interpreter_(std::in_place, detail::make_interpreter<D, UserLayers...>(weights)) {}

  template <detail::Weightless Same = Net>
  Engine() : Engine(Weights<Same>()) {}

  /// A failure if the weights were refused, or the engine was moved from. Running then ends the program with the
  /// message.
  const Status& status() const noexcept { return interpreter_.status(); }

  /// `input_quantization` and `output_quantization` give the scale and zero point of a quantized input or output.
  template <int Index = 0>
  auto input_quantization() const noexcept {
    return interpreter_->int8().template input_quantization<Checked, Index>();
  }

  template <int Index = 0>
  auto output_quantization() const noexcept {
    return interpreter_->int8().template output_quantization<Checked, Index>();
  }

  /// Takes a view, a buffer or a container for each input, then for each output. If a layer takes indices, it
  /// returns an `IndexStatus`.
  template <class... Tensors>
  auto run(Tensors&&... tensors) {
    if constexpr (!detail::Report<detail::ArgumentCheck<Checked, false, Tensors...>>::failed &&
                  !detail::is_invalid<Checked>) {
      return run_on(std::make_integer_sequence<int, sizeof...(Tensors)>{}, tensors...);
    } else {
      return detail::RunResult<Checked>();
    }
  }

  /// The same, from a Hana map of the inputs and outputs by name. With no indices, its result is empty.
  template <detail::PortMap Map>
  detail::MapResult<Checked, Map> run(Map&& tensors) {
    return detail::run_on_map<Checked, Map>(*this, tensors);
  }

  /// Sets the state that its layers keep between runs back to 0.
  void reset() { interpreter_->reset(); }

  /// All its state, to save or to restore: the same bytes on every engine. With a name, a view of one `state`.
  detail::StateBytes<D> state() { return detail::StateBytes<D>(interpreter_->state()); }

  template <detail::Literal Name>
  auto state() {
    return detail::view_of_state<detail::Report<detail::StateByName<D, Name>>>(state().data());
  }

  /// What a named layer gave in the last run, in its declared layout. Empty if there is no such layer.
  std::vector<float> activation(std::string_view layer) const {
    const int id = interpreter_->graph().find(layer);
    std::vector<float> values;
    if (id >= 0)
      for (const double value : (*interpreter_)[id].values) values.push_back(static_cast<float>(value));
    return values;
  }

 private:
  template <int... Port>
  auto run_on(std::integer_sequence<int, Port...> /*ports*/, auto&... tensors) {
    (copy_in(Port, detail::view_at_port<D, Port>(tensors)), ...);
    interpreter_->run();
    (copy_out(Port, detail::view_at_port<D, Port>(tensors)), ...);
    if constexpr (detail::has_checked_indices<D>) return interpreter_->index_status();
  }

  template <class Tensor>
  void copy_in(int port, const Tensor& tensor) {
    if (port >= interpreter_->graph().totals.inputs) return;
    const StridedView<const detail::Pointee<const Tensor>, typename Tensor::Shape> elements = tensor;
    std::vector<double>& values = (*interpreter_)[port].values;
    values.resize(elements.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = elements[i];
  }

  template <class Tensor>
  void copy_out(int port, Tensor&& tensor) {
    using T = detail::Pointee<Tensor>;
    if constexpr (!std::is_const_v<T>) {
      if (port < interpreter_->graph().totals.inputs) return;
      const StridedView<T, detail::ShapeIn<Tensor>> elements = tensor;
      const std::vector<double>& values = (*interpreter_)[interpreter_->graph().port_node(port)].values;
      for (std::size_t i = 0; i < values.size(); ++i) elements[i] = static_cast<T>(values[i]);
    }
  }

  detail::Owner<detail::Interpreter> interpreter_;
};

}  // namespace constshape::reference
