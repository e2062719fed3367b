// A design review of ResNet-50 for a 480x640 camera. The compiler does the review: nothing is trained or run.
// Compile with -DSMALLER_BOARD to see a budget fail.

#include "resnet50.hpp"

#include <cstdint>
#include <cstdio>

using Net = cs::Network<resnet::resnet50, cs::Nchw<1, 3, 480, 640>>;
using Kind = cs::FindingKind;

// It fits the board.
#ifdef SMALLER_BOARD
constexpr cs::Budget board{.ram_bytes = 24 << 20, .flash_bytes = 128 << 20, .macs = 30'000'000'000};
#else
constexpr cs::Budget board{.ram_bytes = 64 << 20, .flash_bytes = 128 << 20, .macs = 30'000'000'000};
#endif
static_assert(cs::expect_budget<Net, board>);

// It is the network that PyTorch trains, and each cell of its last map sees most of the frame's height.
constexpr auto field = cs::receptive_field<Net, "layer4.2", cs::Axis::H>;
static_assert(Net::parameters == 25'557'032);
static_assert(field.size > 400 && field.stride == 32);

// It has no warning, and no note that would matter to a port, but for one: Caffe would round the pool up.
static_assert(cs::expect_clean<Net, cs::Forbid<Kind::rounding_differs, Kind::misaligned_branches, Kind::unread_input>,
                               cs::Waive<"maxpool", Kind::rounding_differs>>);

// The camera's other mode works too.
static_assert(cs::expect_valid<resnet::resnet50, cs::Nchw<1, 3, 720, 1280>>);

int main() {
  constexpr cs::NetworkFacts total = cs::network_facts<Net>;
  const auto millions = [](std::int64_t count) { return static_cast<double>(count) / 1e6; };
  std::printf("%.0f million MACs and %.1f MB of weights\n", millions(total.macs), millions(total.weight_bytes));
  std::printf("%.1f MB of arena, which peaks at %s\n", millions(total.arena_bytes),
              cs::Text<80>(total.peak.name).c_str());
  std::printf("receptive field: %d rows, stride %g\n", static_cast<int>(field.size), field.stride);
  for (const cs::Finding& finding : cs::findings<Net>) std::printf("note: %s\n", finding.text().c_str());
}
