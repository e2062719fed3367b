#pragma once

// Random int8 networks that are mostly convolutions, since those are the kernels that micro::Engine has of its own.

#include <constshape/constshape.hpp>

#include <cstdint>

#include "support/random_graph.hpp"

namespace test {

/// Each draw is a statement of its own or part of a braced list, since arguments are evaluated in no fixed order.
class FilterGraph {
 public:
  constexpr explicit FilterGraph(std::uint64_t seed) : dice_(seed) {}

  constexpr cs::Tensors build(cs::Tensor x) {
    if (cs::element_of(x) == cs::Element::float32) x = cs::quantize("quantize", x);
    for (int i = 0; i < 5; ++i) x = block(x);
    const std::int64_t units = dice_.between(1, 11);
    const cs::Tensor logits = cs::dense(name(), cs::flatten(x), {.units = units});
    return cs::outputs(x, dice_.one_in(2) ? cs::dequantize(logits) : cs::softmax(logits, cs::Axis::C));
  }

 private:
  constexpr cs::Name name() { return cs::Name{"layer"} + names_++; }
  static constexpr std::int64_t channels(cs::Tensor x) { return cs::extent(x, cs::Axis::C); }
  constexpr std::int64_t filters() { return dice_.one_in(2) ? 4 * dice_.between(1, 6) : dice_.between(1, 11); }

  /// Its pads may exceed the window, which then has nothing to read.
  constexpr cs::AnyPolicy window(cs::Tensor x, auto& options) {
    const cs::detail::LayoutFacts layout = cs::detail::facts(cs::shape_of(x).layout());
    const bool padded = dice_.one_in(2);
    const std::int64_t dilation = dice_.one_in(5) ? 2 : 1;
    options.dilation = dilation;
    for (cs::PerAxis* list : {&options.kernel, &options.stride, &options.pad_before, &options.pad_after}) *list = {};
    for (int i = 0; i < layout.spatial_rank; ++i) {
      const auto add = [](cs::PerAxis& list, std::int64_t value) { list.values[list.count++] = value; };
      const std::int64_t fits = (cs::shape_of(x)[layout.first_spatial + i] - 1) / dilation + 1;
      add(options.kernel, dice_.between(1, padded ? cs::detail::smaller(4, fits) : 4));
      add(options.stride, dice_.one_in(4) ? 2 : 1);
      add(options.pad_before, padded ? dice_.between(0, 2) : 0);
      add(options.pad_after, padded ? dice_.between(0, 2) : 0);
    }
    return padded ? cs::AnyPolicy(cs::TorchDown{}) : cs::AnyPolicy(cs::TfSame{});
  }

  constexpr cs::Tensor clipped(cs::Tensor x) {
    if (dice_.one_in(3)) return x;
    return dice_.one_in(2) ? cs::relu(x) : cs::clip(x, -2.0F, 2.0F);
  }

  constexpr cs::Tensor residual(cs::Tensor x) {
    const auto same = [&](cs::Tensor from) {
      const std::int64_t kernel = dice_.between(1, 3);
      return dice_.one_in(3) ? cs::depthwise_conv(name(), from, cs::TfSame{}, {.kernel = kernel})
                             : cs::conv(name(), from, cs::TfSame{}, {.filters = channels(from), .kernel = kernel});
    };
    const cs::Tensor y = same(dice_.one_in(2) ? x : same(x));
    return dice_.one_in(2) ? cs::add(name(), x, y) : cs::add(name(), y, x);
  }

  constexpr cs::Tensor other(cs::Tensor x) {
    switch (dice_.below(6)) {
      case 0: return cs::max_pool(x, cs::TfSame{}, {.kernel = 2, .stride = 1});
      case 1: return cs::avg_pool(x, cs::TfSame{}, {.kernel = 3, .stride = 1});
      case 2: return cs::pad(x, {.before = 1, .after = 0});
      case 3: return cs::concat({x, cs::slice(x, {{cs::Axis::C, 0, 1}})}, cs::Axis::C);
      case 4: return cs::mul(name(), x, cs::sigmoid(x));
      default: {
        const std::int64_t units = filters();
        return cs::dense(name(), x, {.units = units, .per_position = true});
      }
    }
  }

  constexpr cs::Tensor block(cs::Tensor x) {
    const int sort = dice_.below(7);
    if (sort == 0) return other(x);
    if (sort == 1) return clipped(residual(x));
    if (sort <= 3) {
      cs::DepthwiseOptions options{.multiplier = channels(x) < 9 && dice_.one_in(3) ? dice_.between(2, 5) : 1};
      const cs::AnyPolicy policy = window(x, options);
      return clipped(cs::depthwise_conv(name(), x, policy, options));
    }
    cs::ConvOptions options{.groups = dice_.one_in(6) ? dice_.divisor_of(channels(x)) : 1, .bias = !dice_.one_in(4)};
    options.filters = options.groups * (options.groups > 4 ? 1 : filters());
    const cs::AnyPolicy policy = window(x, options);
    return clipped(cs::conv(name(), x, policy, options));
  }

  Dice dice_;
  int names_ = 0;
};

template <std::uint64_t Seed>
constexpr cs::Tensors filter_network(cs::Tensor x) {
  return FilterGraph(Seed).build(x);
}

}  // namespace test
