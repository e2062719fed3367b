#pragma once

// A detector with YOLOv8's architecture, in float or int8 and in either layout. Its batch norms are folded in, and it
// ends before the boxes are decoded.

#include <constshape/constshape.hpp>

#include <algorithm>
#include <cstdint>

namespace networks::yolo {

using namespace constshape;  // NOLINT(google-build-using-namespace)

constexpr Tensor conv_silu(const Name& name, Tensor x, std::int64_t filters, int kernel = 1, int stride = 1) {
  x = conv(name, x, TorchDown{}, {.filters = filters, .kernel = kernel, .stride = stride, .pad = kernel / 2});
  return silu(name / "silu", x);
}

/// The parts of an int8 concat need one scale, so all but the first are converted to it.
constexpr Tensor requantized(const Name& name, Tensor x) {
  return element_of(x) == Element::int8 ? quantize(name / "requantize", x) : x;
}

constexpr Tensor joined(const Name& name, Tensor first, Tensor second) {
  return concat(name / "concat", {first, requantized(name, second)}, Axis::C);
}

constexpr Tensor c2f(const Name& name, Tensor x, std::int64_t filters, int bottlenecks, bool shortcuts) {
  const auto halves = split<2>(name / "split", conv_silu(name / "in", x, filters), Axis::C);
  Tensors parts;
  for (const Tensor half : halves) parts.push_back(half);
  x = halves[1];
  for (int i = 0; i < bottlenecks; ++i) {
    const Tensor y = conv_silu(name / i / "b", conv_silu(name / i / "a", x, filters / 2, 3), filters / 2, 3);
    x = shortcuts ? add(name / i / "add", x, y) : y;
    parts.push_back(requantized(name / i, x));
  }
  return conv_silu(name / "out", concat(name / "concat", parts, Axis::C), filters);
}

constexpr Tensor stage(const Name& name, Tensor x, int bottlenecks) {
  const std::int64_t filters = 2 * extent(x, Axis::C);
  return c2f(name, conv_silu(name / "down", x, filters, 3, 2), filters, bottlenecks, true);
}

constexpr Tensor sppf(const Name& name, Tensor x) {
  const std::int64_t filters = extent(x, Axis::C);
  x = conv_silu(name / "in", x, filters / 2);
  Tensors parts;
  parts.push_back(x);
  for (int i = 0; i < 3; ++i) {
    x = max_pool(name / "pool" / i, x, TorchDown{}, {.kernel = 5, .stride = 1, .pad = 2});
    parts.push_back(x);
  }
  return conv_silu(name / "out", concat(name / "concat", parts, Axis::C), filters);
}

constexpr Tensor merged(const Name& name, Tensor x, Tensor lateral) {
  return c2f(name, joined(name / "merge", x, lateral), extent(lateral, Axis::C), 1, false);
}

constexpr Tensor top_down(const Name& name, Tensor x, Tensor lateral) {
  x = resize_nearest(name / "up", x,
                     {.factor = 2, .coordinates = Coordinates::asymmetric, .rounding = Rounding::floor});
  return merged(name, x, lateral);
}

constexpr Tensor bottom_up(const Name& name, Tensor x, Tensor lateral) {
  return merged(name, conv_silu(name / "down", x, extent(x, Axis::C), 3, 2), lateral);
}

constexpr Tensor branch(const Name& name, Tensor x, std::int64_t width, std::int64_t filters) {
  x = conv_silu(name / "b", conv_silu(name / "a", x, width, 3), width, 3);
  return conv(name / "out", x, TorchDown{}, {.filters = filters, .kernel = 1});
}

/// For each cell, `width` logits of the distances to its box's sides, and then those of the classes.
constexpr Tensor head(const Name& name, Tensor x, std::int64_t width, std::int64_t classes) {
  const Tensor boxes = branch(name / "box", x, width, width);
  x = joined(name, boxes, branch(name / "class", x, std::max(width, classes), classes));
  const std::int64_t channels = width + classes;
  return shape_of(x).layout() == Layout::nchw ? reshape(name / "cells", x, {Layout::ncw, {1, channels, -1}})
                                              : reshape(name / "cells", x, {Layout::nwc, {1, -1, channels}});
}

/// `Width` is the stem's filters, and with 16 and 80 classes it is YOLOv8n. The picture's sides are multiples of 32.
template <int Width, int Classes>
constexpr Tensor detector(Tensor x) {
  const Tensor c3 = stage("c3", stage("c2", conv_silu("stem", x, Width, 3, 2), 1), 2);
  const Tensor c4 = stage("c4", c3, 2);
  const Tensor c5 = sppf("sppf", stage("c5", c4, 1));
  const Tensor middle = top_down("middle", c5, c4);
  const Tensor p3 = top_down("p3", middle, c3);
  const Tensor p4 = bottom_up("p4", p3, middle);
  const Tensor p5 = bottom_up("p5", p4, c5);
  Tensors levels;
  int level = 3;
  for (const Tensor features : {p3, p4, p5}) {
    const Name name = Name{"head"} + level;
    const Tensor cells = head(name, features, 4 * Width, Classes);
    levels.push_back(level++ == 3 ? cells : requantized(name / "cells", cells));
  }
  return concat("levels", levels, Axis::W);
}

}  // namespace networks::yolo
