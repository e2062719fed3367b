// Runs an engine on a crop of a frame with a pitch, and then asks for a crop that does not fit. device/check.sh runs it
// as firmware, which has no heap, and where unaligned accesses fault.

#include "board.hpp"

[[noreturn]] void on_failure(const char* message);  // NOLINT(misc-use-internal-linkage): inline functions call it
#define CONSTSHAPE_ON_FAILURE on_failure

#include <constshape/micro.hpp>

#include <cstdint>
#include <string_view>

#include "micro/watch.hpp"

namespace {

namespace cs = constshape;

constexpr cs::Tensor twice(cs::Tensor x) { return cs::concat({x, x}, cs::Axis::C); }
using Net = cs::Network<twice, cs::Of<std::uint8_t, cs::Nhwc<1, 3, 4, 1>>>;

constexpr int pitch = 11;
std::uint8_t memory[5 * pitch];
cs::micro::Arena<Net> arena;
bool right = true;

}  // namespace

void on_failure(const char* message) {
  right = right && std::string_view(message) == "along W, the part starts at 6, and fits only from 0 to 5.";
  board::print_line("strided", right ? " passed" : " FAILED");
  board::exit(right);
}

bool firmware() {
  for (int i = 0; i < 5 * pitch; ++i) memory[i] = static_cast<std::uint8_t>(i);
  const cs::StridedView<const std::uint8_t, cs::Nhwc<1, 5, 9, 1>> frame(memory, cs::Pitch{pitch});
  for (int left = 0; left <= 6; ++left) {
    std::uint8_t out[24]{};
    const auto patch = cs::crop_view<3, 4>(frame, 2, left);
    test::trap_unaligned(true);
    cs::micro::Engine<Net>(arena).run(patch, out);
    test::trap_unaligned(false);
    for (int i = 0; i < 24; ++i) right = right && out[i] == (2 + i / 8) * pitch + left + i / 2 % 4;
  }
  return false;
}
