#pragma once

#include <constshape/reference.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cs = constshape;

namespace test::int8 {

/// A network on two int8 inputs, traced at run time, with every scale 1, every zero point 0 and every weight 1.
class Traced {
 public:
  explicit Traced(cs::Tensor (*function)(cs::Tensor, cs::Tensor),
                  const cs::ShapeValue& shape = {cs::Layout::nhwc, {1, 2, 2, 2}})
      : weights_(trace(graph_, function, shape)) {
    for (int id = 0; id < view().size(); ++id) {
      if (has_own_quantization(view(), view()[id])) weights_.set_quantization(id, {1, 0});
      for (auto& weight : weights_.tensor<std::int8_t>(id, cs::Role::weight)) weight = 1;
      for (auto& scale : weights_.tensor<float>(id, cs::Role::weight_scale)) scale = 1;
    }
  }

  const cs::detail::GraphView& view() const { return weights_.graph(); }
  const cs::detail::StoredWeights& weights() const { return weights_; }

  Traced& input(int index, cs::Quantization quantization) {
    weights_.set_quantization(index, quantization);
    return *this;
  }

  Traced& layer(std::string_view name, cs::Quantization quantization) { return input(view().find(name), quantization); }

  template <class T>
  Traced& set(std::string_view name, cs::Role role, std::size_t index, T value) {
    weights_.tensor<T>(view().find(name), role)[index] = value;
    return *this;
  }

  /// Empty if the weights are accepted.
  std::string refusal() const { return prepare_int8(weights_).status.message(); }

  /// Both inputs get these elements.
  std::vector<double> run(const std::vector<double>& elements) const {
    cs::reference::detail::Interpreter interpreter(weights_);
    REQUIRE_MESSAGE(interpreter.int8().status.ok(), refusal());
    interpreter[0].values = interpreter[1].values = elements;
    interpreter.run();
    return interpreter[view().output(0)].values;
  }

 private:
  static cs::detail::GraphView trace(cs::detail::Graph& graph, cs::Tensor (*function)(cs::Tensor, cs::Tensor),
                                     const cs::ShapeValue& shape) {
    const cs::Tensor x = graph.input(shape, cs::Element::int8);
    const cs::Tensor y = graph.input(shape, cs::Element::int8);
    graph.set_outputs({function(x, y)});
    REQUIRE_MESSAGE(!graph.fault(), graph.fault().message.c_str());
    return graph.view();
  }

  cs::detail::Graph graph_;
  cs::detail::StoredWeights weights_;
};

}  // namespace test::int8

/// A `Traced` for an expression in `x`, and perhaps `y`. Their shape can follow.
#define TRACED(call, ...)                                                                             \
  test::int8::Traced([]([[maybe_unused]] cs::Tensor x, [[maybe_unused]] cs::Tensor y) -> cs::Tensor { \
    return call;                                                                                      \
  } __VA_OPT__(, ) __VA_ARGS__)
