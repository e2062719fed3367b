#pragma once

// A kernel of your own, which blurs an image and halves it. Its extents, its pads and its grid come from a ConvShape.

#include <constshape/cuda.hpp>

namespace cs = constshape;

namespace shrink {

using cs::Axis;

using Image = cs::Nhwc<1, 225, 300, 3>;
using Small = cs::ConvShape<Image, cs::TfSame, cs::Filters<3>, cs::Kernel<3>, cs::Stride<2>, cs::Groups<3>>;

template <Axis A>
using Window = cs::Windowed<cs::Dim<Image::extent<A>>, cs::TfSame, cs::Kernel<3>, cs::Stride<2>>;
using Rows = Window<Axis::H>;
using Columns = Window<Axis::W>;

// SAME rounds up, and pads the odd axis on both sides but the even one only at its end.
static_assert(cs::expect_shape<Small, cs::Nhwc<1, 113, 150, 3>>);
static_assert(Rows::pad_before == 1 && Columns::pad_before == 0);

inline constexpr int tile = 16;

template <Axis A>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): it takes the substitution of A for a cast
inline constexpr unsigned tiles = cs::ceil_div(cs::Dim<Small::extent<A>>{}, cs::Dim<tile>{});

inline constexpr dim3 block(tile, tile);
inline constexpr dim3 grid(tiles<Axis::W>, tiles<Axis::H>, Small::extent<Axis::C>);

/// The views are typed, so a launch with a buffer of another shape does not compile.
template <class In, class Out>
__global__ void blur_and_halve(cs::cuda::DeviceView<const float, In> in, cs::cuda::DeviceView<float, Out> out) {
  const auto x = static_cast<int>(blockIdx.x * tile + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * tile + threadIdx.y);
  if (y >= Out::template extent<Axis::H> || x >= Out::template extent<Axis::W>) return;

  float sum = 0;
  for (int i = 0; i < Rows::kernel; ++i) {
    for (int j = 0; j < Columns::kernel; ++j) {
      const auto row = y * Rows::stride - Rows::pad_before + i;
      const auto column = x * Columns::stride - Columns::pad_before + j;
      if (row >= 0 && row < In::template extent<Axis::H> && column >= 0 && column < In::template extent<Axis::W>)
        sum += in(0, row, column, blockIdx.z);
    }
  }
  out(0, y, x, blockIdx.z) = sum / (Rows::kernel * Columns::kernel);
}

}  // namespace shrink
