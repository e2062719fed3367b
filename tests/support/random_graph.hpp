#pragma once

// Random valid networks, the same for a seed at compile time and at run time.

#include <constshape/constshape.hpp>

#include <cstdint>

namespace cs = constshape;

namespace test {

class Dice {
 public:
  constexpr explicit Dice(std::uint64_t seed) : state_(seed) {}

  /// From `low` to `high`, both included. The generator is SplitMix64.
  constexpr std::int64_t between(std::int64_t low, std::int64_t high) {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30U) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27U) * 0x94D049BB133111EBU;
    return low + static_cast<std::int64_t>((z ^ z >> 31U) % static_cast<std::uint64_t>(high - low + 1));
  }

  constexpr int below(std::int64_t count) { return static_cast<int>(between(0, count - 1)); }
  constexpr bool one_in(int count) { return below(count) == 0; }

  constexpr std::int64_t divisor_of(std::int64_t number) {
    std::int64_t divisor = between(1, number);
    while (number % divisor != 0) ++divisor;
    return divisor;
  }

 private:
  std::uint64_t state_;
};

constexpr cs::ShapeValue random_input(std::uint64_t seed) {
  constexpr cs::Layout layouts[] = {cs::Layout::nhwc, cs::Layout::nchw, cs::Layout::nhwc,  cs::Layout::nchw,
                                    cs::Layout::nwc,  cs::Layout::ncw,  cs::Layout::ndhwc, cs::Layout::ncdhw};
  constexpr std::int64_t longest[] = {0, 40, 17, 6};
  Dice dice(~seed);
  const auto& layout = cs::detail::facts(layouts[seed % 8]);
  cs::ShapeValue shape;
  for (int i = 0; i < layout.rank; ++i) {
    const std::int64_t spatial = dice.between(3, longest[layout.spatial_rank]);
    shape.append(layout.axes[i], i == 0 ? dice.between(1, 2) : (i == layout.channel ? dice.between(1, 20) : spatial));
  }
  return shape;
}

/// Each draw is a statement of its own or part of a braced list, since arguments are evaluated in no fixed order.
class RandomGraph {
 public:
  constexpr RandomGraph(std::uint64_t seed, cs::Tensor input) : dice_(seed), tensors_{input} {}

  constexpr cs::Tensors build(int blocks) {
    for (int i = 0; i < blocks; ++i) tensors_.push_back(block(dice_.one_in(6) ? any() : last()));
    cs::Tensors outputs{last()};
    if (dice_.one_in(2)) outputs.push_back(head(any()));
    if (dice_.one_in(3)) outputs.push_back(any());
    return outputs;
  }

 protected:
  constexpr cs::Tensor last() const { return tensors_[tensors_.size() - 1]; }
  constexpr cs::Tensor any() { return tensors_[dice_.below(tensors_.size())]; }
  constexpr cs::Name name() { return cs::Name{"layer"} + names_++; }

  static constexpr cs::detail::LayoutFacts layout(cs::Tensor x) { return cs::detail::facts(cs::shape_of(x).layout()); }
  static constexpr std::int64_t channels(cs::Tensor x) { return cs::extent(x, cs::Axis::C); }
  static constexpr std::int64_t spatial(cs::Tensor x, int i) { return cs::shape_of(x)[layout(x).first_spatial + i]; }
  constexpr cs::Axis any_axis(cs::Tensor x) { return cs::shape_of(x).axis_at(dice_.below(cs::shape_of(x).rank())); }

  /// Another tensor of the same shape; perhaps `x` itself.
  constexpr cs::Tensor twin(cs::Tensor x) {
    cs::Tensor found = x;
    for (const cs::Tensor other : tensors_)
      if (cs::shape_of(other) == cs::shape_of(x) && !dice_.one_in(3)) found = other;
    return found;
  }

  constexpr cs::PerAxis per_axis(cs::Tensor x, const auto& entry) {
    cs::PerAxis list;
    for (; list.count < layout(x).spatial_rank; ++list.count) list.values[list.count] = entry(list.count);
    return list;
  }

  /// Fills in a window that fits, and returns its policy. A pool's windows all touch the input.
  constexpr cs::AnyPolicy window(cs::Tensor x, auto& options, bool pool) {
    cs::AnyPolicy policy = cs::detail::built_in_policies[dice_.below(9)];
    options.dilation = !pool && dice_.one_in(4) ? 2 : 1;
    const std::int64_t dilation = options.dilation.values[0];
    options.kernel = per_axis(
        x, [&](int i) { return dice_.between(1, cs::detail::smaller(4, (spatial(x, i) - 1) / dilation + 1)); });
    options.stride =
        per_axis(x, [&](int i) { return dice_.one_in(3) ? dice_.between(1, pool ? options.kernel.values[i] : 3) : 1; });
    const auto pad = [&](int i) {
      return policy.takes_pads ? dice_.between(0, options.kernel.values[i] - (pool ? 1 : 0)) : 0;
    };
    options.pad_before = per_axis(x, pad);
    options.pad_after = per_axis(x, pad);
    return policy;
  }

  constexpr cs::Tensor activation(cs::Tensor x) {
    switch (dice_.below(14)) {
      case 0: return cs::leaky_relu(x, 0.2F);
      case 1: return cs::clip(x, -0.5F, 0.75F);
      case 2: return cs::elu(x, 0.7F);
      case 3: return cs::sigmoid(x);
      case 4: return cs::tanh(x);
      case 5: return cs::hard_sigmoid(x, 0.2F, 0.5F);
      case 6: return cs::hard_swish(x);
      case 7: return cs::silu(x);
      case 8: return cs::gelu(x);
      case 9: return cs::gelu_tanh(x);
      case 10: return cs::exp(cs::min(x, 1.0F));
      case 11: return cs::prelu(name(), x, {any_axis(x)});
      default: return cs::relu(x);
    }
  }

  /// What the plan fuses, and things that look like it but must not be fused.
  constexpr cs::Tensor epilogue(cs::Tensor x) {
    if (dice_.one_in(8)) tensors_.push_back(x);
    if (dice_.one_in(2)) x = cs::batch_norm(name(), x, {1e-3F, dice_.one_in(2), dice_.one_in(2)});
    if (dice_.one_in(4))
      x = cs::scale(name(), x, {!dice_.one_in(4), dice_.one_in(2), dice_.one_in(4) ? any_axis(x) : cs::Axis::C});
    if (const cs::Tensor other = twin(x); !dice_.one_in(3)) x = dice_.one_in(2) ? cs::add(x, other) : cs::add(other, x);
    if (dice_.one_in(6)) x = cs::batch_norm(name(), x, {1e-5F});
    return dice_.one_in(3) ? x : activation(x);
  }

  constexpr cs::Tensor convolution(cs::Tensor x) {
    if (dice_.one_in(3)) {
      const std::int64_t kernel = dice_.between(1, 3);
      return cs::conv(name(), x, cs::TfSame{}, {.filters = channels(x), .kernel = kernel});
    }
    if (dice_.one_in(4)) {
      cs::DepthwiseOptions options{.multiplier = channels(x) < 12 ? dice_.between(1, 2) : 1};
      const cs::AnyPolicy policy = window(x, options, false);
      return cs::depthwise_conv(name(), x, policy, options);
    }
    cs::ConvOptions options{.groups = dice_.one_in(4) ? dice_.divisor_of(channels(x)) : 1, .bias = !dice_.one_in(4)};
    options.filters = options.groups * dice_.between(1, 1 + 40 / options.groups);
    const cs::AnyPolicy policy = window(x, options, false);
    return cs::conv(name(), x, policy, options);
  }

  constexpr cs::Tensor transposed(cs::Tensor x) {
    cs::ConvTransposeOptions options{.kernel = dice_.between(1, 3),
                                     .stride = dice_.between(1, 2),
                                     .dilation = dice_.between(1, 2),
                                     .groups = dice_.one_in(3) ? dice_.divisor_of(channels(x)) : 1};
    options.filters = options.groups * dice_.between(1, 1 + 18 / options.groups);
    constexpr cs::AnyPolicy policies[] = {cs::TfSame{}, cs::TfValid{}, cs::TorchDown{}, cs::OnnxSameLower{}};
    const cs::AnyPolicy policy = policies[dice_.below(4)];
    return cs::conv_transpose(name(), x, policy, options);
  }

  constexpr cs::Tensor pool(cs::Tensor x) {
    if (dice_.one_in(4)) {
      const cs::AdaptivePoolOptions options{per_axis(x, [&](int i) { return dice_.between(1, spatial(x, i) + 1); })};
      return dice_.one_in(2) ? cs::adaptive_avg_pool(x, options) : cs::adaptive_max_pool(x, options);
    }
    cs::AvgPoolOptions o;
    const cs::AnyPolicy policy = window(x, o, true);
    if (policy.divisor == cs::Divisor::as_told) o.count_include_pad = dice_.one_in(2);
    return dice_.one_in(2) ? cs::avg_pool(x, policy, o)
                           : cs::max_pool(x, policy, {o.kernel, o.stride, 1, 0, o.pad_before, o.pad_after});
  }

  constexpr cs::Tensor reduced(cs::Tensor x) {
    const cs::Axis axis = any_axis(x);
    switch (dice_.below(6)) {
      case 0: return cs::global_avg_pool(x);
      case 1: return cs::reduce_max(x, axis);
      case 2: return cs::reduce_min(x, axis);
      case 3: return cs::tanh(cs::reduce_sum(x, axis));
      case 4: return cs::reduce_prod(cs::sigmoid(x), axis);
      default: return cs::reduce_mean(x, {cs::Axis::C, cs::Axis::W});
    }
  }

  constexpr cs::Tensor arithmetic(cs::Tensor x) {
    cs::Tensor other = twin(x);
    if (dice_.one_in(3)) other = cs::broadcast_like(reduced(x), x);
    if (dice_.one_in(6)) other = cs::constant(name(), x, any_axis(x));
    switch (dice_.below(7)) {
      case 0: return cs::sub(other, x);
      case 1: return cs::mul(x, cs::tanh(other));
      case 2: return cs::div(x, cs::add(cs::sigmoid(other), 1.0F));
      case 3: return cs::max(other, x);
      case 4: return cs::min(x, other);
      case 5: return cs::sub(0.5F, other);
      default: return cs::add(x, other);
    }
  }

  constexpr cs::Tensor normalised(cs::Tensor x) {
    const cs::Axis axis = any_axis(x);
    switch (dice_.below(4)) {
      case 0: return cs::softmax(x, axis);
      case 1: return cs::layer_norm(name(), x, axis, {0.1F, dice_.one_in(2), dice_.one_in(2)});
      case 2: return cs::layer_norm(name(), x, {cs::Axis::W, cs::Axis::C}, {0.1F});
      default: return cs::lrn(x, {dice_.between(2, 5), 0.2F, 0.75F, 1.5F, true, 1, dice_.one_in(3)});
    }
  }

  constexpr cs::Tensor smaller(cs::Tensor x) {
    const cs::Axis axis = any_axis(x);
    const std::int64_t extent = cs::extent(x, axis);
    if (dice_.one_in(3)) return cs::slice(x, {{axis, cs::unset, cs::unset, -dice_.between(1, 2)}});
    return cs::slice(x, {{axis, dice_.between(0, (extent - 1) / 2), extent, dice_.between(1, 2)}});
  }

  constexpr cs::Tensor larger(cs::Tensor x) {
    const cs::Axis axis = any_axis(x);
    const auto coordinates = static_cast<cs::Coordinates>(dice_.below(6));
    const cs::PerAxis size = per_axis(x, [&](int i) { return dice_.between(1, spatial(x, i) + 4); });
    const std::int64_t most = cs::detail::smaller(3, cs::extent(x, axis) - 1);
    switch (dice_.below(5)) {
      case 0: return cs::resize_bilinear(x, {.size = size, .coordinates = coordinates});
      case 1:
        return cs::resize_nearest(
            x, {.factor = 1.5, .coordinates = coordinates, .rounding = static_cast<cs::Rounding>(dice_.below(4))});
      case 2:
        return cs::pad(
            x, {dice_.between(0, most), dice_.between(0, most), static_cast<cs::PadMode>(dice_.below(4)), 0.25F, axis});
      default: return cs::concat({activation(x), twin(x), x}, axis);
    }
  }

  constexpr cs::Tensor moved(cs::Tensor x) {
    const cs::ShapeValue shape = cs::shape_of(x);
    const cs::BlockOptions block{2, static_cast<cs::BlockOrder>(dice_.below(2))};
    if (shape.rank() == 4 && channels(x) % 4 == 0 && dice_.one_in(2)) return cs::depth_to_space(x, block);
    if (shape.rank() == 4 && spatial(x, 0) % 2 == 0 && spatial(x, 1) % 2 == 0) return cs::space_to_depth(x, block);
    // Layouts come in pairs, channels first and then last.
    const int other = static_cast<int>(shape.layout()) + (cs::detail::is_channels_first(shape.layout()) ? 1 : -1);
    switch (dice_.below(4)) {
      case 0: return cs::channel_shuffle(x, {dice_.divisor_of(channels(x))});
      case 1: return cs::reshape(activation(cs::flatten(x)), shape);
      case 2: return cs::dense(name(), x, {.units = dice_.between(1, 20), .per_position = true});
      default: return cs::to_layout(x, static_cast<cs::Layout>(other));
    }
  }

  constexpr cs::Tensor block(cs::Tensor x) {
    if (cs::shape_of(x).size() > 6000) return smaller(x);
    switch (dice_.below(12)) {
      case 0: return epilogue(transposed(x));
      case 1: return pool(x);
      case 2: return epilogue(arithmetic(x));
      case 3: return arithmetic(x);
      case 4: return normalised(x);
      case 5: return smaller(x);
      case 6: return larger(x);
      case 7: return moved(x);
      case 8: return epilogue(moved(x));
      default: return epilogue(convolution(x));
    }
  }

  constexpr cs::Tensor head(cs::Tensor x) {
    x = dice_.one_in(2) ? cs::flatten(x) : cs::global_max_pool(x, {.keep_axes = false});
    const std::int64_t units = dice_.between(1, 70);
    x = cs::dense(name(), x, {units});
    if (dice_.one_in(2)) x = cs::batch_norm(name(), x, {1e-3F});
    return dice_.one_in(2) ? cs::softmax(x, cs::Axis::C) : activation(x);
  }

  Dice dice_;
  cs::Tensors tensors_;
  int names_ = 0;
};

template <std::uint64_t Seed>
struct RandomInput {
  static constexpr cs::ShapeValue value = random_input(Seed);
};

template <std::uint64_t Seed>
constexpr cs::Tensors random_network(cs::Tensor x) {
  return RandomGraph(Seed, x).build(7);
}

template <std::uint64_t Seed>
using RandomNetwork = cs::Network<random_network<Seed>, cs::detail::ShapeType<RandomInput<Seed>>>;

}  // namespace test
