#pragma once

// Random graphs, traced at run time, whose layers work along the rows of an image.

#include <constshape/constshape.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace review_test {

namespace cs = constshape;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(random_() % static_cast<unsigned>(high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::mt19937 random_;
};

/// Some of these graphs have a fault, and are passed over.
class RandomRows {
 public:
  RandomRows(cs::detail::Graph& graph, unsigned seed, int shortest, int tallest) : dice_(seed) {
    std::vector<cs::Tensor> made{graph.input({cs::Layout::nhwc, {1, dice_.between(shortest, tallest), 2, 1}})};
    for (int layers = dice_.between(1, 7); layers > 0; --layers) {
      const cs::Tensor x = made.back();
      const cs::Tensor earlier = made[static_cast<std::size_t>(dice_.between(0, static_cast<int>(made.size()) - 1))];
      const int form = dice_.between(0, 9);
      if (form < 6) made.push_back(any(x));
      if (form == 6) made.push_back(merge(x, earlier));
      if (form == 7) made.push_back(merge(up(window(x, 2), 2), x));
      if (form > 7) made.push_back(fork(x));
    }
    graph.set_outputs(dice_.one_in(5) ? cs::outputs(made.back(), any(made[0])) : cs::outputs(made.back()));
  }

 private:
  static std::int64_t rows(cs::Tensor x) { return cs::shape_of(x).extent(cs::Axis::H); }
  cs::Name name() { return cs::Name{"layer"} + ++names_; }

  cs::Tensor any(cs::Tensor x) {
    switch (dice_.between(0, 11)) {
      case 0:
      case 1: return up(x, dice_.between(1, 3));
      case 2: return resize(x, dice_.one_of({0.25, 0.5, 2 / 3.0, 0.8, 4 / 3.0, 1.6}));
      case 3: return pad(x);
      case 4: return slice(x);
      case 5: return rearrange(x);
      case 6: return dice_.one_in(3) ? global(x) : cs::adaptive_avg_pool(x, {.size = {rows(x) / 3 * 2 + 1, 2}});
      default: return window(x, dice_.between(1, 3));
    }
  }

  cs::Tensor window(cs::Tensor x, int stride) {
    const auto policy = dice_.one_of<cs::AnyPolicy>(
        {cs::TfSame{}, cs::TfValid{}, cs::OnnxSameLower{}, cs::TorchDown{}, cs::TorchUp{}, cs::CaffeUp{}});
    const cs::PerAxis kernel{dice_.between(1, 5), 1};
    const cs::PerAxis dilation{dice_.one_of({1, 1, 2, 3}), 1};
    const cs::PerAxis before{policy.takes_pads ? dice_.between(0, 3) : 0, 0};
    const cs::PerAxis after{policy.takes_pads ? dice_.between(0, 3) : 0, 0};
    if (dice_.one_in(2)) return cs::max_pool(x, policy, {kernel, {stride, 1}, dilation, 0, before, after});
    return cs::conv(name(), x, policy, {1, kernel, {stride, 1}, dilation, 0, before, after});
  }

  cs::Tensor up(cs::Tensor x, int factor) {
    if (dice_.one_in(2)) return resize(x, factor);
    return cs::conv_transpose(name(), x, cs::TorchDown{},
                              {.filters = 1,
                               .kernel = {dice_.between(1, 5), 1},
                               .stride = {factor, 1},
                               .dilation = {dice_.one_of({1, 1, 2, 3}), 1},
                               .pad_before = {dice_.between(0, 3), 0},
                               .pad_after = {dice_.between(0, 3), 0}});
  }

  /// A float holds the step of each nearest resize exactly, so that its ties fall as they do in exact arithmetic.
  cs::Tensor resize(cs::Tensor x, double factor) {
    using C = cs::Coordinates;
    const C mode = dice_.one_of(
        {C::asymmetric, C::half_pixel, C::pytorch_half_pixel, C::half_pixel_symmetric, C::tf_half_pixel_for_nn});
    if (factor == 3 || dice_.one_in(2))
      return cs::resize_bilinear(x,
                                 {.factor = {factor, 1.0}, .coordinates = dice_.one_in(4) ? C::align_corners : mode});
    return cs::resize_nearest(
        x, {.factor = {factor, 1.0}, .coordinates = mode, .rounding = static_cast<cs::Rounding>(dice_.between(0, 3))});
  }

  cs::Tensor pad(cs::Tensor x) {
    return cs::pad(x, {.before = {dice_.between(0, 3), 0},
                       .after = {dice_.between(0, 3), 0},
                       .mode = static_cast<cs::PadMode>(dice_.between(0, 3))});
  }

  cs::Tensor slice(cs::Tensor x) {
    const int step = dice_.one_of({1, 1, 2, 3, -1, -2});
    const int margin = dice_.between(0, 4);
    const std::int64_t end = step > 0 && dice_.one_in(3) ? margin + dice_.between(1, 3) : cs::unset;
    return cs::slice(x, {{cs::Axis::H, step > 0 ? margin : -1 - margin, end, step}});
  }

  cs::Tensor rearrange(cs::Tensor x) {
    const cs::BlockOptions block{.block = 2, .order = cs::BlockOrder::dcr};
    const int form = dice_.between(0, 3);
    if (form == 0) return cs::to_layout(window(cs::to_layout(x, cs::Layout::nchw), 1), cs::Layout::nhwc);
    if (form == 1)
      return cs::lrn(x, {.size = 3, .alpha = 1, .beta = 1, .bias = 1, .divide_alpha = true, .within_channel = true});
    if (form == 2)
      return cs::crop(cs::depth_to_space(cs::conv(name(), x, cs::TfValid{}, {.filters = 4, .kernel = 1}), block),
                      {.after = {0, 2}});
    x = cs::space_to_depth(cs::crop(x, {.after = {rows(x) % 2, 0}}), block);
    return cs::pad(cs::conv(name(), x, cs::TfValid{}, {.filters = 1, .kernel = 1}), {.after = {0, 1}});
  }

  cs::Tensor global(cs::Tensor x) {
    if (dice_.one_in(2)) return cs::softmax(x, cs::Axis::H);
    return cs::mul(x, cs::broadcast_like(cs::global_avg_pool(x), x));
  }

  cs::Tensor fork(cs::Tensor x) {
    const int stride = dice_.between(1, 2);
    const cs::Tensor left = window(x, stride);
    return merge(left, window(x, stride));
  }

  /// Crops the longer to fit.
  cs::Tensor merge(cs::Tensor a, cs::Tensor b) {
    if (rows(a) < rows(b)) std::swap(a, b);
    a = cs::crop_like(a, b, {.offset = {dice_.one_of({std::int64_t{0}, (rows(a) - rows(b)) / 2}), 0}});
    if (dice_.one_in(2)) return cs::add(a, b);
    return cs::conv(name(), cs::concat({b, a}, cs::Axis::C), cs::TfValid{}, {.filters = 1, .kernel = 1});
  }

  Dice dice_;
  int names_ = 0;
};

}  // namespace review_test
