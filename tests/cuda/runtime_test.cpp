// The calls that an engine makes of the runtime, and what it does when they fail. Only the emulator can show these.

#include "cuda/layers.hpp"
#include "cuda/support.hpp"
#include "cuda/three_steps.hpp"
#include "engine/user_layers.hpp"
#include "support/last_words.hpp"

#include <emulator.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace {

using emulator::counts;
using test::Image;
using test::require_ok;
using Engine = test::ThreeLaunches;
using DeviceImage = cs::cuda::DeviceBuffer<float, Image>;

/// Makes every kind of call, and gives the first failure. `calls` leaves out those of the destructors.
cs::Status use_everything(const test::Example& example, int& calls) {
  test::Heap<Image> output;
  Engine engine(test::random_weights<test::ThreeSteps>());
  DeviceImage device;
  cs::cuda::MappedBuffer<float, Image> mapped;
  CONSTSHAPE_DETAIL_TRY(mapped.status());
  CONSTSHAPE_DETAIL_TRY(engine.run(example.input, output));
  CONSTSHAPE_DETAIL_TRY(device.upload(example.input));
  CONSTSHAPE_DETAIL_TRY(engine.enqueue(device, mapped));
  CONSTSHAPE_DETAIL_TRY(engine.wait());
  CONSTSHAPE_DETAIL_TRY(device.download(output));
  calls = counts.calls;
  return {};
}

class Failing {
 public:
  Failing(int call, cudaError_t error) {
    counts = {};
    emulator::failure = {call, error};
  }
  Failing(const Failing&) = delete;
  Failing& operator=(const Failing&) = delete;
  ~Failing() { emulator::failure = {}; }
};

constexpr cs::Tensor rectified(cs::Tensor x) { return cs::relu(x); }

constexpr cs::Tensor first_row_with_each(cs::Tensor x) {
  return cs::einsum("ik,jk->ij", cs::relu(cs::slice(x, {{cs::axis(0), 0, 1}})), x);
}

constexpr cs::Tensor then_own_layer(cs::Tensor x) {
  return cs::custom("own", test::Stretch{}, x, cs::reduce_max(x, {cs::Axis::W}));
}

/// The same weights on two sizes of image.
constexpr cs::Tensor pyramid(cs::Tensor x) {
  x = cs::conv("conv", x, cs::TfSame{}, {.filters = 8, .kernel = 1, .stride = 2});
  return cs::conv(cs::shared("conv"), x, cs::TfSame{}, {.filters = 8, .kernel = 1, .stride = 2});
}

}  // namespace

TEST_CASE("a run is one graph launch, and copies only host memory") {
  Engine engine(test::random_weights<test::ThreeSteps>());
  const test::Example example(1);
  test::Heap<Image> host;
  DeviceImage device;
  cs::cuda::MappedBuffer<float, Image> mapped[2];
  require_ok(device.upload(example.input));

  const auto check_run = [&](const auto& input, auto& output, int copies, int node_updates) {
    counts = {};
    require_ok(engine.run(input, output));
    CHECK(counts.copies == copies);
    CHECK(counts.node_updates == node_updates);
    CHECK(counts.graph_launches == 1);
    CHECK(counts.calls == copies + node_updates + 4);  // Two queries, the launch and the wait.
  };
  check_run(example.input, host, 2, 0);
  check_run(device, mapped[0], 0, 2);
  check_run(device, mapped[0], 0, 0);
  check_run(device, mapped[1], 0, 1);
  check_run(device, host, 1, 1);
}

TEST_CASE("a mapped input is copied only if it would be read again, and is large or is not cached") {
  const auto copies = []<class Net>(Net /*network*/) {
    const auto weights = test::random_weights<Net>();
    const auto input = test::random_tensor<typename Net::Input>(1);
    test::Heap<typename Net::Output> expected;
    cs::reference::Engine<Net>(weights).run(input, expected);
    cs::cuda::Engine<Net> engine(weights);
    cs::cuda::MappedBuffer<float, typename Net::Input> in;
    cs::cuda::MappedBuffer<float, typename Net::Output> out;
    std::ranges::copy(input, in.begin());
    counts = {};
    require_ok(engine.enqueue(in, out));
    require_ok(engine.wait());
    test::check_close({out.begin(), out.end()}, expected.values);
    return counts.copies;
  };
  using Large = cs::Nhwc<1, 80, 80, 4>;
  CHECK(copies(cs::Network<test::convolution<4, 3, 16>, Large>{}) == 1);
  CHECK(copies(cs::Network<test::convolution<4, 3, 16>, Image>{}) == 0);
  CHECK(copies(cs::Network<rectified, Large>{}) == 0);
  CHECK(copies(cs::Network<first_row_with_each, cs::Shape<3, 6000>>{}) == 1);

  emulator::integrated = true;
  CHECK(copies(cs::Network<test::convolution<4, 3, 16>, Image>{}) == 1);
  CHECK(copies(cs::Network<rectified, Large>{}) == 0);
  CHECK(copies(cs::Network<test::residual<3>, Image>{}) == 0);  // One kernel, which reads it once.
  emulator::integrated = false;
}

TEST_CASE("an integrated GPU does not reread a device view of pinned memory") {
  using Net = cs::Network<test::convolution<8, 3>, Image>;
  emulator::integrated = true;
  cs::cuda::Engine<Net> engine(test::random_weights<Net>());
  emulator::integrated = false;
  cs::cuda::MappedBuffer<float, Image> pinned;
  DeviceImage device[2];
  counts = {};
  require_ok(engine.run(pinned.device_view(), device[0]));
  CHECK(counts.copies == 1);
  require_ok(engine.run(device[0], device[1]));
  CHECK(counts.copies == 1);
}

TEST_CASE("each kernel but the first starts early, if its code can wait for its inputs") {
  const test::Example example(1);
  DeviceImage input;
  DeviceImage output;
  require_ok(input.upload(example.input));
  for (const int target : {87, 90, 110}) {
    emulator::target = target;
    Engine engine(test::random_weights<test::ThreeSteps>());
    counts = {};
    require_ok(engine.run(input, output));
    example.check_on_device(output);
    CHECK(counts.early_starts == (target < 90 ? 0 : 2));
    CHECK(counts.triggers == 1);  // The pool starts beside the ReLU, and the convolution as the pool ends.

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    REQUIRE(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal) == cudaSuccess);
    require_ok(engine.enqueue(input, output));
    REQUIRE(cudaStreamEndCapture(nullptr, &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiateWithFlags(&executable, graph, 0) == cudaSuccess);
    counts = {};
    REQUIRE(cudaGraphLaunch(executable, nullptr) == cudaSuccess);
    require_ok(engine.wait());
    CHECK(counts.early_starts == (target < 90 ? 0 : 2));
    CHECK((cudaGraphExecDestroy(executable) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess));
  }
}

TEST_CASE("a user's layer does not start early") {
  counts = {};
  test::check_against_reference<cs::cuda::Engine, cs::Network<then_own_layer, cs::Ncw<1, 2, 4>>, test::Stretch>();
  CHECK(counts.early_starts == 0);
}

TEST_CASE("whichever call fails, the caller is told and nothing leaks") {
  const test::Example example(1);
  counts = {};
  int calls = 0;
  require_ok(use_everything(example, calls));
  REQUIRE(calls > 20);
  for (int call = 0; call < calls; ++call) {
    INFO("call ", call);
    const Failing failing(call, cudaErrorMemoryAllocation);
    const std::string message = use_everything(example, calls).message();
    CHECK(message.starts_with("cuda"));
    CHECK(message.ends_with(" failed: an emulated error."));
    CHECK(emulator::live_resources() == 0);
    CHECK(cudaGetLastError() == cudaSuccess);
  }
}

TEST_CASE("an engine recovers from a failure halfway through moving its tensors") {
  Engine engine(test::random_weights<test::ThreeSteps>());
  const test::Example example(1);
  DeviceImage input;
  DeviceImage output;
  require_ok(input.upload(example.input));
  {
    const Failing failing(3, cudaErrorInvalidValue);  // After two queries and one update.
    CHECK(engine.run(input, output).message().starts_with("cudaGraphExecKernelNodeSetParams failed"));
  }
  require_ok(engine.run(input, output));
  example.check_on_device(output);
}

TEST_CASE("a missing driver, device or kernel image comes with advice") {
  const auto advice = [](cudaError_t error, const char* words) {
    const Failing failing(0, error);
    return Engine(cs::Weights<test::ThreeSteps>()).status().message().find(words) != std::string::npos;
  };
  CHECK(advice(cudaErrorInsufficientDriver, "no NVIDIA driver"));
  CHECK(advice(cudaErrorNoDevice, "no GPU"));
  CHECK(advice(cudaErrorNoKernelImageForDevice, "-arch"));
  CHECK(advice(cudaErrorUnsupportedPtxVersion, "-arch"));
  CHECK(advice(cudaErrorStreamCaptureImplicit, "a stream of your own"));
}

TEST_CASE("shared weights are uploaded once") {
  using Net = cs::Network<pyramid, cs::Nhwc<1, 4, 4, 8>>;
  const auto weights = test::random_weights<Net>();
  counts = {};
  const cs::cuda::Engine<Net, cs::cuda::LayerByLayer> engine(weights);
  require_ok(engine.status());
  CHECK(counts.copies == 2);       // The weights and the biases.
  CHECK(counts.allocations == 3);  // And the arena.
  test::check_against_reference<cs::cuda::Engine, Net>();
}

TEST_CASE("an engine is used on its own device") {
  Engine engine(test::random_weights<test::ThreeSteps>());
  DeviceImage image;
  REQUIRE(cudaSetDevice(1) == cudaSuccess);
  CHECK(engine.run(image, image).message().starts_with("the engine is on device 0, but this thread is on device 1."));
  REQUIRE(cudaSetDevice(0) == cudaSuccess);
  require_ok(engine.run(image, image));
}

TEST_CASE("an engine waits for its own device, whichever is current when it is destroyed") {
  const test::Example example(1);
  DeviceImage input;
  cs::cuda::MappedBuffer<float, Image> output;
  std::optional<Engine> engine(test::random_weights<test::ThreeSteps>());
  require_ok(input.upload(example.input));
  require_ok(engine->enqueue(input, output));
  REQUIRE(cudaSetDevice(1) == cudaSuccess);
  engine.reset();
  example.check(output);
  int current = 0;
  CHECK((cudaGetDevice(&current) == cudaSuccess && current == 1));
  REQUIRE(cudaSetDevice(0) == cudaSuccess);
}

TEST_CASE("an engine that has only been run has nothing to wait for") {
  std::optional<Engine> engine(test::random_weights<test::ThreeSteps>());
  test::Heap<Image> image;
  require_ok(engine->run(image, image));
  counts = {};
  engine.reset();
  CHECK(counts.calls == 0);
}

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
TEST_CASE("a call that cannot return its failure prints it") {
  const auto failure = [](const char* noun, const std::string& words) {
    return std::string("constshape: the ") + noun + " was used though its status() is a failure: " + words + "\n";
  };
  cs::cuda::MappedBuffer<float, Image> buffer;
  const auto kept_buffer = std::move(buffer);
  const std::string moved = failure("buffer", "the buffer has been moved from.");
  CHECK(test::last_words([&] { buffer[0] = 1; }) == moved);
  CHECK(test::last_words([&] { buffer(0, 0, 0, 0) = 1; }) == moved);
  CHECK(test::last_words([&] { *buffer.begin() = 1; }) == moved);
  CHECK(test::last_words([] {
          const Failing failing(1, cudaErrorMemoryAllocation);
          cs::cuda::MappedBuffer<float, Image>()[0] = 1;
        }) == failure("buffer", "cudaHostAlloc failed: an emulated error."));

  using Int8 = cs::Network<rectified, cs::Of<std::int8_t, Image>>;
  cs::cuda::Engine<Int8> engine(test::random_weights<Int8>());
  const auto kept_engine = std::move(engine);
  CHECK(test::last_words([&] { static_cast<void>(engine.input_quantization()); }) ==
        failure("engine", "the engine has been moved from."));
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
