// Where an engine's tensors may lie.

#include <constshape/compare/comparison.hpp>
#include <constshape/weights/load.hpp>

#include "cuda/layers.hpp"
#include "cuda/support.hpp"
#include "cuda/three_steps.hpp"
#include "engine/user_layers.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace {

using test::Example;
using test::Image;
using test::require_ok;
using Engine = test::ThreeLaunches;
using DeviceImage = cs::cuda::DeviceBuffer<float, Image>;
using MappedImage = cs::cuda::MappedBuffer<float, Image>;

const cs::Weights<test::ThreeSteps>& weights() {
  static const auto values = test::random_weights<test::ThreeSteps>();
  return values;
}

/// A stream for which the default one does not wait.
class Stream {
 public:
  Stream() { REQUIRE(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking) == cudaSuccess); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { CHECK(cudaStreamDestroy(stream_) == cudaSuccess); }

  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

constexpr auto repeats(cs::Tensor x) {
  const cs::Tensor y = cs::relu(x);
  return cs::outputs(x, y, cs::flatten(y), cs::exp(y));
}

constexpr cs::Tensor no_kernels(cs::Tensor x) { return cs::flatten(x); }

constexpr cs::Tensor stretched(cs::Tensor x) {
  return cs::custom("stretch", test::Stretch{.repeat = 3, .gain = 0.5F}, x, cs::reduce_mean(x, {cs::Axis::W}));
}

}  // namespace

TEST_CASE("host, device and mapped memory may differ from call to call") {
  Engine engine(weights());
  require_ok(engine.status());
  const Example first(1);
  const Example second(2);
  test::Heap<Image> host;
  DeviceImage device_in;
  DeviceImage device_out;
  MappedImage mapped;

  require_ok(engine.run(first.input, host));
  first.check(host);

  require_ok(device_in.upload(second.input));
  require_ok(engine.run(device_in, mapped));
  second.check(mapped);

  std::ranges::copy(first.input, mapped.begin());
  require_ok(engine.run(std::as_const(mapped), device_out.view()));
  first.check_on_device(device_out);

  require_ok(engine.run(second.input, host));
  second.check(host);
  first.check_on_device(device_out);
}

TEST_CASE("work that is waiting on the caller's stream keeps its own buffers") {
  const Stream stream;
  Engine engine(weights(), stream);
  const Example examples[] = {Example(1), Example(2)};
  DeviceImage inputs[2];
  MappedImage outputs[2];
  for (int i = 0; i < 2; ++i) require_ok(inputs[i].upload(examples[i].input, stream));
  for (int i = 0; i < 2; ++i) require_ok(engine.enqueue(inputs[i], outputs[i]));
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  for (int i = 0; i < 2; ++i) examples[i].check(outputs[i]);

  require_ok(engine.enqueue(inputs[1], outputs[0]));
  require_ok(engine.wait());
  examples[1].check(outputs[0]);
}

TEST_CASE("enqueue joins the caller's capture, and what cannot join leaves it whole") {
  const Stream stream;
  Engine engine(weights(), stream);
  DeviceImage input;
  MappedImage output;
  test::Heap<Image> host;
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  require_ok(engine.enqueue(input, output));
  for (const cs::Status& refused : {engine.run(input, host), engine.wait(), input.upload(host, stream),
                                    cs::Status(Engine(weights(), stream).status())})
    CHECK(refused.message().starts_with("the stream is being captured"));
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);

  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaGraphInstantiateWithFlags(&executable, graph, 0) == cudaSuccess);
  for (const Example& example : {Example(1), Example(2)}) {
    require_ok(input.upload(example.input, stream));
    REQUIRE(cudaGraphLaunch(executable, stream) == cudaSuccess);
    require_ok(engine.wait());
    example.check(output);

    // The engine's own graph still works, on the captured buffers too, and leaves the caller's as it was.
    std::ranges::fill(output, 0.0F);
    require_ok(engine.run(input, output));
    example.check(output);
    require_ok(engine.run(example.input, host));
  }
  CHECK(cudaGraphExecDestroy(executable) == cudaSuccess);
  CHECK(cudaGraphDestroy(graph) == cudaSuccess);
}

TEST_CASE("device views need not be aligned") {
  const Example example(1);
  cs::cuda::MappedBuffer<float, cs::Shape<2 * Image::size + 2>> memory;
  std::ranges::copy(example.input, memory.begin() + 1);
  float* const base = memory.device_view().data();
  require_ok(Engine(weights()).run(cs::cuda::DeviceView<const float, Image>(base + 1),
                                   cs::cuda::DeviceView<float, Image>(base + Image::size + 2)));
  example.check(cs::View<const float, Image>(memory.data() + Image::size + 2));
}

TEST_CASE("an output may be the memory of an input that its kernel still reads") {
  using Net = cs::Network<test::convolution<4, 3>, cs::Nhwc<1, 24, 12, 4>>;
  static_assert(test::KernelOf<Net, 0>::blocks > 1);
  const auto input = test::random_tensor<Net::Input>(1);
  test::Heap<Net::Output> expected;
  cs::reference::Engine<Net>(test::random_weights<Net>()).run(input, expected);

  cs::cuda::MappedBuffer<float, Net::Input> both;
  std::ranges::copy(input, both.begin());
  require_ok(cs::cuda::Engine<Net>(test::random_weights<Net>()).run(both, both));
  test::check_close({both.begin(), both.end()}, expected.values);
}

TEST_CASE("an output may be an input, or another output") {
  test::check_against_reference<test::OnDevice, cs::Network<repeats, Image>>();
  test::check_against_reference<cs::cuda::Engine, cs::Network<repeats, Image>>();
  test::check_against_reference<test::OnDevice, cs::Network<no_kernels, Image>>();
}

TEST_CASE("outputs that overlap are an error") {
  using Net = cs::Network<repeats, Image>;
  DeviceImage input;
  DeviceImage outputs[2];
  cs::cuda::DeviceBuffer<float, Net::OutputAt<2>> flat;
  CHECK(cs::cuda::Engine<Net>().run(input, outputs[0], outputs[1], flat, outputs[0]).message() ==
        "arguments 2 and 5 overlap. Give each output memory of its own.");
}

TEST_CASE("a user's layer runs among the library's") {
  test::check_against_reference<test::OnDevice, cs::Network<stretched, cs::Ncw<1, 5, 20>>, test::Stretch>();
}

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
TEST_CASE("a moved engine works, and what it leaves behind says so") {
  const Example example(1);
  test::Heap<Image> output;
  Engine from(weights());
  Engine to(std::move(from));
  require_ok(to.run(example.input, output));
  example.check(output);

  DeviceImage input;
  MappedImage pending;
  for (const cs::Status& left : {from.status(), from.run(input, output), from.enqueue(input, pending), from.wait()})
    CHECK(left.message() == "the engine has been moved from.");

  require_ok(input.upload(example.input));
  require_ok(to.enqueue(input, pending));
  to = Engine(test::random_weights<test::ThreeSteps>(2));
  example.check(pending);
}

TEST_CASE("a moved buffer works, and what it leaves behind says so") {
  const Example example(1);
  test::Heap<Image> host;
  DeviceImage device;
  MappedImage mapped;
  require_ok(device.upload(example.input));
  const DeviceImage input = std::move(device);
  MappedImage output = std::move(mapped);
  Engine engine(weights());
  require_ok(engine.run(input, output));
  example.check(output);

  for (const cs::Status& left : {device.status(), device.upload(host), device.download(host), mapped.status()})
    CHECK(left.message() == "the buffer has been moved from.");
  for (const cs::Status& given : {engine.run(device, host), engine.run(mapped, host), input.download(mapped)})
    CHECK(given.message().starts_with("argument 1 is null"));
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)

TEST_CASE("moving an engine or a buffer to itself keeps it whole") {
  const auto assign = [](auto& to, auto& from) { to = std::move(from); };
  const Example example(1);
  Engine engine(weights());
  DeviceImage input;
  MappedImage output;
  require_ok(input.upload(example.input));
  assign(engine, engine);
  assign(input, input);
  assign(output, output);
  require_ok(engine.run(input, output));
  example.check(output);
}

TEST_CASE("an engine and a buffer wait for the work that uses them before they are freed") {
  const Example example(1);
  std::optional<Stream> stream(std::in_place);
  std::optional<Engine> engine(std::in_place, weights(), *stream);
  std::optional<DeviceImage> input(std::in_place);
  MappedImage output;
  require_ok(input->upload(example.input));
  const auto with_work_waiting = [&](const auto& release) {
    require_ok(engine->enqueue(*input, output));
    release();
    example.check(output);
  };

  SUBCASE("a device buffer") {
    with_work_waiting([&] { input.reset(); });
  }
  SUBCASE("a buffer that is assigned to") {
    with_work_waiting([&] { *input = DeviceImage(); });
  }
  SUBCASE("an engine, after its stream") {
    with_work_waiting([&] {
      stream.reset();
      engine.reset();
    });
  }
  SUBCASE("a mapped buffer") {
    std::optional<MappedImage> other(std::in_place);
    require_ok(engine->enqueue(*input, *other));
    with_work_waiting([&] { other.reset(); });
  }
}

TEST_CASE("a copy that is given no stream follows the work on every stream") {
  const Example first(1);
  const Stream stream;
  Engine engine(weights(), stream);
  DeviceImage input;
  DeviceImage output;
  require_ok(input.upload(first.input));
  require_ok(engine.enqueue(input, output));
  SUBCASE("download") {}
  SUBCASE("upload") { require_ok(input.upload(Example(2).input)); }
  first.check_on_device(output);
}

TEST_CASE("Fp16 refuses a weight that it cannot hold") {
  using Net = cs::Network<test::convolution<8, 1>, Image>;
  auto large = test::random_weights<Net>();
  large.values()[0] = -65504;
  require_ok(cs::cuda::Engine<Net, cs::cuda::Fp16>(large).status());
  large.values()[0] = -66000;
  require_ok(cs::cuda::Engine<Net>(large).status());
  CHECK(cs::cuda::Engine<Net, cs::cuda::Fp16>(large).status().message() ==
        R"(conv "conv": a weight, with any batch norm folded in, is beyond fp16's 65504. Leave out Fp16.)");
}

TEST_CASE("a null view is an error") {
  const cs::Status status = Engine(weights()).run(Example(1).input, cs::cuda::DeviceView<float, Image>(nullptr));
  CHECK(status.message().starts_with("argument 2 is null"));
}

TEST_CASE("outcomes can be assigned, which nvcc must take without a warning") {
  cs::Status status;
  cs::LoadStatus loaded;
  cs::Comparison comparison;
  status = cs::Status::error("no");
  loaded = cs::LoadStatus{status};
  comparison = cs::Comparison{.problem = loaded.message()};
  CHECK(comparison.text() == "no\n");
}
