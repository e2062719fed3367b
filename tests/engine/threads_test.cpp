// It is built with OpenMP where the compiler has that.

#include <constshape/profile.hpp>

#include <algorithm>
#include <cfenv>
#include <string>
#include <vector>

#include "support/against_reference.hpp"
#include "threads_other.hpp"

namespace {

constexpr cs::Tensor two_layers(cs::Tensor x) {
  x = cs::relu(cs::conv("large", x, cs::TfSame{}, {.filters = 32, .kernel = 3}));
  return cs::global_avg_pool("small", x);
}

constexpr cs::Tensor chain(cs::Tensor x) {
  const cs::Tensor wide = cs::conv("expand", x, cs::TfSame{}, {.filters = 64, .kernel = 1});
  const cs::Tensor filtered = cs::depthwise_conv("filter", wide, cs::TfSame{}, {.kernel = 3});
  return cs::add(x, cs::conv("project", filtered, cs::TfSame{}, {.filters = 8, .kernel = 1}));
}

constexpr cs::Tensor quantized(cs::Tensor x) { return cs::quantize("quantize", x); }

using Chain = cs::Network<chain, cs::Nhwc<1, 50, 48, 8>>;
using TwoLayers = cs::Network<two_layers, cs::Nhwc<1, 24, 20, 32>>;
using Engine = cs::cpu::Engine<TwoLayers>;

#ifdef _OPENMP
constexpr bool has_openmp = true;
#else
constexpr bool has_openmp = false;
#endif

template <class Net>
std::vector<float> result_of(cs::cpu::Engine<Net> engine) {
  test::Heap<typename Net::Output> output;
  engine.run(test::random_tensor<typename Net::Input>(1), output);
  return output.values;
}

template <class Net>
void check_any_number_of_threads() {
  const auto weights = test::random_weights<Net>();
  const std::vector<float> expected = result_of(cs::cpu::Engine<Net>(weights));
  for (const int threads : {2, 3, 40}) {
    const cs::cpu::Engine<Net> engine(weights, {.threads = threads});
    CHECK(engine.threads() == threads);
    CHECK(result_of(engine) == expected);
  }
}

Engine filled(Engine engine) {
  const auto input = test::random_tensor<TwoLayers::Input>(1);
  std::copy(input.begin(), input.end(), engine.input().data());
  return engine;
}

}  // namespace

TEST_CASE("results do not depend on the number of threads" * doctest::skip(!has_openmp)) {
  check_any_number_of_threads<TwoLayers>();
  check_any_number_of_threads<Chain>();
}

TEST_CASE("threads that already exist round as their caller does" * doctest::skip(!has_openmp)) {
  const auto weights = test::random_weights<TwoLayers>();
  const Engine one(weights);
  const Engine two(weights, {.threads = 2});
  const std::vector<float> to_nearest = result_of(two);
  std::fesetround(FE_UPWARD);
  const std::vector<float> upward[] = {result_of(one), result_of(two)};
  std::fesetround(FE_TONEAREST);
  CHECK(upward[0] != to_nearest);
  CHECK(upward[0] == upward[1]);
}

TEST_CASE("an engine has one thread unless it is given more and OpenMP is on, and small layers keep to one") {
  const auto weights = test::random_weights<TwoLayers>();
  CHECK(Engine(weights).threads() == 1);
  Engine engine = filled(Engine(weights, {.threads = 2}));
  const cs::cpu::Profile profile = cs::cpu::profile(engine, {.runs = 1});
  CHECK(profile.steps.at(0).threads == (has_openmp ? 2 : 1));
  CHECK(profile.steps.at(1).threads == 1);
}

TEST_CASE("files with and without OpenMP make engines of one type" * doctest::skip(!has_openmp)) {
  CHECK(cs::cpu::Engine<Rectifier>(cs::Weights<Rectifier>(), {.threads = 2}).threads() == 2);
  CHECK(threads_without_openmp() == 1);
}

TEST_CASE("a number of threads that makes no sense is refused") {
  for (const int threads : {0, -1, 1025})
    CHECK(Engine(cs::Weights<TwoLayers>(), {.threads = threads}).status().message() ==
          "threads is " + std::to_string(threads) + ", and must be from 1 to 1024");
}

TEST_CASE("an engine that refused its threads can still be asked for its scales") {
  using Net = cs::Network<quantized, cs::Nc<1, 4>>;
  const cs::cpu::Engine<Net> engine(test::random_weights<Net>(), {.threads = 0});
  CHECK(!engine.status().ok());
  CHECK(engine.output_quantization().scale > 0);
}

TEST_CASE("a profile accounts for each step, and leaves the result in the engine") {
  const auto weights = test::random_weights<TwoLayers>();
  Engine engine = filled(Engine(weights));
  const cs::cpu::Profile profile = cs::cpu::profile(engine, {.runs = 3});
  CHECK(std::vector<float>(engine.output().begin(), engine.output().end()) == result_of(Engine(weights)));

  REQUIRE(profile.steps.size() == 2);
  const cs::cpu::StepProfile& large = profile.steps[0];
  const cs::cpu::StepProfile& small = profile.steps[1];
  CHECK(large.name == "large");
  CHECK(large.kernel == "Winograd 4x4");
  CHECK(large.macs == 24 * 20 * 9 * 32 * 32);
  CHECK(large.bytes >= (2 * 24 * 20 * 32 + 36 * 32 * 32) * 4);
  CHECK(large.share_of_peak > 0);
  CHECK(small.sort == "global_avg_pool");
  CHECK(small.bytes == (24 * 20 + 1) * 32 * 4);
  CHECK(profile.seconds() == large.seconds + small.seconds);

  const std::string text = profile.text();
  CHECK(std::count(text.begin(), text.end(), '\n') == 4);
  for (const char* part : {"of peak", "large", "1x24x20x32", "4.42 M", "\ntotal"})
    CHECK_MESSAGE(text.find(part) != std::string::npos, part);
}

TEST_CASE("a chain has one row in a profile, which counts no bytes for its rings") {
  cs::cpu::Engine<Chain> engine{cs::Weights<Chain>()};
  const cs::cpu::Profile profile = cs::cpu::profile(engine, {.runs = 1});
  REQUIRE(profile.steps.size() == 1);
  CHECK(profile.steps[0].name == "expand");
  CHECK(profile.steps[0].kernel == "pointwise + depthwise + pointwise");
  CHECK(profile.steps[0].macs == 50 * 48 * 64 * (8 + 9 + 8));
  CHECK(profile.steps[0].bytes < 3 * 50 * 48 * 8 * 4);
}

namespace {

constexpr cs::Tensor long_text(cs::Tensor ids) { return cs::embedding("words", ids, {.entries = 4, .features = 256}); }

}  // namespace

TEST_CASE("threads report the first index that is out of range") {
  using Net = cs::Network<long_text, cs::Of<std::int32_t, cs::Shape<1000>>>;
  cs::cpu::Engine<Net> engine(test::random_weights<Net>(), {.threads = 3});
  CHECK(cs::cpu::detail::Inside::program(engine).threads(0) == (has_openmp ? 3 : 1));
  for (const int first : {332, 700, 999}) {
    for (int i = 0; std::int32_t& id : engine.input()) id = i++ < first ? 3 : i;
    const cs::IndexStatus status = engine.run();
    CHECK(status.position() == first);
    CHECK(status.index() == first + 1);
  }
}

namespace {

constexpr cs::Tensor rows_of(cs::Tensor x, std::int64_t begin, std::int64_t end) {
  return cs::slice(x, {{cs::axis(0), begin, end}});
}
constexpr cs::Tensor product_of_parts(cs::Tensor x) { return cs::matmul(rows_of(x, 0, 2), rows_of(x, 10, 14)); }
constexpr cs::Tensor repeated_row(cs::Tensor x) {
  return cs::matmul(cs::broadcast_like(rows_of(x, 0, 1), x), rows_of(x, 10, 14));
}
constexpr cs::Tensor two_rows(cs::Tensor x) { return rows_of(x, 5, 7); }
constexpr cs::Tensor chosen_rows(cs::Tensor x, cs::Tensor ids) { return cs::gather(x, ids, cs::axis(0)); }
constexpr cs::Tensor short_text(cs::Tensor ids) { return cs::embedding("words", ids, {.entries = 100, .features = 4}); }

template <auto Function, class... Inputs>
std::int64_t words_moved() {
  using Net = cs::Network<Function, Inputs...>;
  cs::cpu::Engine<Net> engine{cs::Weights<Net>()};
  const cs::cpu::Profile profile = cs::cpu::profile(engine, {.runs = 1});
  REQUIRE(profile.steps.size() == 1);
  return profile.steps[0].bytes / 4;
}

}  // namespace

TEST_CASE("a profile counts only the part of a tensor or a table that is read") {
  using Table = cs::Shape<100, 4>;
  using Ids = cs::Of<std::int32_t, cs::Shape<3>>;
  CHECK(words_moved<product_of_parts, Table>() == 2 * 4 + 4 * 4 + 2 * 4);
  CHECK(words_moved<repeated_row, Table>() == 4 + 4 * 4 + 100 * 4);
  CHECK(words_moved<two_rows, Table>() == 2 * 4 + 2 * 4);
  CHECK(words_moved<chosen_rows, Table, Ids>() == 3 + 3 * 4 + 3 * 4);
  CHECK(words_moved<short_text, Ids>() == 3 + 3 * 4 + 3 * 4);
}
