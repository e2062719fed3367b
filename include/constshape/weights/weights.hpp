#pragma once

#include <constshape/graph/lookup.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/plan/int8_queries.hpp>
#include <constshape/plan/network.hpp>
#include <constshape/shape/view.hpp>
#include <constshape/target/one_target.hpp>
#include <constshape/weights/embedding.hpp>
#include <constshape/weights/int8_prepare.hpp>
#include <constshape/weights/status.hpp>
#include <constshape/weights/stored.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace constshape {

template <class Net>
class Weights;

namespace detail {

template <class D, int Id, Role R>
struct Parameter {
  static constexpr ShapeValue value = parameter_shape(graph_of<D>, graph_of<D>[Id], R);
  static constexpr bool failed = count_of(graph_of<D>[Id], R) == 0;
  using Value = ElementType<element_of(graph_of<D>[Id], R)>;

  static constexpr Fault fault() {
    const Node& node = graph_of<D>[Id];
    const Phrase role = say(to_text(R).view(), Label::value);
    return locate(make_fault(FaultKind::unknown_name, {"it has no ", role, ". Check its sort and its options."}),
                  node.kind, graph_of<D>.name(node), node.where);
  }
};

/// The way in for engines and loaders.
struct WeightsAccess {
  static auto& stored(auto& weights) { return weights.stored_; }
};

/// A float network does not pay to compile the preparation.
template <class Net>
PreparedInt8 prepared_int8([[maybe_unused]] const Weights<Net>& weights) {
  if constexpr (has_int8(graph_of<typename Net::Declaration>))
    return prepare_int8(WeightsAccess::stored(weights));
  else
    return {WeightsAccess::stored(weights).check_filled()};
}

template <class Other, class Net>
concept ForStream = !std::is_same_v<Other, Net> && requires { typename Net::Clip; };

/// An engine for such a network needs no `Weights`.
template <class Net>
concept Weightless = Net::parameters == 0 && Net::statistics == 0 && !needs_scales(graph_of<typename Net::Declaration>);

}  // namespace detail

/// A network's values, in the library's own order and at first all 0. Engines copy what they need.
template <class Net>
class Weights {
  using D = typename Net::Declaration;

 public:
  Weights() = default;

  /// From a header that `embed_weights` wrote.
  template <EmbeddedWeights Data>
  explicit Weights([[maybe_unused]] const Data& embedded) {
    if constexpr (!detail::Report<detail::EmbeddedCheck<Net, Data>>::failed && !detail::is_invalid<Net>)
      detail::restore(stored_, embedded);
  }

  /// For a `Stream`, from those of its clip, or of any network with the same layers. So its engines take those too.
  template <detail::ForStream<Net> Other>
  Weights([[maybe_unused]] const Weights<Other>& other) {
    if constexpr (!detail::is_invalid<Net> && !detail::is_invalid<Other>)
      if constexpr (!detail::Report<detail::WeightsSuit<D, typename Other::Declaration>>::failed)
        stored_.assign_from_like(detail::WeightsAccess::stored(other));
  }

  /// One tensor of a layer, as a typed view: `weights.get<"conv1", Role::bias>()`. In an int8 layer the weights are
  /// std::int8_t and the biases std::int32_t.
  template <detail::Literal LayerName, Role R = Role::weight>
  auto get() {
    return view<LayerName, R>(stored_);
  }

  template <detail::Literal LayerName, Role R = Role::weight>
  auto get() const {
    return view<LayerName, R>(stored_);
  }

  /// The same by a name that is known only at run time. Empty if there is no such tensor of `T`.
  template <class T = float>
  std::span<T> find(std::string_view layer, Role role = Role::weight) {
    const int id = detail::graph_of<D>.find(layer);
    return id < 0 ? std::span<T>() : stored_.tensor<T>(id, role);
  }

  template <class T = float>
  std::span<const T> find(std::string_view layer, Role role = Role::weight) const {
    return const_cast<Weights&>(*this).template find<T>(layer, role);
  }

  /// Every value of the float layers: layer by layer, and within a layer in the order of its roles.
  std::span<float> values() { return stored_.floats(); }
  std::span<const float> values() const { return stored_.floats(); }

  /// `input_quantization`, `output_quantization` and `quantization` give the scale and zero point of an int8 input,
  /// output or named layer. For the uint8 side of `from_uint8` or `to_uint8`, they give a `Uint8Quantization`.
  template <int Index = 0>
  auto input_quantization() const {
    return quantization_of<detail::Report<detail::QuantizedInput<Net, Index>>>();
  }

  template <int Index = 0>
  auto output_quantization() const {
    return quantization_of<detail::Report<detail::QuantizedOutput<Net, Index>>>();
  }

  template <detail::Literal LayerName>
  auto quantization() const {
    return quantization_of<detail::Report<detail::Quantized<Net, detail::ByName<D, LayerName>>>>();
  }

  /// The same by a name that is known only at run time. Its scale is 0 if there is no such int8 layer.
  Quantization quantization(std::string_view layer) const {
    const int id = stored_.graph().find(layer);
    return id < 0 || stored_.graph()[id].element != Element::int8 ? Quantization{} : stored_.quantization(id);
  }

  /// Sets the scale and zero point of an int8 input.
  template <int Index = 0>
  void set_input_quantization(Quantization quantization) {
    stored_.set_quantization(detail::Report<detail::QuantizedInput<Net, Index, true>>::id, quantization);
  }

  /// Sets those of a layer that has its own, as a convolution does and a pool does not.
  template <detail::Literal LayerName>
  void set_quantization(Quantization quantization) {
    stored_.set_quantization(detail::Report<detail::Quantized<Net, detail::ByName<D, LayerName>, true>>::id,
                             quantization);
  }

  /// The same by a name that is known only at run time.
  Status set_quantization(std::string_view layer, Quantization quantization) {
    const detail::GraphView& graph = stored_.graph();
    const int id = graph.find(layer);
    if (id < 0) return Status::error(std::string(detail::unknown_name(graph, layer).message));
    if (!has_own_quantization(graph, graph[id]))
      return refuse_layer(graph, id, "it has no scale and zero point of its own");
    stored_.set_quantization(id, quantization);
    return {};
  }

  /// Whether an engine would accept them: that no failed load has left them empty, that the scales and zero points of
  /// int8 layers are sound, and that no int8 sum can overflow.
  Status check() const { return detail::prepared_int8(*this).status; }

 private:
  friend struct detail::WeightsAccess;

  template <class Found>
  auto quantization_of() const {
    return Found::seen(stored_.quantization(Found::id));
  }

  template <detail::Literal LayerName, Role R, class Stored>
  static auto view(Stored& stored) {
    using Unknown = std::conditional_t<std::is_const_v<Stored>, const float, float>;
    if constexpr (detail::is_invalid<Net>) {
      return View<Unknown, detail::UnknownShape>(stored.floats().data());
    } else if constexpr (constexpr int id = detail::Report<detail::ByName<D, LayerName>>::id; id < 0) {
      return View<Unknown, detail::UnknownShape>(stored.floats().data());
    } else {
      using Found = detail::Report<detail::Parameter<D, id, R>>;
      auto* const data = stored.template tensor<typename Found::Value>(id, R).data();
      return View<std::remove_pointer_t<decltype(data)>, detail::ShapeType<Found>>(data);
    }
  }

  detail::StoredWeights stored_{detail::graph_of<D>};
};

}  // namespace constshape
