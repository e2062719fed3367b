// Lesson 4: a network.
//
// A network is a constexpr function from tensors to tensors. It states no input size: `Network` runs it inside the
// compiler for the shape that you give, and each layer's shape follows from the one before.

#include <constshape/summary.hpp>

#include <iostream>

namespace cs = constshape;

namespace {

constexpr cs::Tensor discriminator(cs::Tensor x) {
  for (int i = 1; i <= 4; ++i)  // Repetition is a loop. The layers are conv1 to conv4.
    x = cs::relu(cs::conv(cs::Name{"conv"} + i, x, cs::TfSame{}, {.filters = 16 << i, .kernel = 3, .stride = 2}));

#ifdef MISTAKE
  // "Four halvings divide by 16." That holds for 48 rows, but 40 go to 20, 10, 5 and then 3.
  x = cs::reshape("flat", x, {cs::Layout::nc, {1, (40 / 16) * (256 / 16) * 256}});
#else
  x = cs::flatten("flat", x);  // A size that is not repeated cannot be wrong.
#endif
  return cs::dense("verdict", x, {.units = 3});
}

using Net = cs::Network<discriminator, cs::Nhwc<1, 40, 256, 1>>;

// Any named layer can be asked for its shape, and the whole for its costs.
static_assert(cs::expect_shape<Net::Shape<"conv4">, cs::Nhwc<1, 3, 16, 256>>);
static_assert(Net::parameters < 500'000);

}  // namespace

int main() { std::cout << cs::summary<Net>(); }
