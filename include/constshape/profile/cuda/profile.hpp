#pragma once

// Times each launch of a cuda::Engine.

#include <constshape/backends/cuda/engine.hpp>
#include <constshape/profile/cuda/launch_times.hpp>
#include <constshape/profile/cuda/traffic.hpp>
#include <constshape/report/table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape::cuda {

/// A launch: a layer, with those that are fused into it.
struct StepProfile {
  std::string name{};       ///< Of its first layer. It is empty if that has none.
  std::string sort{};       ///< The function that declared that layer.
  std::string kernel{};     ///< For reading, with the numbers of its tile. The names may change.
  ShapeValue output{};      ///< The shape of its result.
  std::int64_t blocks = 0;  ///< Of its grid.
  double seconds = 0;       ///< The median.
  std::int64_t macs = 0;    ///< Multiply-accumulates.
  std::int64_t bytes = 0;   ///< What it reads and writes of tensors and weights in global memory, counted once.
};

/// What `profile` measured.
struct Profile {
  Status status{};                   ///< As from `run`. After a failure there are no steps.
  std::vector<StepProfile> steps{};  ///< In the order in which they ran.
  double whole_run_seconds = 0;      ///< Of the same launches with no clock between them.

  /// The total of the steps.
  double seconds() const {
    double total = 0;
    for (const StepProfile& step : steps) total += step.seconds;
    return total;
  }

  /// As an aligned table, or the message of the failure.
  std::string text() const;
};

namespace detail {

inline constexpr int profiled_runs = 21;

inline std::string profile_text(const Profile& profile) {
  Table table{{"layer", Content::name},      {"sort", Content::text},     {"output", Content::text},
              {"kernel", Content::text},     {"blocks", Content::number}, {"time (us)", Content::number},
              {"of total", Content::number}, {"MACs", Content::number},   {"moved", Content::number},
              {"GB/s", Content::number}};
  const auto add = [&](const StepProfile& step) {
    const double seconds = std::max(step.seconds, 1e-9);
    std::string output;
    for (const std::int64_t extent : step.output.extents()) join(output, "x", std::to_string(extent));
    const std::string cells[] = {shortened(step.name, 48),
                                 step.sort,
                                 output,
                                 step.kernel,
                                 step.blocks > 0 ? std::to_string(step.blocks) : "",
                                 decimal(1e6 * step.seconds, 1),
                                 decimal(100 * step.seconds / std::max(profile.seconds(), seconds), 0) + "%",
                                 step.macs > 0 ? short_count(step.macs) : "",
                                 short_bytes(step.bytes),
                                 decimal(1e-9 * static_cast<double>(step.bytes) / seconds, 0)};
    for (std::size_t i = 0; i < table.size(); ++i) table[i].cells.push_back(cells[i]);
  };
  StepProfile total{.name = "total", .seconds = profile.seconds()};
  for (const StepProfile& step : profile.steps) {
    add(step);
    total.macs += step.macs;
    total.bytes += step.bytes;
  }
  add(total);
  add({.name = "whole run", .seconds = profile.whole_run_seconds, .macs = total.macs, .bytes = total.bytes});
  return as_text(without_empty_columns(table));
}

inline StepProfile describe(const Program& program, const Chain::Link& link, double seconds) {
  const PlanView& plan = program.plan().common;
  const KernelEntry& kernel = program.kernel(link.step);
  const bool is_one_kernel = kernel.scope == Scope::network;
  const int end = is_one_kernel ? plan.step_count : link.step + (kernel.scope == Scope::two_steps ? 2 : 1);
  const Node& head = plan.graph[plan.steps[link.step].head];
  StepProfile row{std::string(plan.graph.name(head)),           head.kind,          kernel.name,
                  plan.graph[plan.steps[end - 1].result].shape, link.launch.blocks, seconds};
  for (int i = 0; i < kernel.tile.count; ++i) join(row.kernel, " ", std::to_string(kernel.tile.numbers[i]));
  for (int step = link.step; step < end; ++step) {
    row.macs += plan.graph[plan.steps[step].head].macs;
    row.bytes += traffic_of(program.plan(), step, program.kernel(step).in_fp16, is_one_kernel);
  }
  return row;
}

}  // namespace detail

inline std::string Profile::text() const { return status ? detail::profile_text(*this) : status.message() + "\n"; }

/// Takes what `run` does, runs the engine several times, and times each launch. Copies of the arguments are not timed.
/// Afterwards the outputs and the engine's state are as after one run.
template <class Net, class... Extras, class... Tensors>
Profile profile(Engine<Net, Extras...>& engine, Tensors&&... tensors) {
  Profile measured;
  const auto measure = [&](detail::Program& program, std::span<const detail::Binding> bindings) -> Status {
    detail::LaunchTimes times;
    CONSTSHAPE_DETAIL_TRY(detail::LaunchTimer(program, bindings, detail::profiled_runs).measure(times));
    for (std::size_t i = 0; i < times.each.size(); ++i)
      measured.steps.push_back(detail::describe(program, program.links()[i], times.each[i]));
    measured.whole_run_seconds = times.whole;
    return {};
  };
  measured.status = detail::Inside::with_bindings(engine, measure, std::forward<Tensors>(tensors)...);
  return measured;
}

}  // namespace constshape::cuda
