#pragma once

// Random networks along W in which no layer needs the whole clip, the same for a seed at compile time and at run time.

#include "support/random_graph.hpp"

namespace test {

inline constexpr std::int64_t clip_frames = 192;

/// Near its end a clip is padded, where a stream reads on. So streams are given only these frames.
inline constexpr std::int64_t streamed_frames = 168;

constexpr cs::ShapeValue random_clip(std::uint64_t seed) {
  Dice dice(~seed);
  const std::int64_t batch = dice.one_in(4) ? 2 : 1;
  const std::int64_t channels = dice.between(1, 6);
  if (seed % 5 == 3) return {cs::Layout::nchw, {batch, channels, 3, clip_frames}};
  if (seed % 5 == 4) return {cs::Layout::nhwc, {batch, 2, clip_frames, channels}};
  return seed % 5 == 0 ? cs::ShapeValue{cs::Layout::ncw, {batch, channels, clip_frames}}
                       : cs::ShapeValue{cs::Layout::nwc, {batch, clip_frames, channels}};
}

/// Each draw is a statement of its own, since arguments are evaluated in no fixed order.
class RandomCausal {
 public:
  constexpr explicit RandomCausal(std::uint64_t seed) : dice_(seed) {}

  constexpr cs::Tensors build(cs::Tensor x, int blocks) {
    cs::Tensor earlier = x;
    for (int i = 0; i < blocks; ++i) {
      if (dice_.one_in(3)) earlier = x;
      x = block(x);
    }
    cs::Tensors outputs{x};
    if (dice_.one_in(3)) outputs.push_back(earlier);
    return outputs;
  }

 private:
  static constexpr cs::Axis time = cs::Axis::W;

  constexpr cs::Name name() { return cs::Name{"layer"} + names_++; }
  static constexpr bool is_row(cs::Tensor x) { return cs::shape_of(x).rank() == 3; }
  static constexpr bool is_float(cs::Tensor x) { return cs::element_of(x) == cs::Element::float32; }

  static constexpr cs::PerAxis along(cs::Tensor x, std::int64_t in_time, std::int64_t in_height) {
    if (is_row(x)) return in_time;
    return {in_height, in_time};
  }

  /// Strides stop once few frames are left.
  constexpr std::int64_t stride(cs::Tensor x) { return cs::extent(x, time) > 90 ? dice_.between(1, 3) : 1; }

  constexpr cs::Tensor convolution(cs::Tensor x, std::int64_t step, std::int64_t filters) {
    const std::int64_t kernel = dice_.between(1, 4);
    const std::int64_t dilation = cs::extent(x, time) > 60 && dice_.one_in(2) ? dice_.between(2, 6) : 1;
    const std::int64_t before = dice_.between(0, (kernel - 1) * dilation + 1);
    const std::int64_t after = dice_.one_in(3) ? dice_.between(0, 2) : 0;
    return cs::conv(name(), x, cs::TorchDown{},
                    {.filters = filters,
                     .kernel = along(x, kernel, 3),
                     .stride = along(x, step, 1),
                     .dilation = along(x, dilation, 1),
                     .pad_before = along(x, before, 1),
                     .pad_after = along(x, after, 1)});
  }

  constexpr cs::Tensor pool(cs::Tensor x) {
    const cs::PerAxis kernel = along(x, dice_.between(2, 4), 1);
    const cs::PerAxis step = along(x, stride(x), 1);
    if (dice_.one_in(2)) return cs::max_pool(x, cs::TfSame{}, {.kernel = kernel, .stride = step});
    const cs::PerAxis pad = along(x, dice_.between(0, 1), 0);
    return cs::avg_pool(x, cs::TorchDown{}, {.kernel = kernel, .stride = step, .pad = pad, .count_include_pad = true});
  }

  constexpr cs::Tensor padded(cs::Tensor x) {
    const auto mode = static_cast<cs::PadMode>(dice_.below(4));
    const std::int64_t before = dice_.between(0, 4);
    const std::int64_t above = dice_.between(0, 1);
    const float value = dice_.one_in(2) ? 0 : 0.5F;
    return cs::pad(x, {.before = along(x, before, above), .after = along(x, 1, 0), .mode = mode, .value = value});
  }

  constexpr cs::Tensor sliced(cs::Tensor x) {
    const std::int64_t begin = dice_.between(0, 4);
    return cs::slice(x, {{time, begin, -1, stride(x)}});
  }

  /// The branches are cut to one length, at a random offset, so that they reach the join at different lags.
  constexpr cs::Tensor joined(cs::Tensor x) {
    cs::Tensor branch = convolution(x, 1, cs::extent(x, cs::Axis::C));
    const std::int64_t length = cs::detail::smaller(cs::extent(x, time), cs::extent(branch, time));
    const std::int64_t offset = dice_.between(0, cs::extent(x, time) - length);
    x = cs::slice(x, {{time, offset, offset + length}});
    branch = cs::slice(branch, {{time, 0, length}});
    if (is_float(x) && dice_.one_in(2)) return cs::concat({x, branch}, cs::Axis::C);
    return cs::add(name(), branch, x);
  }

  constexpr cs::Tensor enlarged(cs::Tensor x) {
    if (cs::extent(x, time) > 100) return pool(x);
    const std::int64_t step = dice_.between(1, 3);
    const std::int64_t kernel = dice_.between(1, 5);
    const std::int64_t crop = dice_.between(0, 2);
    if (is_row(x) && dice_.one_in(3))
      return cs::resize_nearest(x, {.size = step * cs::extent(x, time),
                                    .coordinates = cs::Coordinates::asymmetric,
                                    .rounding = cs::Rounding::floor});
    return cs::conv_transpose(
        name(), x, cs::TorchDown{},
        {.filters = 3, .kernel = along(x, kernel, 1), .stride = along(x, step, 1), .pad = along(x, crop, 0)});
  }

  constexpr cs::Tensor recurrent(cs::Tensor x) {
    const cs::RecurrentOptions options{.units = dice_.between(1, 9)};
    switch (dice_.below(4)) {
      case 0: return cs::lstm(name(), x, cs::TorchGates{}, options);
      case 1: return cs::gru(name(), x, cs::TorchGates{}, options);
      case 2: return cs::gru(name(), x, cs::OnnxGates{}, options);
      default: return cs::rnn(name(), x, cs::KerasGates{}, options);
    }
  }

  constexpr cs::Tensor per_frame(cs::Tensor x) {
    switch (is_float(x) ? dice_.below(5) : 0) {
      case 0: return cs::relu(x);
      case 1: return cs::softmax(x, cs::Axis::C);
      case 2: return x * cs::constant(name(), x, cs::Axis::C);
      case 3: return x - cs::broadcast_like(cs::reduce_mean(x, cs::Axis::C, {.keep_axes = true}), x);
      default: return cs::tanh(cs::batch_norm(name(), x, {1e-3F}));
    }
  }

  constexpr cs::Tensor block(cs::Tensor x) {
    switch (cs::extent(x, time) < 24 ? 0 : dice_.below(10)) {
      case 0: return per_frame(x);
      case 1: return pool(x);
      case 2: return padded(x);
      case 3: return sliced(x);
      case 4: return joined(x);
      case 5: return enlarged(x);
      case 6: return is_row(x) ? recurrent(x) : joined(x);
      case 7:
        x = padded(x);
        if (dice_.one_in(2)) x = cs::reshape(x, cs::shape_of(x));
        [[fallthrough]];
      default: break;
    }
    const std::int64_t step = stride(x);
    return convolution(x, step, dice_.between(1, 9));
  }

  Dice dice_;
  int names_ = 0;
};

}  // namespace test
