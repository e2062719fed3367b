#pragma once

// Random networks of the blocks that the CUDA engine fuses, or nearly does. They have channels enough for wide loads,
// which the other random networks seldom have, and are valid in float and in int8.

#include "support/random_graph.hpp"

#include <cstdint>

namespace test {

class RandomFusions : RandomGraph {
 public:
  using RandomGraph::RandomGraph;

  /// An output that is given twice keeps the network from becoming one kernel.
  constexpr cs::Tensors build(int blocks) {
    tensors_.push_back(unit(last(), some_channels()));
    for (int i = 0; i < blocks; ++i) tensors_.push_back(fusable(dice_.one_in(6) ? any() : last()));
    cs::Tensors outputs{unit(last(), some_channels())};
    if (dice_.one_in(3)) outputs.push_back(any());
    if (dice_.one_in(2)) outputs.push_back(outputs[0]);
    return outputs;
  }

 private:
  constexpr std::int64_t some_channels() { return dice_.one_in(5) ? dice_.between(1, 24) : 16 * dice_.between(1, 3); }

  constexpr cs::Tensor activated(cs::Tensor x) {
    const int kind = dice_.below(4);
    return kind == 0 ? x : (kind == 1 ? cs::silu(name(), x) : (kind == 2 ? cs::relu6(x) : cs::relu(x)));
  }

  constexpr cs::Tensor unit(cs::Tensor x, std::int64_t filters) {
    const cs::ConvOptions options{.filters = filters, .kernel = dice_.one_in(3) ? 3 : 1};
    return activated(cs::conv(name(), x, cs::TfSame{}, options));
  }

  constexpr cs::Tensor summed(cs::Tensor x, cs::Tensor other) {
    return dice_.one_in(2) ? cs::add(name(), x, other) : cs::add(name(), other, x);
  }

  constexpr cs::Tensor separable(cs::Tensor x) {
    const cs::Tensor wide = unit(x, some_channels());
    if (dice_.one_in(6)) tensors_.push_back(wide);
    cs::DepthwiseOptions options;
    const cs::AnyPolicy policy = window(wide, options, false);
    const cs::Tensor y = activated(cs::depthwise_conv(name(), wide, policy, options));
    return dice_.one_in(2) ? summed(y, twin(y)) : y;
  }

  /// The parts of an int8 concat need one scale, which a slice, a pool or a ReLU keeps.
  constexpr cs::Tensor joined(cs::Tensor x) {
    const cs::Axis axis = dice_.one_in(4) ? any_axis(x) : cs::Axis::C;
    const std::int64_t extent = cs::extent(x, axis);
    cs::Tensors parts;
    if (extent > 1 && dice_.one_in(2)) {
      const std::int64_t cut = extent > 16 ? 16 : extent / 2;
      const cs::Tensor low = cs::slice(x, {{axis, 0, cut}});
      const cs::Tensor high = cs::slice(x, {{axis, cut, extent}});
      const bool swapped = dice_.one_in(4);
      parts.push_back(swapped ? high : low);
      parts.push_back(swapped ? low : high);
      x = high;
    } else {
      parts.push_back(x);
    }
    const int kind = dice_.below(3);
    if (kind == 0) x = cs::relu(x);
    if (kind == 1) x = cs::max_pool(x, cs::TfSame{}, {.kernel = 3, .stride = 1});
    if (kind == 2) x = summed(unit(x, channels(x)), x);
    if (dice_.one_in(3)) tensors_.push_back(x);
    parts.push_back(kind == 2 && cs::element_of(x) == cs::Element::int8 ? cs::quantize(name(), x) : x);
    return cs::concat(parts, axis);
  }

  constexpr cs::Tensor fusable(cs::Tensor x) {
    if (cs::shape_of(x).size() > 8000) return smaller(x);
    const cs::Tensor other = twin(x);
    switch (dice_.below(7)) {
      case 0: return summed(unit(x, channels(x)), other);
      case 1: return activated(smaller(x));
      case 2:
      case 3: return separable(x);
      default: return joined(x);
    }
  }
};

template <std::uint64_t Seed>
constexpr cs::Tensors random_fusions(cs::Tensor x) {
  return RandomFusions(Seed, x).build(4);
}

template <std::uint64_t Seed, class T = float>
using RandomFusionNetwork = cs::Network<random_fusions<Seed>, cs::Of<T, cs::detail::ShapeType<RandomInput<Seed>>>>;

}  // namespace test
