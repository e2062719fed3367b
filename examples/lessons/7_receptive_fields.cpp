// Lesson 7: what an output sees.
//
// A layer's receptive field is the stretch of the input that one of its outputs depends on. Each window adds
// (kernel - 1) * dilation steps to it, and each stride makes all later steps longer.

#include <constshape/constshape.hpp>

#include <iostream>

namespace cs = constshape;

namespace {

constexpr cs::Tensor conv3(const cs::LayerName& name, cs::Tensor x, int stride = 1, int dilation = 1) {
  return cs::conv(name, x, cs::TorchDown{},
                  {.filters = 16, .kernel = 3, .stride = stride, .dilation = dilation, .pad = dilation});
}

constexpr cs::Tensor detector(cs::Tensor x) {
  x = conv3("first", x);
  x = conv3("second", x);
  x = conv3("strided", x, /*stride=*/2);
  x = conv3("after", x);
  const auto context = conv3("dilated", x, /*stride=*/1, /*dilation=*/4);
#ifdef MISTAKE
  return conv3("last", x);  // Every shape is right, but `context` goes nowhere.
#else
  return conv3("last", context);
#endif
}

using Net = cs::Network<detector, cs::Nchw<1, 3, 96, 96>>;

// To find a face of 24 pixels, a layer has to see all of it.
static_assert(cs::receptive_field<Net, "dilated", cs::Axis::H>.size >= 24);

// Some networks compile and still deserve a look. `expect_clean` turns a warning of that sort into an error.
static_assert(cs::expect_clean<Net>);

void print(const char* layer, const cs::ReceptiveField& field) {
  std::cout << layer;
  for (int i = 0; i < 32; ++i) std::cout << (i < field.size ? '#' : ' ');
  std::cout << field.size << " rows; the next output starts " << field.stride << " on\n";
}

}  // namespace

int main() {
  std::cout << "Six layers, each of 3 taps, and the rows of the input that one output sees:\n\n";
  print("  first     ", cs::receptive_field<Net, "first", cs::Axis::H>);
  print("  second    ", cs::receptive_field<Net, "second", cs::Axis::H>);
  print("  strided   ", cs::receptive_field<Net, "strided", cs::Axis::H>);
  print("  after     ", cs::receptive_field<Net, "after", cs::Axis::H>);
  print("  dilated   ", cs::receptive_field<Net, "dilated", cs::Axis::H>);
  print("  last      ", cs::receptive_field<Net, "last", cs::Axis::H>);
}
