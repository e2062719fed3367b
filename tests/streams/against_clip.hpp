#pragma once

// Runs a stream a hop at a time on any engine, and checks it against the reference's run of the whole clip.

#include "streams/random_causal.hpp"
#include "support/against_reference.hpp"

namespace test {

/// Where `frames` frames along W from `first` on lie in a tensor, in the order of its layout.
inline std::vector<std::size_t> frame_offsets(const cs::ShapeValue& shape, std::int64_t first, std::int64_t frames) {
  std::vector<std::size_t> offsets;
  const int time = shape.position(cs::Axis::W);
  cs::reference::detail::for_each_index(shape.with(cs::Axis::W, frames), [&](cs::reference::detail::Index at) {
    at[time] += first;
    offsets.push_back(flat(shape, at));
  });
  return offsets;
}

/// Checks the frames of one run that the clip has too, and returns their number.
inline std::int64_t check_run(const std::vector<float>& got, const cs::ShapeValue& run_shape, std::int64_t first,
                              const std::vector<float>& expected, const cs::ShapeValue& clip_shape, double tolerance) {
  const std::int64_t begin = std::max<std::int64_t>(first, 0);
  const std::int64_t count = std::min(first + run_shape.extent(cs::Axis::W), clip_shape.extent(cs::Axis::W)) - begin;
  if (count <= 0) return 0;
  std::vector<float> ours;
  std::vector<float> theirs;
  for (const std::size_t i : frame_offsets(run_shape, begin - first, count)) ours.push_back(got[i]);
  for (const std::size_t i : frame_offsets(clip_shape, begin, count)) theirs.push_back(expected[i]);
  check_close(ours, theirs, tolerance);
  return count;
}

/// For a network with one input. It checks the first output, twice, with a reset between.
template <template <class...> class Engine, class Live>
void check_against_clip(double tolerance = 2e-5) {
  using Net = typename Live::Clip;
  const cs::Weights<Net> weights = random_weights<Net>();
  const auto clip = random_tensor<typename Net::Input>(7);
  Heap<typename Net::Output> whole;
  cs::reference::Engine<Net>(weights).run(clip, whole);

  Engine<Live> engine(weights);
  constexpr cs::ShapeValue in = Net::Input::value;
  constexpr cs::ShapeValue out = Live::Output::value;
  for (int pass = 0; pass < 2; ++pass) {
    std::int64_t checked = 0;
    for (std::int64_t run = 0; run < streamed_frames / Live::hop; ++run) {
      Heap<typename Live::Input> hop;
      Heap<typename Live::Output> got;
      auto next = hop.values.begin();
      for (const std::size_t i : frame_offsets(in, run * Live::hop, Live::hop)) *next++ = clip.values[i];
      run_ok(engine, hop, got);
      const std::int64_t count = check_run(floats(got), out, run * out.extent(cs::Axis::W) - Live::warm_up,
                                           floats(whole), Net::Output::value, tolerance);
      if (checked == 0) CHECK((count > 0) == ((run + 1) * Live::hop == Live::latency));
      checked += count;
    }
    CHECK(checked > Net::Output::value.extent(cs::Axis::W) / 2);
    static_cast<void>(engine.reset());
  }
}

template <std::uint64_t Seed>
struct RandomClip {
  static constexpr cs::ShapeValue value = random_clip(Seed);
};

template <std::uint64_t Seed>
constexpr cs::Tensor random_causal(cs::Tensor x) {
  return RandomCausal(Seed).build(x, 5)[0];
}

/// Every third is int8, and the hop is once, twice or three times the least.
template <template <class...> class Engine, std::uint64_t First, std::uint64_t End>
void check_random_streams() {
  if constexpr (First < End) {
    using Shape = cs::detail::ShapeType<RandomClip<First>>;
    using Net =
        cs::Network<random_causal<First>, std::conditional_t<First % 3 == 2, cs::Of<std::int8_t, Shape>, Shape>>;
    constexpr std::int64_t least = cs::least_hop<Net, cs::Axis::W>;
    {
      INFO("seed ", First);
      check_against_clip<Engine, cs::Stream<Net, cs::Axis::W, least*(least > 4 ? 1 : 1 + First / 3 % 3)>>(
          First % 3 == 2 ? 0 : 2e-5);
    }
    check_random_streams<Engine, First + 1, End>();
  }
}

}  // namespace test
