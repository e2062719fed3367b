// Streams that are derived at run time, so that many can be tried, on the reference engine.

#include <memory>

#include "streams/against_clip.hpp"

namespace {

using cs::detail::Graph, cs::detail::StoredWeights, cs::reference::detail::Interpreter;

std::vector<float> as_floats(const std::vector<double>& values) { return {values.begin(), values.end()}; }

/// Returns the share of the first output's frames that the stream gave.
double check_derived(const cs::detail::GraphView& clip, std::int64_t hop, std::uint32_t seed) {
  const auto live = std::make_unique<Graph>();
  const cs::detail::Derivation derivation(*live, clip, cs::Axis::W, hop);
  REQUIRE_MESSAGE(!live->fault(), live->fault().message.view());
  const cs::detail::GraphView graph = live->view();

  StoredWeights weights(clip);
  test::randomise_weights(clip, weights.floats(), seed);
  test::randomise_int8(weights, seed);
  StoredWeights live_weights(graph);
  live_weights.assign_from_like(weights);
  Interpreter whole(weights);
  Interpreter stream(live_weights);
  std::vector<float> input(whole[0].values.size());
  const bool int8 = clip[0].element == cs::Element::int8;
  test::randomise(input, seed, int8 ? -128 : -1, int8 ? 127 : 1);
  for (std::size_t i = 0; i < input.size(); ++i) whole[0].values[i] = int8 ? std::trunc(input[i]) : input[i];
  whole.run();

  std::int64_t checked = 0;
  for (std::int64_t run = 0; run < test::streamed_frames / hop; ++run) {
    auto next = stream[0].values.begin();
    for (const std::size_t i : test::frame_offsets(clip[0].shape, run * hop, hop)) *next++ = whole[0].values[i];
    stream.run();
    for (int o = 0; o < graph.totals.outputs.count; ++o) {
      const auto& got = stream[graph.output(o)];
      const auto& expected = whole[clip.output(o)];
      const std::int64_t first = run * derivation.ends[o].frames - derivation.ends[o].lag;
      const std::int64_t count =
          test::check_run(as_floats(got.values), got.shape, first, as_floats(expected.values), expected.shape, 0);
      checked += o == 0 ? count : 0;
    }
  }
  return static_cast<double>(checked) / static_cast<double>(clip[clip.output(0)].shape.extent(cs::Axis::W));
}

}  // namespace

TEST_CASE("still tensors, regrouped frames and a layer that takes time for its batch") {
  using cs::Axis, cs::Tensor;
  const auto snake = [](Tensor x) {
    const Tensor a = cs::exp(cs::constant("a", x, Axis::C));
    return x + cs::sin(a * x) / cs::dense("mix", a, {.units = 4, .per_position = true});
  };
  const auto stacked = [](Tensor x) {
    x = cs::conv("conv", x, cs::TfSame{}, {.filters = 4, .kernel = 3});
    x = cs::gru("gru", cs::reshape(x, cs::Nwc<1, 64, 12>{}), cs::TorchGates{}, {.units = 6});
    return cs::reshape(x, cs::Nwc<1, 128, 3>{});
  };
  const auto along_features = [](Tensor x) {
    const Tensor first = cs::reshape(x, cs::Nc<192, 4>{});
    const auto [y, last] = cs::gru("gru", cs::reshape(x, cs::Nwc<192, 2, 2>{}), first, cs::KerasGates{},
                                   {.units = 2, .direction = cs::Direction::both});
    return cs::reshape(last, cs::Nwc<1, 192, 4>{});
  };
  const auto cross_attention = [](Tensor x) {
    const Tensor keys = cs::constant_of_shape("keys", x, cs::Nwc<1, 5, 4>{});
    return cs::attention(x, keys, keys, {.heads = 2});
  };
  for (Tensor (*network)(Tensor) : {+snake, +stacked, +along_features, +cross_attention}) {
    const auto clip = std::make_unique<Graph>();
    clip->set_outputs({network(clip->input(cs::Nwc<1, test::clip_frames, 4>::value))});
    REQUIRE_MESSAGE(!clip->fault(), clip->fault().message.view());
    for (const std::int64_t hop : {3, 12}) CHECK(check_derived(clip->view(), hop, 1) > 0.8);
  }
}

TEST_CASE("a derived stream gives the very values of the whole clip") {
  for (std::uint32_t seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT; ++seed) {
    INFO("seed ", seed);
    const auto clip = std::make_unique<Graph>();
    const cs::Tensor x = clip->input(test::random_clip(seed), seed % 3 == 2 ? cs::Element::int8 : cs::Element::float32);
    clip->set_outputs(test::RandomCausal(seed).build(x, 6));
    REQUIRE_MESSAGE(!clip->fault(), clip->fault().message.view());
    const std::int64_t least = least_hop(clip->view(), cs::Axis::W);
    CHECK(check_derived(clip->view(), least * (least > 4 ? 1 : 1 + seed / 3 % 4), seed) > 0.5);

    if (least == 1) continue;
    const auto refused = std::make_unique<Graph>();
    const cs::detail::Derivation derivation(*refused, clip->view(), cs::Axis::W, least + 1);
    CHECK(refused->fault().fact("expected") == std::to_string(least));
  }
}
