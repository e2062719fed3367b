#pragma once

// Times an engine's launches with events in a graph of their own, so the engine's graph has none.

#include <constshape/backends/cuda/chain.hpp>
#include <constshape/backends/cuda/program.hpp>
#include <constshape/profile/median.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace constshape::cuda::detail {

/// Medians, in seconds.
struct LaunchTimes {
  std::vector<double> each;
  double whole = 0;
};

class LaunchTimer {
 public:
  LaunchTimer(Program& program, std::span<const Binding> bindings, int runs)
      : program_(program), bindings_(bindings), runs_(runs) {}

  /// Every run starts from the state that the engine has now, so it is left as one run leaves it.
  Status measure(LaunchTimes& times) {
    CONSTSHAPE_DETAIL_TRY(program_.wait());
    CONSTSHAPE_DETAIL_TRY(refuse_overlaps());
    state_.resize(program_.state_size());
    CONSTSHAPE_DETAIL_TRY(program_.read_state(state_));
    CONSTSHAPE_DETAIL_TRY(program_.run(bindings_));
    const std::size_t count = program_.links().size();
    if (count == 0) return {};
    std::vector<double> whole;
    CONSTSHAPE_DETAIL_TRY(measure_in_groups(count, whole));
    times.whole = whole.front();
    return measure_in_groups(1, times.each);
  }

 private:
  /// Each run must find the same inputs.
  Status refuse_overlaps() const {
    const auto inputs = static_cast<std::size_t>(program_.plan().common.graph.totals.inputs);
    for (const Binding& input : bindings_.first(inputs))
      for (const Binding& output : bindings_.subspan(inputs))
        if (input.data != nullptr && output.data != nullptr && output.overlaps(input))
          return Status::error("an output overlaps an input, and timing takes many runs. Give it memory of its own.");
    return {};
  }

  /// With an event after each `size` launches.
  Status measure_in_groups(std::size_t size, std::vector<double>& seconds) {
    std::vector<Event> events(program_.links().size() / size + 1);
    for (Event& event : events) CONSTSHAPE_DETAIL_TRY(create(event));
    Chain chain;
    chain.links = program_.links();
    chain.links.front().before = events.front().get();
    for (std::size_t i = 1; i < events.size(); ++i) chain.links[i * size - 1].after = events[i].get();
    CONSTSHAPE_DETAIL_TRY(chain.instantiate());

    std::vector<std::vector<double>> samples(events.size() - 1);
    for (int run = -1; run < runs_; ++run) {  // The first uploads the graph.
      CONSTSHAPE_DETAIL_TRY(program_.write_state(state_));
      CONSTSHAPE_DETAIL_TRY(program_.run(bindings_, chain));
      for (std::size_t i = 0; run >= 0 && i < samples.size(); ++i) {
        float milliseconds = 0;
        CONSTSHAPE_DETAIL_CUDA_TRY(cudaEventElapsedTime(&milliseconds, events[i].get(), events[i + 1].get()));
        samples[i].push_back(double{milliseconds} / 1000);
      }
    }
    for (const std::vector<double>& of_group : samples) seconds.push_back(median(of_group));
    return {};
  }

  static Status create(Event& event) {
    cudaEvent_t handle = nullptr;
    CONSTSHAPE_DETAIL_CUDA_TRY(cudaEventCreate(&handle));
    event.reset(handle);
    return {};
  }

  Program& program_;
  std::span<const Binding> bindings_;
  int runs_;
  std::vector<std::byte> state_;
};

}  // namespace constshape::cuda::detail
