// Strided views and containers, on the host and on the device.

#include "cuda/support.hpp"
#include "views/engines.hpp"

#include <cstdint>
#include <type_traits>
#include <vector>

namespace test::views {
namespace {

using Canvas = cs::cuda::DeviceBuffer<float, Scene::Canvas>;
static_assert(std::is_same_v<decltype(cs::channel_view(std::declval<Canvas&>(), 0)),
                             cs::cuda::DeviceStridedView<float, cs::Nhwc<1, 6, 9, 1>>>);
static_assert(std::is_same_v<decltype(cs::crop_view<2, 9>(std::declval<const Canvas&>(), 1, 0)),
                             cs::cuda::DeviceView<const float, cs::Nhwc<1, 2, 9, 3>>>);

TEST_CASE("the CUDA engine takes strided views and containers on the host") {
  cs::cuda::Engine<Net> engine(random_weights<Net>());
  check_host_memory([&](auto&&... tensors) { require_ok(engine.run(tensors...)); });

  std::vector<float> right(20);
  std::vector<float> wrong(21);
  CHECK(engine.run(Scene().patch(), right, wrong)
            .message()
            .starts_with("argument 3: the container has 21 elements, and the shape has 20"));
}

TEST_CASE("the CUDA engine takes rows from cudaMallocPitch, and parts of device buffers") {
  Scene scene;
  cs::cuda::Engine<Net> engine(random_weights<Net>());
  Heap<Map> first;
  Heap<Map> second;
  require_ok(engine.run(scene.patch(), first, second));

  void* rows = nullptr;
  std::size_t pitch = 0;
  REQUIRE(cudaMallocPitch(&rows, &pitch, 24, 7) == cudaSuccess);
  const cs::cuda::detail::DeviceMemory owner(rows);
  REQUIRE(cudaMemcpy2DAsync(rows, pitch, scene.frame.data(), Scene::pitch, 24, 7, cudaMemcpyDefault, nullptr) ==
          cudaSuccess);
  Canvas canvas;
  require_ok(canvas.upload(scene.canvas));

  using Frame = cs::cuda::DeviceStridedView<const std::uint8_t, Scene::Frame>;
  CHECK(!Frame::try_from(static_cast<std::uint8_t*>(rows), cs::Pitch{23}));
  Scene::run([&](auto... tensors) { require_ok(engine.enqueue(tensors...)); },
             Frame(static_cast<std::uint8_t*>(rows), cs::Pitch{pitch}), canvas.view());
  require_ok(canvas.download(scene.canvas));
  CHECK(scene.canvas == Scene::painted(first, second));
}

constexpr cs::Tensor gap(cs::Tensor left, cs::Tensor right) { return cs::named_output("gap", left - right); }

TEST_CASE("the CUDA engine takes its tensors by name") {
  using One = cs::Nc<1, 1>;
  cs::cuda::Engine<cs::Network<gap, cs::NamedInput<"left", One>, cs::NamedInput<"right", One>>> engine;
  const std::vector<float> seven{7};
  std::vector<float> result{2};
  cs::cuda::DeviceBuffer<float, One> two;
  cs::cuda::DeviceBuffer<float, One> five;
  require_ok(two.upload(result));
  require_ok(engine.run(boost::hana::make_map(cs::port<"gap">(five), cs::port<"right">(two), cs::port<"left">(seven))));
  cs::cuda::DeviceBuffer<float, One> three;
  require_ok(
      engine.enqueue(boost::hana::make_map(cs::port<"right">(two), cs::port<"gap">(three), cs::port<"left">(five))));
  require_ok(three.download(result));
  CHECK(result[0] == 3);
}

TEST_CASE("strided outputs may lie side by side, but not share an element") {
  cs::cuda::Engine<Net> engine(random_weights<Net>());
  cs::cuda::DeviceBuffer<float, cs::Nhwc<1, 4, 10, 1>> wide;
  const auto left = cs::crop_view<4, 5>(wide, 0, 0);
  CHECK(engine.run(Scene().patch(), left, cs::crop_view<4, 5>(wide, 0, 5)).ok());
  CHECK(engine.run(Scene().patch(), left, cs::crop_view<4, 5>(wide, 0, 4))
            .message()
            .starts_with("arguments 2 and 3 overlap"));
  CHECK(engine.run(Scene().patch(), cs::cuda::DeviceView<float, Map>(wide.data() + 20), left)
            .message()
            .starts_with("arguments 2 and 3 overlap"));
}

TEST_CASE("a device buffer is filled from a strided view, and read into one") {
  std::vector<float> memory{0, 1, 2, 3, 4, 5, 6, 7};
  const cs::View<float, cs::Nhwc<1, 2, 2, 2>> image(memory);
  cs::cuda::DeviceBuffer<float, cs::Nhwc<1, 2, 2, 1>> plane;
  require_ok(plane.upload(cs::channel_view(image, 1)));
  require_ok(plane.download(cs::channel_view(image, 0)));
  CHECK(memory == std::vector<float>{1, 1, 3, 3, 5, 5, 7, 7});
  CHECK(plane.upload(memory).message().starts_with("argument 1: the container has 8 elements, and the shape has 4"));
}

#ifdef CONSTSHAPE_DETAIL_CUDA_EMULATOR
TEST_CASE("a crop or a channel takes one copy, and a strided view with no gaps none") {
  cs::cuda::Engine<Net> engine(random_weights<Net>());
  cs::cuda::DeviceBuffer<std::uint8_t, Scene::Frame> frame;
  cs::cuda::DeviceBuffer<float, Patch> channels;
  cs::cuda::DeviceBuffer<float, Map> map;
  const int before = emulator::counts.copies;
  require_ok(engine.run(cs::crop_view<4, 5>(frame, 2, 1), cs::channel_view(channels, 1),
                        cs::cuda::DeviceStridedView<float, Map>(map.data(), cs::Pitch{20})));
  CHECK(emulator::counts.copies - before == 2);
}
#endif

using Square = cs::Nhwc<1, 3, 3, 2>;

/// Each thread copies one element of a crop's last channel to rows with a pitch.
__global__ void cut_out(cs::cuda::DeviceView<const float, Square> image, int top, float* rows, std::size_t pitch) {
  const cs::cuda::DeviceStridedView<const float, Square> whole = image;
  const auto part = cs::channel_view(cs::crop_view<2, 2>(whole, top, 1), 1);
  const cs::StridedView<float, cs::Shape<2, 2>> out(rows, cs::Pitch{pitch});
  if (!cs::try_crop_view<3, 3>(image, top, 0)) out(threadIdx.x / 2, threadIdx.x % 2) = part[threadIdx.x];
}

TEST_CASE("device code makes strided views and parts") {
  cs::cuda::DeviceBuffer<float, Square> image;
  cs::cuda::MappedBuffer<float, cs::Shape<5>> rows;
  require_ok(image.upload(std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}));
  require_ok(rows.status());
#ifdef CONSTSHAPE_DETAIL_CUDA_EMULATOR
  emulator::launch(1, 4, [&] { cut_out(image, 1, rows.device_view().data(), 12); });
#else
  cut_out<<<1, 4>>>(image, 1, rows.device_view().data(), 12);
#endif
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(std::vector(rows.begin(), rows.end()) == std::vector<float>{9, 11, 0, 15, 17});
}

}  // namespace
}  // namespace test::views
