// Lesson 8: budgets.
//
// Shapes decide what a network costs, so the compiler can say whether it fits a board before anyone trains it.
// Weights take flash, the tensors that are alive at once take RAM, and multiply-accumulates (MACs) take time.

#include <constshape/constshape.hpp>

#include <cstdint>
#include <iomanip>
#include <iostream>

namespace cs = constshape;

namespace {

constexpr cs::Budget board{.ram_bytes = 256 * 1024, .flash_bytes = 128 * 1024, .macs = 5'000'000};

constexpr cs::Tensor doorbell(cs::Tensor x) {
  x = cs::relu(cs::conv("stem", x, cs::TfSame{}, {.filters = 8, .kernel = 3, .stride = 2}));
  x = cs::relu(cs::conv("conv1", x, cs::TfSame{}, {.filters = 16, .kernel = 3, .stride = 2}));
  x = cs::relu(cs::conv("conv2", x, cs::TfSame{}, {.filters = 32, .kernel = 3, .stride = 2}));
  x = cs::relu(cs::conv("conv3", x, cs::TfSame{}, {.filters = 64, .kernel = 3}));
#ifndef MISTAKE
  x = cs::global_avg_pool("pool", x);  // Without it, the last layer has a weight for each of 12 x 12 x 64 values.
#endif
  return cs::dense("logits", cs::flatten("flat", x), {.units = 3});  // A person, a parcel, or neither.
}

using Net = cs::Network<doorbell, cs::Nhwc<1, 96, 96, 1>>;

// Where the budget is broken, the error gives the figure, the limit and the layer that costs most.
static_assert(cs::expect_budget<Net, board>);

// Twice the side is about four times the RAM and the MACs, but not one weight more.
using Sharper = cs::Network<doorbell, cs::Nhwc<1, 192, 192, 1>>;
static_assert(!cs::within_budget<Sharper, board>);

// The compiler can also work backwards, from the board to the largest picture.
constexpr std::int64_t side = cs::largest_input<doorbell, board, Net::Input>.value_or(Net::Input{}).extent(cs::Axis::H);

void print_row(const auto& name, const auto& ram, const auto& flash, const auto& macs) {
  std::cout << std::setw(8) << name << std::setw(12) << ram << std::setw(12) << flash << std::setw(12) << macs << "\n";
}

}  // namespace

int main() {
  std::cout << "RAM peaks early, where the maps are large. Flash goes late, where the channels are many.\n\n";
  print_row("", "RAM", "flash", "MACs");
  for (const cs::LayerFacts& layer : cs::all_layers<Net>)
    if (layer.macs > 0) print_row(layer.name, layer.live_bytes, layer.flash_bytes, layer.macs);

  std::cout << "\n";
  print_row("96x96", Net::arena_bytes, cs::network_facts<Net>.flash_bytes, Net::macs);
  print_row("board", board.ram_bytes, board.flash_bytes, board.macs);
  print_row("192x192", Sharper::arena_bytes, cs::network_facts<Sharper>.flash_bytes, Sharper::macs);
  std::cout << "\nThe largest picture that fits is " << side << "x" << side << ".\n";
}
