#pragma once

// What every engine must do with strided views and containers. Plain loops gather and scatter what is expected.

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "support/against_reference.hpp"

namespace test::views {

constexpr auto two_maps(cs::Tensor pixels) {
  const cs::Tensor x =
      cs::conv("conv", cs::cast(pixels, cs::Element::float32), cs::TfSame{}, {.filters = 1, .kernel = 3});
  return cs::outputs(x, cs::relu(x));
}

using Patch = cs::Nhwc<1, 4, 5, 3>;
using Map = cs::Nhwc<1, 4, 5, 1>;
using Net = cs::Network<two_maps, cs::Of<std::uint8_t, Patch>>;

/// The patch is at row 2 and column 1 of a frame with a pitch. The maps go to the first and the last channel of a crop.
struct Scene {
  using Frame = cs::Nhwc<1, 7, 8, 3>;
  using Canvas = cs::Nhwc<1, 6, 9, 3>;
  static constexpr std::size_t pitch = 29;

  std::vector<std::uint8_t> frame = random_tensor<cs::Of<std::uint8_t, cs::Shape<7 * pitch>>>(1).values;
  std::vector<float> canvas = std::vector<float>(Canvas::size, -7);

  Heap<cs::Of<std::uint8_t, Patch>> patch() const {
    Heap<cs::Of<std::uint8_t, Patch>> gathered;
    for (std::size_t y = 0; y < 4; ++y)
      for (std::size_t i = 0; i < 15; ++i) gathered.values[y * 15 + i] = frame[(y + 2) * pitch + 3 + i];
    return gathered;
  }

  static std::vector<float> painted(const Heap<Map>& first, const Heap<Map>& second) {
    std::vector<float> expected(Canvas::size, -7);
    for (std::size_t y = 0; y < 4; ++y)
      for (std::size_t x = 0; x < 5; ++x) {
        expected[((y + 1) * 9 + x + 3) * 3] = first.values[y * 5 + x];
        expected[((y + 1) * 9 + x + 3) * 3 + 2] = second.values[y * 5 + x];
      }
    return expected;
  }

  static void run(const auto& call, auto whole_frame, auto whole_canvas) {
    const auto window = cs::crop_view<4, 5>(whole_canvas, 1, 3);
    call(cs::crop_view<4, 5>(whole_frame, 2, 1), cs::channel_view(window, 0), cs::channel_view(window, 2));
  }
};

/// `call` runs an engine for `Net`.
void check_host_memory(const auto& call) {
  Scene scene;
  Heap<Map> first;
  Heap<Map> second;
  call(scene.patch(), first, second);
  REQUIRE(first.values != second.values);

  Scene::run(call, cs::StridedView<const std::uint8_t, Scene::Frame>(scene.frame, cs::Pitch{Scene::pitch}),
             cs::View<float, Scene::Canvas>(scene.canvas));
  CHECK(scene.canvas == Scene::painted(first, second));

  std::vector<float> vector(Map::size);
  float array[Map::size]{};
  call(scene.patch().values, vector, array);
  CHECK(vector == first.values);
  CHECK(std::vector(array, array + Map::size) == second.values);
}

}  // namespace test::views
