#pragma once

// Random int8 networks. They share the float ones' windows, pools and slices.

#include <cstdint>

#include "random_graph.hpp"

namespace test {

class RandomInt8Graph : RandomGraph {
 public:
  using RandomGraph::RandomGraph;

  constexpr cs::Tensors build(int blocks) {
    for (int i = 0; i < blocks; ++i) tensors_.push_back(int8_block(dice_.one_in(6) ? any() : last()));
    cs::Tensors outputs{last(), any()};
    if (dice_.one_in(2)) outputs.push_back(classified(any()));
    return outputs;
  }

 private:
  constexpr cs::Tensor curve(cs::Tensor x) {
    switch (dice_.below(10)) {
      case 0: return cs::leaky_relu(name(), x, 0.2F);
      case 1: return cs::sigmoid(x);
      case 2: return cs::tanh(x);
      case 3: return cs::hard_swish(name(), x);
      case 4: return cs::relu(cs::sub(name(), 0.5F, x));
      case 5: return cs::quantize(name(), x);
      case 6: return cs::clip(x, -0.5F, 0.75F);
      default: return cs::relu(x);
    }
  }

  /// What the plan fuses, and things that look like it but must not be fused.
  constexpr cs::Tensor fusable(cs::Tensor x) {
    if (dice_.one_in(8)) tensors_.push_back(x);
    if (dice_.one_in(8)) x = cs::relu6(x);
    if (const cs::Tensor other = twin(x); other_than(other, x) || dice_.one_in(4))
      x = dice_.one_in(2) ? cs::add(name(), x, other) : cs::add(name(), other, x);
    return dice_.one_in(3) ? x : curve(x);
  }

  static constexpr bool other_than(cs::Tensor a, cs::Tensor b) {
    return &cs::detail::Graph::node_of(a) != &cs::detail::Graph::node_of(b);
  }

  constexpr cs::Tensor along_axes(cs::Tensor x) {
    const cs::Axis axis = any_axis(x);
    switch (dice_.below(5)) {
      case 0: return cs::global_avg_pool(name(), x);
      case 1: return cs::reduce_max(x, axis);
      case 2: return cs::reduce_min(x, axis);
      case 3: return cs::reduce_sum(name(), x, axis);
      default: return cs::softmax(x, axis);
    }
  }

  constexpr cs::Tensor combined(cs::Tensor x) {
    cs::Tensor other = twin(x);
    if (dice_.one_in(2)) other = cs::broadcast_like(along_axes(x), x);
    if (dice_.one_in(5)) other = cs::constant(name(), x, any_axis(x));
    switch (dice_.below(6)) {
      case 0: return cs::sub(name(), other, x);
      case 1: return cs::max(x, cs::quantize(name(), other));
      case 2: return cs::min(x, cs::quantize(name(), other));
      case 3: return cs::add(name(), x, other);
      default: return cs::mul(name(), x, other);
    }
  }

  constexpr cs::Tensor rearranged(cs::Tensor x) {
    const cs::Axis axis = any_axis(x);
    const cs::ShapeValue shape = cs::shape_of(x);
    const std::int64_t most = cs::detail::smaller(3, cs::extent(x, axis) - 1);
    const int other = static_cast<int>(shape.layout()) + (cs::detail::is_channels_first(shape.layout()) ? 1 : -1);
    switch (dice_.below(7)) {
      case 0:
        return cs::resize_nearest(
            x, {.factor = 1.5, .coordinates = cs::Coordinates::half_pixel, .rounding = cs::Rounding::floor});
      case 1: return cs::pad(x, {dice_.between(0, 2), dice_.between(1, 2), cs::PadMode::constant, 0.25F, axis});
      case 2: return cs::pad(x, {most, dice_.between(0, most), static_cast<cs::PadMode>(dice_.between(1, 3)), 0, axis});
      case 3: return cs::to_layout(x, static_cast<cs::Layout>(other));
      case 4: return cs::reshape(curve(cs::flatten(x)), shape);
      case 5: return cs::channel_shuffle(x, {dice_.divisor_of(channels(x))});
      default: return cs::concat({cs::relu(x), cs::quantize(name(), twin(x)), x}, axis);
    }
  }

  constexpr cs::Tensor int8_block(cs::Tensor x) {
    if (cs::shape_of(x).size() > 6000) return smaller(x);
    switch (dice_.below(14)) {
      case 0: return fusable(transposed(x));
      case 1:
      case 2: return pool(x);
      case 3:
      case 4: return fusable(combined(x));
      case 5: return smaller(x);
      case 6:
      case 7: return rearranged(x);
      case 8: return fusable(cs::dense(name(), x, {.units = dice_.between(1, 20), .per_position = true}));
      case 9: return cs::quantize(name(), cs::relu(cs::dequantize(x)));
      default: return fusable(convolution(x));
    }
  }

  constexpr cs::Tensor classified(cs::Tensor x) {
    x = cs::dense(name(), cs::flatten(x), {dice_.between(1, 70)});
    return dice_.one_in(2) ? cs::dequantize(cs::softmax(x, cs::Axis::C)) : cs::argmax(x, cs::Axis::C);
  }
};

template <std::uint64_t Seed>
constexpr cs::Tensors random_int8_network(cs::Tensor x) {
  return RandomInt8Graph(Seed, x).build(7);
}

template <std::uint64_t Seed>
using RandomInt8Network =
    cs::Network<random_int8_network<Seed>, cs::Of<std::int8_t, cs::detail::ShapeType<RandomInput<Seed>>>>;

}  // namespace test
