// Lesson 6: branches.
//
// To branch, use a tensor twice. Where branches meet they must have the same size, and there every pad and every
// rounding on the way is put to the test.

#include <constshape/constshape.hpp>

#include <iostream>

namespace cs = constshape;

namespace {

// Part of an Inception block. The pool keeps the map's size only because of its pad, which is easily lost in a port.
constexpr cs::Tensor inception(cs::Tensor x) {
  const auto narrow = cs::conv("narrow", x, cs::CaffeDown{}, {.filters = 64, .kernel = 1});
#ifdef MISTAKE
  const auto pooled = cs::avg_pool("pool", x, cs::CaffeUp{}, {.kernel = 3});
#else
  const auto pooled = cs::avg_pool("pool", x, cs::CaffeUp{}, {.kernel = 3, .pad = 1});
#endif
  return cs::concat("joined", {narrow, pooled}, cs::Axis::C);
}

using Inception = cs::Network<inception, cs::Nchw<1, 288, 35, 35>>;

// The outline of a U-Net: halve twice, double twice, and at each size join what was there on the way down.
constexpr cs::Tensor down(cs::Tensor x) { return cs::max_pool(x, cs::TorchDown{}, {.kernel = 2, .stride = 2}); }

constexpr cs::Tensor up(const cs::Name& name, cs::Tensor x, cs::Tensor skip) {
  x = cs::conv_transpose(name / "up", x, cs::TorchDown{}, {.filters = 8, .kernel = 2, .stride = 2});
  return cs::concat(name / "join", {x, skip}, cs::Axis::C);
}

constexpr cs::Tensor unet(cs::Tensor whole) {
  const auto half = down(whole);
  return up("outer", up("inner", down(half), half), whole);
}

template <int Rows>
using Image = cs::Nchw<1, 3, Rows, 64>;

// `valid` asks whether a network would compile, and `fault` holds what its error would say.
template <int... Rows>
void print_verdicts() {
  ((std::cout << "  " << Rows << " -> " << Rows / 2 << " -> " << Rows / 4 << " -> " << Rows / 4 * 2 << " -> "
              << Rows / 4 * 4 << (cs::valid<unet, Image<Rows>> ? "   fits\n" : "   refused\n")),
   ...);
}

}  // namespace

int main() {
  std::cout << "The Inception branches join as " << cs::to_text(Inception::Output{}).view() << ".\n\n";
  std::cout << "Halving an odd size loses a row, and doubling does not bring it back:\n\n";
  print_verdicts<44, 45, 46, 47, 48>();
  std::cout << "\nThe rows that work are " << cs::accepted_sizes<unet, cs::Axis::H, Image<46>>.text() << ".\n";
  std::cout << "\nFor 46 rows the compiler would say:\n\n" << cs::fault<unet, Image<46>>.message.view() << "\n";
}
