// What a user does with state, and what the compiler says of recurrent layers and streams.

#include <constshape/cpu.hpp>
#include <constshape/summary.hpp>

#include <algorithm>
#include <array>

#include "micro/hosted.hpp"
#include "streams/against_clip.hpp"

namespace {

using cs::Axis, cs::FaultKind;
using Clip = cs::Nwc<1, 192, 4>;

constexpr cs::Tensor summing(cs::Tensor x) {
  const cs::Tensor total = cs::state("total", x, cs::shape_of(x));
  cs::update_state(total, total + x);
  return total;
}
using Summing = cs::Network<summing, cs::Nc<1, 3>>;
static_assert(Summing::state_bytes == 12 && cs::clean<Summing>);
static_assert(cs::within_budget<Summing, cs::Budget{.ram_bytes = Summing::arena_bytes + 12}>);
static_assert(!cs::within_budget<Summing, cs::Budget{.ram_bytes = Summing::arena_bytes + 11}>);

constexpr cs::Tensor updated_twice(cs::Tensor x) {
  const cs::Tensor total = summing(x);
  cs::update_state(total, x);
  return x;
}
constexpr cs::Tensor swapped_arguments(cs::Tensor x) {
  cs::update_state(cs::relu(x), cs::state("total", x, cs::shape_of(x)));
  return x;
}
static_assert(cs::fault<updated_twice, Clip>.message.contains("already has an update"));
static_assert(cs::fault<swapped_arguments, Clip>.message.contains("Pass the state first"));

template <class Gates, cs::Direction Way = cs::Direction::forward, bool LastOnly = false>
constexpr cs::Tensor memory(cs::Tensor x) {
  return cs::gru("memory", x, Gates{}, {.units = 8, .direction = Way, .last_only = LastOnly});
}
template <auto Function, class Input = Clip>
using Of = cs::Network<Function, Input>;

// The frameworks count 336 and 312 parameters for these.
static_assert(Of<memory<cs::TorchGates>>::parameters == 336 && Of<memory<cs::KerasResetBefore>>::parameters == 312);
static_assert(Of<memory<cs::TorchGates>>::macs == 192 * 3 * 8 * (4 + 8));
static_assert(cs::expect_shape<Of<memory<cs::KerasGates, cs::Direction::both, true>>::Output, cs::Nc<1, 16>>);
static_assert(cs::fault<memory<cs::TorchGates>, cs::Shape<5, 2, 4>>.fact("option") == "time");
static_assert(cs::fault<memory<cs::TorchGates>, cs::Nhwc<1, 5, 2, 4>>.kind == FaultKind::wrong_layout);

template <class Policy, int Stride = 1>
constexpr cs::Tensor windows(cs::Tensor x) {
  x = cs::conv("first", x, Policy{}, {.filters = 6, .kernel = 5, .stride = Stride});
  return cs::conv("second", cs::relu(x), Policy{}, {.filters = 2, .kernel = 3, .dilation = 4});
}

// A causal network answers at once. It keeps 4 frames of 4 floats and 8 of 6, each with 8 bytes of position.
using Prompt = cs::Stream<Of<windows<cs::Causal>>, Axis::W, 1>;
static_assert(Prompt::latency == 1 && Prompt::warm_up == 0 && Prompt::state_bytes == 4 * 16 + 8 * 24 + 16);
static_assert(Prompt::macs * 192 == Of<windows<cs::Causal>>::macs && cs::clean<Prompt>);
// SAME looks half of each window ahead, and VALID waits for the whole receptive field.
static_assert(cs::Stream<Of<windows<cs::TfSame>>, Axis::W, 1>::warm_up == 2 + 4);
static_assert(cs::Stream<Of<windows<cs::TfValid>>, Axis::W, 1>::latency ==
              cs::receptive_field<Of<windows<cs::TfValid>>, "second", Axis::W>.size);
static_assert(cs::least_hop<Of<windows<cs::Causal, 3>>, Axis::W> == 3);

/// PyTorch's way to be causal adds no latency either.
constexpr cs::Tensor padded_by_hand(cs::Tensor x) {
  return cs::conv("only", cs::pad(x, {.before = 4}), cs::TorchDown{}, {.filters = 2, .kernel = 5});
}
static_assert(cs::Stream<Of<padded_by_hand>, Axis::W, 2>::warm_up == 0);

constexpr cs::Tensor flat_head(cs::Tensor x) { return cs::dense("logits", cs::flatten(x), {.units = 2}); }
constexpr cs::Tensor positions(cs::Tensor x) { return x + cs::constant("positions", x, {Axis::W, Axis::C}); }
constexpr cs::Tensor reversed(cs::Tensor x) { return cs::slice(x, {{.axis = Axis::W, .step = -1}}); }
constexpr cs::Tensor less_first(cs::Tensor x) { return x - cs::broadcast_like(cs::slice(x, {{Axis::W, 0, 1}}), x); }
constexpr cs::Tensor same_average(cs::Tensor x) { return cs::avg_pool(x, cs::TfSame{}, {.kernel = 3, .stride = 1}); }
constexpr cs::Tensor two_rates(cs::Tensor x) {
  return cs::slice(x, {{Axis::W, 0, 96}}) + cs::slice(x, {{.axis = Axis::W, .step = 2}});
}

template <auto Function, std::int64_t Hop = 2>
constexpr bool says(std::string_view words) {
  return cs::stream_fault<Of<Function>, Axis::W, Hop>.message.contains(words);
}
static_assert(says<flat_head>("write a conv whose kernel is as long as the clip"));
static_assert(says<positions>("depend on the position in the clip"));
static_assert(says<reversed>("needs the whole clip") && says<less_first, 1>("needs the whole clip"));
static_assert(says<same_average>("leaves the padding before the clip out"));
static_assert(says<two_rates>("2 and 1 frames") && says<summing>("already runs a step at a time"));
static_assert(says<memory<cs::TorchGates, cs::Direction::both>>("starts from the clip's end"));
static_assert(says<memory<cs::TorchGates, cs::Direction::forward, true>>("Remove .last_only"));
static_assert(says<windows<cs::Causal>, 0>("the hop of a Stream is 0"));
static_assert(cs::stream_fault<Of<windows<cs::Causal>>, Axis::H, 1>.kind == FaultKind::unknown_axis);

// Along an axis of one frame, these seem to look at no other.
constexpr cs::Tensor one_frame(cs::Tensor x) {
  return cs::conv("whole", x, cs::TfValid{}, {.filters = 2, .kernel = 192});
}
constexpr cs::Tensor scaled_in_time(cs::Tensor x) { return cs::scale("gain", one_frame(x), {.axis = Axis::W}); }
constexpr cs::Tensor summed_in_time(cs::Tensor x) { return cs::cumsum(one_frame(x), Axis::W, {}); }
constexpr cs::Tensor flat_frame(cs::Tensor x) { return flat_head(one_frame(x)); }
static_assert(says<scaled_in_time>("weights depend on the position") && says<summed_in_time>("needs the whole clip"));
static_assert(says<flat_frame, 4>("Make the hop 1"));

constexpr cs::Tensor summed_backwards(cs::Tensor x) { return cs::cumsum(x, Axis::W, {.reverse = true}); }
constexpr cs::Tensor looking_ahead(cs::Tensor x) { return one_frame(windows<cs::TfSame>(x)); }
static_assert(says<summed_backwards, 192>("needs the whole clip"));
static_assert(says<looking_ahead, 1>("even its first frame reads the padding after"));

constexpr cs::Tensor step_by_step(cs::Tensor x) {
  const auto frame = [&](std::int64_t t) { return cs::flatten(cs::slice(x, {{Axis::W, t, t + 1}})); };
  return cs::tanh(frame(0)) + frame(1);
}
static_assert(says<step_by_step, 1>("joins single frames from different times"));

/// Exporters reshape a clip around its padding.
constexpr cs::Tensor padded_and_reshaped(cs::Tensor x) {
  x = cs::reshape(cs::pad(x, {.before = 4}), cs::Nhwc<1, 1, 196, 4>{});
  return cs::conv("only", x, cs::TfValid{}, {.filters = 2, .kernel = {1, 5}});
}
static_assert(cs::Stream<Of<padded_and_reshaped>, Axis::W, 2>::warm_up == 0);

// A run sees only part of what a stream depends on.
static_assert(!cs::receptive_field<Prompt, "second", Axis::W>.exact);

constexpr cs::Tensor listener(cs::Tensor x) { return memory<cs::TorchGates>(windows<cs::TfSame>(x)); }
using Listener = cs::Stream<cs::Network<listener, cs::Ncw<1, 4, 192>>, Axis::W, 3>;

template <class Framing>
constexpr cs::Tensor from_samples(cs::Tensor x) {
  x = cs::stft(x, Framing{},
               {.length = 14,
                .step = 6,
                .fft_length = 16,
                .window = cs::WindowFunction::periodic_hann,
                .output = cs::Spectrum::magnitude});
  x = cs::mel_filters(x, {.bands = 4,
                          .sample_rate = 16000,
                          .low = 0,
                          .high = 8000,
                          .scale = cs::MelScale::htk,
                          .triangles = cs::Triangles::unit_peak});
  return memory<cs::TorchGates>(cs::mfcc(cs::log(x + 1e-3F), {.coefficients = 3, .dct = cs::Dct::orthonormal}));
}

/// Its head sees one frame, so it may flatten. The second input is the same all through a clip.
constexpr cs::Tensors spotter(cs::Tensor x, cs::Tensor speaker) {
  x = cs::conv("whole", x + cs::broadcast_like(speaker, x), cs::TfValid{}, {.filters = 3, .kernel = 6});
  return {cs::named_output("scores", flat_head(x))};
}
using Spotter = cs::Network<spotter, cs::Nwc<1, 6, 2>, cs::NamedInput<"speaker", cs::Nc<1, 2>>>;

}  // namespace

TEST_CASE("state is read, written and reset by name") {
  cs::cpu::Engine<Summing> engine;
  const std::array<float, 3> x{1, 2, 3};
  std::array<float, 3> before{};
  engine.run(x, before);
  engine.run(x, before);
  CHECK(before == x);
  const cs::View<float, cs::Nc<1, 3>> total = engine.state<"total">();
  CHECK(total[2] == 6);
  total[0] = 50;
  engine.run(x, before);
  CHECK(before == std::array<float, 3>{50, 4, 6});
  engine.reset();
  engine.run(x, before);
  CHECK(before == std::array<float, 3>{});
}

TEST_CASE("engines that share an arena do not share state") {
  cs::micro::Arena<Summing> arena;
  const cs::micro::Engine<Summing> left(arena);
  const cs::micro::Engine<Summing> right(arena);
  std::array<float, 3> before{};
  for (int run = 0; run < 3; ++run) {
    left.run(std::array<float, 3>{1, 1, 1}, before);
    right.run(std::array<float, 3>{5, 5, 5}, before);
  }
  CHECK(left.state<"total">()[0] == 3);
  CHECK(right.state<"total">()[0] == 15);
}

TEST_CASE("state that one engine saved goes on in another") {
  const auto weights = test::random_weights<Listener::Clip>();
  cs::reference::Engine<Listener> first(weights);
  test::Heap<Listener::Output> expected;
  for (std::uint32_t run = 0; run < 5; ++run) first.run(test::random_tensor<Listener::Input>(run), expected);
  std::array<std::byte, Listener::state_bytes> saved{};
  std::ranges::copy(first.state(), saved.begin());
  const auto next = test::random_tensor<Listener::Input>(9);
  first.run(next, expected);

  const auto go_on = [&](auto&& engine) {
    test::Heap<Listener::Output> got;
    std::ranges::copy(saved, engine.state().begin());
    engine.run(next, got);
    test::check_close(got.values, expected.values, 1e-5);
    for (const int noise : {0xFF, 0x7F, 0x01}) {  // Any bytes are safe, as the sanitizers' build shows.
      std::ranges::fill(engine.state(), static_cast<std::byte>(noise));
      engine.run(next, got);
    }
  };
  go_on(cs::cpu::Engine<Listener>(weights));
  go_on(test::HostedEngine<Listener>(weights));
}

TEST_CASE("a network that gives one frame for its clip becomes a sliding window") {
  using Live = cs::Stream<Spotter, Axis::W, 1>;
  static_assert(Live::warm_up == 5 && Live::output_index<"scores"> == 0 && Live::input_index<"speaker"> == 1);
  const auto weights = test::random_weights<Spotter>();
  const auto frames = test::random_tensor<cs::Nwc<1, 9, 2>>(1);
  const auto speaker = test::random_tensor<cs::Nc<1, 2>>(2);
  cs::reference::Engine<Spotter> whole(weights);
  cs::reference::Engine<Live> stream(weights);
  for (std::ptrdiff_t t = 0; t < 9; ++t) {
    test::Heap<Live::Output> got;
    test::Heap<Live::Output> expected;
    stream.run(cs::View<const float, Live::Input>(frames.data() + 2 * t), speaker, got);
    if (t < Live::warm_up) continue;
    whole.run(cs::View<const float, Spotter::Input>(frames.data() + 2 * (t - 5)), speaker, expected);
    CHECK(got.values == expected.values);
  }
}

TEST_CASE_TEMPLATE("a stream frames its samples as the clip does", Framing, cs::TfPadEnd, cs::TorchCenter) {
  using Net = cs::Network<from_samples<Framing>, cs::Nwc<1, 192, 1>>;
  static_assert(cs::least_hop<Net, Axis::W> == 6);
  test::check_against_clip<cs::reference::Engine, cs::Stream<Net, Axis::W, 12>>(0);
}

TEST_CASE("a stream takes the weights of a clip of another length") {
  const auto weights = test::random_weights<Of<windows<cs::Causal>, cs::Nwc<1, 20, 4>>>();
  const cs::Weights<Prompt> live(weights);
  CHECK(std::ranges::equal(live.values(), weights.values()));
}

TEST_CASE("a summary shows a stream's ring buffers and state") {
  const std::string text = cs::summary<Prompt>();
  CHECK(text.find("history") != std::string::npos);
  CHECK(text.find("272 bytes of state") != std::string::npos);
}
