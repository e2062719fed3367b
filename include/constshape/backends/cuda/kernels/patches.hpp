#pragma once

// A convolution and the depthwise one after it, in one launch. A block makes a patch of the tensor between them, for
// some of its channels, in shared memory. In an inverted residual that is the largest tensor, and it is never stored.

#include <constshape/backends/cuda/kernels/depthwise.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/half.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/patch_tiling.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::cuda::detail {

/// The numbers are those of a PatchTiling, and `Second` is the depthwise layer.
template <class Second, int Height, int Width>
struct PatchGrid {
  static constexpr Conv depthwise = by_channel(Second::value());
  static constexpr PatchTiling tiling{Height, Width};
  static constexpr int element_bytes = in_int8<Second> ? 1 : (Precisions<Second>::half_input ? 2 : 4);
  static constexpr int pitch = patch_pitch(element_bytes);
  static constexpr Point pixels = tiling.patch(depthwise);
  static constexpr Point blocks = tiling.blocks(depthwise);
  static constexpr Point strides{{0, 0, pixels[loop::width] * pitch, pitch, 0, 1}};
  static constexpr int height = Height;
  static constexpr int width = Width;

  /// The block's first output.
  CONSTSHAPE_DETAIL_DEVICE static Point corner() {
    constexpr Point space = blocks;
    const Point at = point_at(space, block_index());
    return {{at[loop::batch], 0, at[loop::height] * Height, at[loop::width] * Width, 0, at[inner] * patch_channels}};
  }

  /// The first element of its patch. One that would hang over an edge is moved inside, so it holds no padding.
  CONSTSHAPE_DETAIL_DEVICE static Point origin() {
    constexpr Conv g = depthwise;
    constexpr Point size = pixels;
    Point at = corner();
    CONSTSHAPE_DETAIL_DEVICE_UNROLL
    for (int axis = 1; axis < 3; ++axis) {
      int& first = at[loop::depth + axis];
      const int last = g.input[axis] - size[loop::depth + axis];
      first = g.windows[axis].position(first, 0);
      first = first < 0 ? 0 : (first > last ? last : first);
    }
    return at;
  }
};

template <class K, class Grid, bool Writes>
struct WithPatchStrides {
  static constexpr auto geometry() {
    if constexpr (Writes) {
      auto g = K::value();
      g.out = Grid::strides;
      return g;
    } else {
      auto g = by_channel(K::value());
      g.a = Grid::strides;
      return g;
    }
  }
};

/// The convolution `K`, for the pixels of the block's patch.
template <class K, class Grid>
struct IntoPatch : Precisions<K>::template For<WithPatchStrides<K, Grid, true>> {
  using Patch = Grid;
};

template <class K, class Grid>
struct Precisions<IntoPatch<K, Grid>> : Precisions<K> {};

/// `First` is the convolution's kernel, for an `IntoPatch`. It must need no barrier.
template <class First, class Second, class Grid>
struct Patches : AwaitsInputs {
  static constexpr int strip = patch_strip(Grid::depthwise);
  using Convolution = First;
  using Strips =
      DepthwiseStrips<typename Precisions<Second>::template For<WithPatchStrides<Second, Grid, false>>, strip>;

  static constexpr const char* name = "patches";
  static constexpr int threads = patch_threads;
  static constexpr int blocks = volume(Grid::blocks);
  static constexpr int pixels = volume(Grid::pixels);
  static constexpr int channels = Grid::depthwise.space[inner];
  static constexpr Start earliest_start = Start::as_last_ends;

  struct alignas(load_bytes) Memory {
    std::byte patch[pixels * Grid::pitch * Grid::element_bytes];
  };

  /// `arguments.io` has the first step's input and weights, and the second's residual and output.
  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int /*block*/) {
    Arguments first = arguments;
    Operands second = load_step(arguments.steps[1]);
    second.inputs[0] = first.io.output = shared_memory<Memory>().patch;
    second.inputs[1] = arguments.io.inputs[1];
    second.output = arguments.io.output;
    await_inputs(arguments);
    fill_patch(first);
    __syncthreads();
    filter_patch(second);
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE static void fill_patch(const Arguments& arguments) {
    constexpr int across = patch_channels / First::tile_columns;
    constexpr int tiles = divide_up(pixels, First::tile_rows) * across;
    const int column = Grid::corner()[inner] + thread_over(First::tile_threads) % across * First::tile_columns;
    if (channels % patch_channels != 0 && column >= channels) return;
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(1)
    for (int tile = thread_over(First::tile_threads); tile < tiles; tile += threads / First::tile_threads)
      First::compute(arguments, 0, tile / across * First::tile_rows, column);
  }

  CONSTSHAPE_DETAIL_DEVICE static void filter_patch(const Operands& io) {
    constexpr Point outputs = Grid::depthwise.space;
    constexpr Point strips{{1, 1, Grid::height, Grid::width / strip, 1, patch_channels / 4}};
    CONSTSHAPE_DETAIL_DEVICE_UNROLL_BY(1)
    for (int item = thread_index(); item < volume(strips); item += threads) {
      const Point within = point_at(strips, item);
      Point at = Grid::corner();
      at[loop::height] += within[loop::height];
      at[loop::width] += within[loop::width] * strip;
      at[inner] += within[inner] * 4;
      if (all_of(at[loop::height] < outputs[loop::height], at[loop::width] < outputs[loop::width],
                 at[inner] < channels))
        Strips::compute(io, at, Grid::origin());
    }
  }
};

}  // namespace constshape::cuda::detail
