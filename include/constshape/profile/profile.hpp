#pragma once

// Times each step of an engine. It drives the steps itself, so the engine's own `run` has no clock and no switch.

#include <constshape/backends/cpu/engine.hpp>
#include <constshape/profile/peak.hpp>
#include <constshape/report/table.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace constshape::cpu {

/// A layer, with those that are fused into it or that take turns with it.
struct StepProfile {
  std::string name{};        ///< Of its first layer. It is empty if that has none.
  std::string sort{};        ///< The function that declared that layer.
  std::string kernel{};      ///< For reading. The names may change.
  ShapeValue output{};       ///< The shape of its result.
  int threads = 1;           ///< How many shared it.
  double seconds = 0;        ///< The median.
  std::int64_t macs = 0;     ///< Multiply-accumulates.
  std::int64_t bytes = 0;    ///< What it reads and writes of tensors and packed weights, counted once.
  double share_of_peak = 0;  ///< Of its threads. A kernel that saves multiplications can pass 1.
};

/// What `profile` measured.
struct Profile {
  std::vector<StepProfile> steps{};  ///< In the order in which they ran.

  /// The total of the steps.
  double seconds() const {
    double total = 0;
    for (const StepProfile& step : steps) total += step.seconds;
    return total;
  }

  /// As an aligned table.
  std::string text() const;
};

/// For `profile`.
struct ProfileOptions {
  int runs = 21;  ///< How many to time. At least one is made.
};

}  // namespace constshape::cpu

namespace constshape::detail {

inline std::string profile_text(const cpu::Profile& profile) {
  Table table{{"layer", Content::name},      {"sort", Content::text},      {"output", Content::text},
              {"kernel", Content::text},     {"threads", Content::number}, {"time (us)", Content::number},
              {"of total", Content::number}, {"MACs", Content::number},    {"of peak", Content::number},
              {"moved", Content::number},    {"GB/s", Content::number}};
  const auto percent = [](double part) { return decimal(100 * part, 0) + "%"; };
  const auto add = [&](const cpu::StepProfile& step, const std::string& output) {
    const double seconds = std::max(step.seconds, 1e-9);
    const std::string cells[] = {shortened(step.name, 48),
                                 step.sort,
                                 output,
                                 step.kernel,
                                 step.threads > 1 ? std::to_string(step.threads) : "",
                                 decimal(1e6 * step.seconds, step.seconds < 1e-5 ? 2 : (step.seconds < 1e-4 ? 1 : 0)),
                                 percent(step.seconds / std::max(profile.seconds(), seconds)),
                                 step.macs > 0 ? short_count(step.macs) : "",
                                 step.macs > 0 ? percent(step.share_of_peak) : "",
                                 short_bytes(step.bytes),
                                 decimal(1e-9 * static_cast<double>(step.bytes) / seconds, 0)};
    for (std::size_t i = 0; i < table.size(); ++i) table[i].cells.push_back(cells[i]);
  };
  cpu::StepProfile total{.name = "total", .seconds = profile.seconds()};
  for (const cpu::StepProfile& step : profile.steps) {
    std::string output;
    for (const std::int64_t extent : step.output.extents()) join(output, "x", std::to_string(extent));
    add(step, output);
    total.macs += step.macs;
    total.bytes += step.bytes;
    total.share_of_peak += step.share_of_peak * step.seconds / std::max(total.seconds, 1e-9);
  }
  add(total, "");
  return as_text(without_empty_columns(table));
}

}  // namespace constshape::detail

inline std::string constshape::cpu::Profile::text() const { return constshape::detail::profile_text(*this); }

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA {
namespace detail {

/// Samples of one figure each.
struct Timings {
  std::vector<std::vector<double>> passes;
  std::vector<double> float_peak{};
  std::vector<double> int8_peak{};
};

/// Every run starts from the inputs and the state that it holds now. The peak is sampled between runs, at the same
/// clock speed.
inline Timings time_passes(Program& program, int runs) {
  const PlanView& plan = program.plan();
  const KernelSet& kernels = program.kernels();
  std::vector<std::vector<std::byte>> inputs;
  for (int id = 0; id < plan.graph.totals.inputs; ++id)  // NOLINTNEXTLINE(performance-inefficient-vector-operation)
    inputs.emplace_back(program.tensor(id), program.tensor(id) + bytes_of(plan.graph[id]));
  const std::vector<std::byte> state(program.state().begin(), program.state().end());
  program.run();  // It warms the caches.

  Timings timings{std::vector<std::vector<double>>(static_cast<std::size_t>(program.pass_count()))};
  for (int run = 0; run < runs; ++run) {
    std::copy(state.begin(), state.end(), program.state().begin());
    for (int id = 0; const auto& input : inputs) std::copy(input.begin(), input.end(), program.tensor(id++));
    for (int pass = 0; std::vector<double> & times : timings.passes) {
      const auto start = std::chrono::steady_clock::now();
      program.run(pass++);
      times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    timings.float_peak.push_back(
        sample_peak(kernels.saturate_float != nullptr ? kernels.saturate_float : saturate<float>));
    timings.int8_peak.push_back(
        sample_peak(kernels.saturate_int8 != nullptr ? kernels.saturate_int8 : saturate<std::int8_t>));
  }
  return timings;
}

inline Profile profile_of(Program& program, ProfileOptions options) {
  const PlanView& plan = program.plan();
  const Timings timings = time_passes(program, std::max(options.runs, 1));
  const double float_peak = median(timings.float_peak);
  const double int8_peak = median(timings.int8_peak);
  Profile profile;
  for (int p = 0; p < program.pass_count(); ++p) {
    const Range steps = program.pass(p).steps();
    const Node& head = plan.graph[plan.steps[steps.first].head];
    const PassCost cost(plan, steps);
    StepProfile row{.name = std::string(plan.graph.name(head)),
                    .sort = head.kind,
                    .output = plan.graph[plan.steps[steps.end - 1].result].shape,
                    .threads = program.threads(p),
                    .seconds = median(timings.passes[static_cast<std::size_t>(p)]),
                    .macs = cost.macs,
                    .bytes = cost.tensor_bytes};
    for (int s = steps.first; s < steps.end; ++s) {
      join(row.kernel, " + ", program.kernel(s).name);
      const Node& layer = plan.graph[plan.steps[s].head];
      const std::int64_t weights = program.weights().bytes(s);
      row.bytes += PassCost::picks(layer) ? smaller(weights, bytes_of(layer)) : weights;
    }
    const double most = (head.element == Element::int8 ? int8_peak : float_peak) * row.threads * row.seconds;
    row.share_of_peak = most > 0 ? static_cast<double>(row.macs) / most : 0;
    profile.steps.push_back(row);
  }
  return profile;
}

}  // namespace detail

/// Runs an engine several times on what its `input()` holds, and times each step. Fill that first, since any run
/// overwrites it. Afterwards `output()` has the result.
template <class Net, class... Extras>
Profile profile(Engine<Net, Extras...>& engine, ProfileOptions options = {}) {
  return detail::profile_of(detail::Inside::program(engine), options);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA
