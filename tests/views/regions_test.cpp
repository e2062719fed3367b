// Overlaps and copies of random strided regions, against lists of their bytes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "views/support.hpp"

namespace {

using cs::detail::AxisNumbers;
using cs::detail::Region;

/// With random gaps, and perhaps its axes in a random order.
Region random_region(std::mt19937& random, std::byte* memory, std::ptrdiff_t element, const AxisNumbers& extents,
                     bool shuffled) {
  const auto below = [&](unsigned limit) { return static_cast<std::ptrdiff_t>(random() % limit); };
  int order[] = {2, 1, 0};
  if (shuffled) std::shuffle(order, order + 3, random);
  Region region{memory + below(12) * element, element, extents, {}};
  std::ptrdiff_t reach = element;
  for (const int axis : order) {
    region.strides[axis] = reach + (below(2) == 0 ? 0 : below(4) * element);
    reach += (extents[axis] - 1) * region.strides[axis];
  }
  return region;
}

std::vector<std::byte*> bytes_in(const Region& region) {
  std::vector<std::byte*> bytes;
  for (int i = 0; i < region.extents[0]; ++i)
    for (int j = 0; j < region.extents[1]; ++j)
      for (int k = 0; k < region.extents[2]; ++k)
        for (int byte = 0; byte < region.element; ++byte)
          bytes.push_back(region.start + i * region.strides[0] + j * region.strides[1] + k * region.strides[2] + byte);
  return bytes;
}

bool meet(const std::vector<std::byte*>& a, const std::vector<std::byte*>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

AxisNumbers random_extents(std::mt19937& random) {
  const auto extent = [&] { return static_cast<std::ptrdiff_t>(1 + random() % 3); };
  return {{extent(), extent(), extent(), 1, 1, 1}};
}

TEST_CASE("two regions share memory exactly if they have a byte in common") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases each time
  std::vector<std::byte> memory(1024);
  int interleaved = 0;
  for (int turn = 0; turn < 4000; ++turn) {
    const Region a = random_region(random, memory.data(), 1 << turn % 3, random_extents(random), true);
    const Region b = random_region(random, memory.data(), 1 << turn / 3 % 3, random_extents(random), true);
    const bool shared = meet(bytes_in(a), bytes_in(b));
    REQUIRE(share_memory(a, b) == shared);
    interleaved += !shared && cs::detail::share_memory(a.start, a.reach(), b.start, b.reach()) ? 1 : 0;
  }
  CHECK(interleaved > 100);
}

TEST_CASE("a copy between regions is as if through other memory, or is refused untouched") {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the same cases each time
  int refused = 0;
  int overlapping = 0;
  for (int turn = 0; turn < 4000; ++turn) {
    std::vector<std::byte> memory(1024);
    for (std::size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<std::byte>(i % 251);
    const std::vector<std::byte> before = memory;
    const bool shuffled = turn % 2 == 0;
    const AxisNumbers extents = random_extents(random);
    const Region to = random_region(random, memory.data(), 1 << turn % 3, extents, shuffled);
    const Region from = random_region(random, memory.data(), 1 << turn % 3, extents, shuffled);
    const std::vector<std::byte*> targets = bytes_in(to);
    const std::vector<std::byte*> sources = bytes_in(from);

    std::vector<std::byte> expected = before;
    if (move_region(to, from, cs::detail::call_memmove)) {
      for (std::size_t i = 0; i < targets.size(); ++i)
        expected.begin()[targets[i] - memory.data()] = before.begin()[sources[i] - memory.data()];
      overlapping += meet(targets, sources) ? 1 : 0;
    } else {
      REQUIRE((meet(targets, sources) && !(std::ranges::is_sorted(targets) && std::ranges::is_sorted(sources))));
      ++refused;
    }
    REQUIRE((memory == expected));
  }
  CHECK(refused > 100);
  CHECK(overlapping > 100);
}

}  // namespace
