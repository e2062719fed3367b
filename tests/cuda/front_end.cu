// What nvcc must evaluate at compile time, besides the test bodies: real networks, many random ones, and ways of
// writing one that have tripped it.

#include <constshape/cpu.hpp>

#include "conformance/networks/caffe.hpp"
#include "conformance/networks/keras.hpp"
#include "conformance/networks/torchvision.hpp"
#include "engine/user_layers.hpp"
#include "support/random_graph.hpp"
#include "support/random_int8_graph.hpp"
#include "support/transformers.hpp"

#include <cstdint>
#include <utility>

namespace {

using namespace conformance;

/// Tracing, both plans of the arena, and the review.
template <class Net>
constexpr bool is_evaluated() {
  using D = typename Net::Declaration;
  static_cast<void>(cs::findings<Net>);
  return Net::arena_bytes > 0 && Net::arena_bytes <= cs::detail::plan_of<D>.arena_bytes;
}

static_assert(is_evaluated<cs::Network<caffe::alexnet, cs::Nchw<1, 3, 227, 227>>>());
static_assert(is_evaluated<cs::Network<caffe::googlenet, cs::Nchw<1, 3, 224, 224>>>());
static_assert(is_evaluated<cs::Network<keras::densenet121, cs::Nhwc<1, 224, 224, 3>>>());
static_assert(is_evaluated<cs::Network<keras::inception_v3, cs::Nhwc<1, 299, 299, 3>>>());
static_assert(is_evaluated<cs::Network<keras::mobilenet_v2, cs::Nhwc<1, 225, 300, 3>>>());
static_assert(is_evaluated<cs::Network<keras::resnet50, cs::Nhwc<1, 224, 224, 3>>>());
static_assert(is_evaluated<cs::Network<torchvision::googlenet, cs::Nchw<1, 3, 224, 224>>>());
static_assert(is_evaluated<cs::Network<torchvision::squeezenet1_1, cs::Nchw<1, 3, 224, 224>>>());
static_assert(is_evaluated<cs::Network<test::transformers::small, test::transformers::SmallInput>>());

static_assert([]<std::uint64_t... Seed>(std::integer_sequence<std::uint64_t, Seed...>) {
  return ((is_evaluated<test::RandomNetwork<Seed>>() && is_evaluated<test::RandomInt8Network<Seed>>()) && ...);
}(std::make_integer_sequence<std::uint64_t, 100>{}));

/// Each loop over a list in braces follows a layer that binds a local reference.
constexpr cs::Tensor loops(cs::Tensor x) {
  x = cs::conv("conv", x, cs::TfSame{}, {.filters = 4, .kernel = 3});
  for (const int filters : {5, 6}) x = cs::conv(cs::Name{"conv"} + filters, x, cs::TfSame{}, {filters, 1});
  x = cs::add(x, x);
  for (const int pad : {1, 2}) x = cs::pad(x, {.before = pad, .after = 0});
  for (const float factor : {2.0F, 3.0F}) x = cs::mul(cs::concat({x, x}, cs::Axis::C), factor);
  return x;
}
static_assert(cs::expect_shape<cs::Network<loops, cs::Nhwc<1, 8, 8, 3>>::Output, cs::Nhwc<1, 11, 11, 24>>);

using Row = cs::Nc<1, 8>;
constexpr auto lambda = [](cs::Tensor x) { return cs::relu(x); };
static_assert(is_evaluated<cs::Network<lambda, Row>>());

/// For the host alone, so its `element` needs no mark.
struct Twice {
  static constexpr const char* name = "twice";
  static constexpr cs::ShapeValue shape(cs::Tensor x) { return cs::shape_of(x); }
  static float element(auto /*shape*/, std::int64_t index, auto x) { return 2 * x[index]; }
};

constexpr cs::Tensor own_layers(cs::Tensor x) {
  return cs::custom("count", test::CountPositive{}, cs::custom("twice", Twice{}, x));
}

}  // namespace

// A file for nvcc may hold CPU engines too, whose kernels share the formulas that are marked for both.
template class cs::cpu::Engine<cs::Network<torchvision::squeezenet1_1, cs::Nchw<1, 3, 224, 224>>>;
template class cs::cpu::Engine<test::RandomNetwork<0>>;
template class cs::cpu::Engine<test::RandomInt8Network<0>>;
template class cs::cpu::Engine<cs::Network<own_layers, Row>, Twice, test::CountPositive>;

void apply_lambda(cs::Buffer<float, Row>& row) { cs::cpu::apply<lambda>(row, row); }
