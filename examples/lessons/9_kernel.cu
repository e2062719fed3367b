// Lesson 9: a CUDA kernel.
//
// The shapes that the compiler checks can also size a kernel of your own. Read shrink.hpp first: its loops, its pads
// and its grid all come from one ConvShape. This file launches it on memory that the CPU and the GPU share.

#include "shrink.hpp"

#include <algorithm>
#include <cstdio>

int main() {
  using shrink::Image;
  using shrink::Small;
  std::printf("%s -> %s, in a grid of %ux%ux%u\n", cs::to_text(Image{}).c_str(), cs::to_text(Small{}).c_str(),
              shrink::grid.x, shrink::grid.y, shrink::grid.z);

  cs::cuda::MappedBuffer<float, Image> image;
#ifdef MISTAKE
  // Sized by hand, and one row short. With a bare pointer, the kernel would write past its end.
  cs::cuda::MappedBuffer<float, cs::Nhwc<1, 225 / 2, 300 / 2, 3>> small;
#else
  cs::cuda::MappedBuffer<float, Small> small;
#endif
  for (const cs::Status& status : {image.status(), small.status()}) {
    if (status) continue;
    std::fprintf(stderr, "%s\n", status.message().c_str());
    return 1;
  }
  std::fill(image.begin(), image.end(), 9.0F);

  shrink::blur_and_halve<Image, Small><<<shrink::grid, shrink::block>>>(image.device_view(), small.device_view());
  for (const cudaError_t error : {cudaGetLastError(), cudaDeviceSynchronize()}) {
    if (error == cudaSuccess) continue;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  // The image is 9 everywhere, so each result counts the taps that fall on it rather than on a pad.
  std::printf("top left %g, middle %g, bottom right %g\n", small(0, 0, 0, 0), small(0, 56, 75, 0),
              small(0, 112, 149, 0));
}
