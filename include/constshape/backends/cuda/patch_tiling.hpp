#pragma once

// Whether a convolution and the depthwise one after it share a launch, and how its blocks share out the image.

#include <constshape/backends/cuda/fusion_costs.hpp>
#include <constshape/backends/cuda/mma_tiling.hpp>
#include <constshape/backends/cuda/strips.hpp>
#include <constshape/backends/cuda/target.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::cuda::detail {

inline constexpr int patch_channels = mma_panel;
inline constexpr int patch_threads = 256;

/// In elements. The spare ones put neighbouring strips in other banks, which a pixel of floats fills by itself.
constexpr int patch_pitch(int element_bytes) { return patch_channels + (element_bytes < 4 ? 8 : 0); }

/// Such a strip moves four pixels along the patch, for which the pitch was chosen.
constexpr int patch_strip(const Conv& depthwise) {
  return windows_overlap(depthwise) ? (depthwise.windows[2].stride == 1 ? 4 : 2) : 1;
}

/// A block makes `height` x `width` pixels of the depthwise output. Its *patch* is the pixels that those read.
struct PatchTiling {
  int height = 0;  ///< 0 if two launches are better.
  int width = 0;

  constexpr Point patch(const Conv& depthwise) const {
    const auto reach = [&](int axis, int outputs) {
      const PlacedWindow& w = depthwise.windows[axis];
      const std::int64_t span = std::int64_t{outputs - 1} * w.stride + std::int64_t{w.kernel - 1} * w.dilation + 1;
      return static_cast<int>(smaller(span, depthwise.input[axis]));
    };
    return {{1, 1, reach(1, height), reach(2, width), 1, 1}};
  }

  constexpr Point blocks(const Conv& depthwise) const {
    const Point& space = depthwise.space;
    return {{space[loop::batch], 1, divide_up(space[loop::height], height), divide_up(space[loop::width], width), 1,
             divide_up(space[inner], patch_channels)}};
  }
};

template <class First, class Second>
constexpr bool can_share_patches([[maybe_unused]] const First& first, [[maybe_unused]] const Second& second) {
  if constexpr ((std::is_same_v<First, Conv> || std::is_same_v<First, Int8Conv>) && std::is_base_of_v<Conv, Second>) {
    const bool is_flat = second.input[0] == 1 && second.space[loop::depth] == 1;
    return first.space[loop::group] == 1 && first.space[inner] >= patch_channels / 2 && first.residual == 0 &&
           !is_long_product(first.products()) && first.space[loop::height] == second.input[1] &&
           first.space[loop::width] == second.input[2] && is_flat && suits_strips(second) && writes_quads(first);
  } else {
    return false;
  }
}

/// Whether no shorter piece would cover the length in as few.
constexpr bool divides_evenly(int length, int piece) { return divide_up(length, divide_up(length, piece)) == piece; }

/// Patches overlap, so some pixels are made twice. Against that, the tensor between the two never leaves the block.
template <class First, class Second>
constexpr PatchTiling choose_patch_tiling(const First& first, const Second& second, const Target& target) {
  const Conv depthwise = by_channel(second);
  const int bytes = precision_of<First>(target).bytes();
  const double of_first = cycles_for_each_output(first, target, false);
  const double of_second = cycles_for_each_output(second, target, false);
  const double apart =
      volume(first.space) * (cycles_for_each_output(first, target, true) + 2 * bytes / bytes_per_cycle) +
      volume(second.space) * of_second;

  PatchTiling best;
  constexpr double busy = 0.8;  // Of the multiprocessors, on average, since a kernel's last wave leaves some idle.
  double least = launch_cycles + 2 * barrier_cycles + apart / (busy * target.multiprocessors);
  const int strip = patch_strip(depthwise);
  for (int height = 1; height <= 32; ++height) {
    if (!divides_evenly(depthwise.space[loop::height], height)) continue;
    for (int width = strip; width <= 128; width += strip) {
      if (!divides_evenly(divide_up(depthwise.space[loop::width], strip), width / strip)) continue;
      const PatchTiling t{height, width};
      const int pixels = volume(t.patch(depthwise));
      if (pixels > static_cast<int>(static_shared_bytes) / (patch_pitch(bytes) * bytes)) break;
      const int blocks = divide_up(volume(t.blocks(depthwise)), target.multiprocessors);
      const double of_block = patch_channels * (divide_up(pixels, 16) * 16 * of_first + height * width * of_second);
      if (const double cycles = blocks * of_block + divide_up(blocks, 2) * 2 * barrier_cycles; cycles < least) {
        least = cycles;
        best = t;
      }
    }
  }
  return best;
}

}  // namespace constshape::cuda::detail
