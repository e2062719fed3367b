#pragma once

// Times several tiles for each layer on this GPU, and writes the fastest as options for an engine.

#include <constshape/backends/cuda/engine.hpp>
#include <constshape/diagnostics/printable.hpp>
#include <constshape/profile/cuda/launch_times.hpp>
#include <constshape/profile/cuda/profile.hpp>
#include <constshape/report/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace constshape::cuda {

/// An option for `tune`: how many tiles it tries for each layer. The build takes that many times as long. The default
/// is 6.
template <int Count>
struct Candidates {
  static_assert(Count >= 1 && Count <= 64, "constshape: tune takes from 1 to 64 candidates.");
};

/// What `tune` found.
struct Tuning {
  Status status{};                     ///< The first failure of any engine or run. There are then no options.
  std::string given{};                 ///< The options of the engine that the tiles are for.
  std::vector<std::string> options{};  ///< Each as C++, followed by a comment that gives its times.

  /// The text of a header that declares the options as one type of this name. List that after the network.
  std::string header(std::string_view name) const {
    std::string text = "// Written by constshape::cuda::tune, for the GPU that it ran on and an engine with " + given +
                       ".\n#pragma once\n\n";
    text += "#include <constshape/cuda.hpp>\n\n";
    if (!status) return text + "#error constshape::cuda::tune failed.\n";
    text.append("using ").append(name).append(" = constshape::cuda::Tuned<\n");
    for (std::size_t i = 0; i < options.size(); ++i) text += (i == 0 ? "      " : "    , ") + options[i] + "\n";
    return text + ">;\n";
  }
};

namespace detail {

template <class Option>
inline constexpr int candidates_in = 0;

template <int Count>
inline constexpr int candidates_in<Candidates<Count>> = Count;

/// One engine's times. Layers with equal keys share a tile, so theirs are added up.
struct Trial {
  struct Layers {
    std::string first;
    TileChoice tile;
    double seconds = 0;
  };

  std::map<std::uint32_t, Layers> by_key;
  std::size_t launches = 0;
  double seconds = 0;

  Status measure(Program& program, std::span<const Binding> bindings) {
    LaunchTimes times;
    CONSTSHAPE_DETAIL_TRY(LaunchTimer(program, bindings, profiled_runs).measure(times));
    launches = times.each.size();
    seconds = times.whole;
    const PlanView& plan = program.plan().common;
    for (std::size_t i = 0; i < launches; ++i) {
      const int step = program.links()[i].step;
      const TileChoice& tile = program.kernel(step).tile;
      if (tile.count == 0) continue;
      const Layers layers{printable_name(plan.graph.name(plan.graph[plan.steps[step].head])), tile};
      by_key.try_emplace(tile.key, layers).first->second.seconds += times.each[i];
    }
    return {};
  }
};

inline std::string compared(double seconds, double by_default) {
  return decimal(1e6 * seconds, 1) + " us, from " + decimal(1e6 * by_default, 1);
}

/// `apart` has each candidate layer by layer, the default first. `fused` is the default engine.
inline std::vector<std::string> fastest_options(const Trial& fused, const std::vector<Trial>& apart) {
  constexpr double noise = 0.02;
  std::vector<std::string> options;
  double as_fused = fused.seconds;
  double as_apart = apart.front().seconds;
  for (const auto& [key, by_default] : apart.front().by_key) {
    const Trial::Layers* best = &by_default;
    for (const Trial& trial : apart)
      if (const Trial::Layers& tried = trial.by_key.at(key);
          tried.seconds < std::min(best->seconds, (1 - noise) * by_default.seconds))
        best = &tried;
    std::string tile = "constshape::cuda::Tile<" + std::to_string(key) + "U";
    for (int i = 0; i < best->tile.count; ++i) tile += ", " + std::to_string(best->tile.numbers[i]);
    options.push_back(tile + ">  // " + best->first + ": " + compared(best->seconds, by_default.seconds));

    const double saved = 1 - best->seconds / std::max(by_default.seconds, 1e-9);
    as_apart -= saved * by_default.seconds;
    if (const auto left = fused.by_key.find(key); left != fused.by_key.end()) as_fused -= saved * left->second.seconds;
  }
  if (fused.launches < apart.front().launches && as_apart < (1 - noise) * as_fused)
    options.push_back("constshape::cuda::LayerByLayer  // About " + compared(as_apart, as_fused));
  return options;
}

template <class AnEngine, class Net, class... Tensors>
Status try_engine(Trial& trial, const Weights<Net>& weights, Tensors&&... tensors) {
  AnEngine engine(weights);
  const auto measure = [&](Program& program, std::span<const Binding> bindings) {
    return trial.measure(program, bindings);
  };
  return Inside::with_bindings(engine, measure, std::forward<Tensors>(tensors)...);
}

template <class Net, class... Extras, int... N, class... Tensors>
Tuning tune_among(TypeList<Extras...> /*extras*/, std::integer_sequence<int, N...> /*ranks*/,
                  const Weights<Net>& weights, Tensors&... tensors) {
  Trial fused;
  std::vector<Trial> apart(sizeof...(N));
  Status status = try_engine<Engine<Net, Extras...>>(fused, weights, tensors...);
  ((status =
        status ? try_engine<Engine<Net, Extras..., LayerByLayer, Rank<N>>>(apart[N], weights, tensors...) : status),
   ...);
  constexpr Target target = Settings<Extras...>::target;
  const std::string given =
      (target.fp16 ? "Fp16 and " : "") + ("Multiprocessors<" + std::to_string(target.multiprocessors) + ">");
  return {status, given, status ? fastest_options(fused, apart) : std::vector<std::string>()};
}

}  // namespace detail

/// Builds engines with other tiles, and with and without `LayerByLayer`, and times them on the current GPU. `Extras`
/// are those of your engine, and the tensors are those of `run`. Only nvcc can compile it.
template <class Net, class... Extras, class... Tensors>
Tuning tune(const Weights<Net>& weights, Tensors&&... tensors) {
  constexpr int given = std::max({detail::candidates_in<Extras>..., 0});
  return detail::tune_among<Net>(detail::TypeList<Extras...>{},
                                 std::make_integer_sequence<int, (given > 0 ? given : 6)>{}, weights, tensors...);
}

}  // namespace constshape::cuda
