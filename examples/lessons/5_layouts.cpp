// Lesson 5: layouts.
//
// TensorFlow keeps an image as NHWC: batch, height, width, channels. PyTorch and Caffe keep it as NCHW. They number
// their axes, so "the mean over axes 1 and 2" quietly changes its meaning in a port. Here axes have names.

#include <constshape/constshape.hpp>

#include <iostream>

namespace cs = constshape;

namespace {

using cs::Axis;
using ChannelsFirst = cs::Nchw<1, 3, 2, 2>;
using ChannelsLast = cs::Nhwc<1, 2, 2, 3>;

// Subtracts each channel's mean. Nothing broadcasts unless you ask.
constexpr cs::Tensor centred(cs::Tensor image) {
  const auto mean = cs::reduce_mean("mean", image, {Axis::H, Axis::W});
  return image - cs::broadcast_like(mean, image);
}

// The one function is right in both layouts.
static_assert(cs::expect_shape<cs::Network<centred, ChannelsFirst>::Shape<"mean">, cs::Nchw<1, 3, 1, 1>>);
static_assert(cs::expect_shape<cs::Network<centred, ChannelsLast>::Shape<"mean">, cs::Nhwc<1, 1, 1, 3>>);

// Taking a shape apart by position depends on its layout, and asking for an axis does not.
constexpr auto planar(ChannelsLast image) {
  const auto [n, h, w, c] = image;
  return cs::make_shape<cs::Layout::nchw>(n, c, h, w);
}
static_assert(planar({}) == ChannelsFirst{});
static_assert(cs::dim<Axis::C>(ChannelsFirst{}) == cs::dim<Axis::C>(ChannelsLast{}));

// The two have twelve floats each, but in another order. Nothing is transposed unless you ask, either.
constexpr cs::Tensor difference(cs::Tensor first, cs::Tensor last) {
#ifdef MISTAKE
  return first - last;
#else
  return first - cs::to_layout(last, cs::Layout::nchw);
#endif
}

using Difference = cs::Network<difference, ChannelsFirst, ChannelsLast>;

template <class Image>
void print_memory() {
  std::cout << "  " << cs::to_text(Image{}).view() << "  ";
  for (int i = 0; i < Image::size; ++i) std::cout << ' ' << "RGB"[Image::template coordinate<Axis::C>(i)];
  std::cout << "   the next column is " << Image::template stride<Axis::W> << " on, the next channel "
            << Image::template stride<Axis::C> << "\n";
}

}  // namespace

int main() {
  std::cout << "A picture of 2x2 pixels, as it lies in memory:\n\n";
  print_memory<ChannelsFirst>();
  print_memory<ChannelsLast>();
  std::cout << "\nAfter to_layout, their difference is " << cs::to_text(Difference::Output{}).view() << ".\n";
}
