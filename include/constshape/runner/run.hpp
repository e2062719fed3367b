#pragma once

// The part of the runner that does not depend on the network.

#include <constshape/io/load_file.hpp>
#include <constshape/profile/profile.hpp>
#include <constshape/runner/arguments.hpp>
#include <constshape/runner/batches.hpp>

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

class Runner {
 public:
  Runner(const Job& job, const Arguments& arguments)
      : graph_(job.kernels.plan->graph),
        arguments_(arguments),
        paths_(std::span(arguments.files).last(job.inputs.size() + job.outputs.size())) {
    for (int i = 0; const NpyPort& port : job.inputs) inputs_.emplace_back(port, graph_[i++]);
    for (int i = 0; const NpyPort& port : job.outputs) outputs_.emplace_back(port, graph_[graph_.output(i++)]);
  }

  Status read_inputs() {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (Status status = inputs_[i].read(paths_[i]); !status) return status;
      if (inputs_[i].size() != inputs_[0].size()) return Status::error("the inputs hold unequal numbers of batches");
    }
    return {};
  }

  Status run(Program& program) {
    if (!program.status()) return program.status();
    if (program.threads() < arguments_.threads)
      std::fputs("warning: this program runs on one thread, because it was built without -fopenmp\n", stderr);
    for (Batches& output : outputs_) output.resize(inputs_[0].size());
    for (std::size_t batch = 0; batch < inputs_[0].size(); ++batch) {
      infer(program, batch);
      if (const IndexStatus status = program.index_status(); !status)
        return failure({inputs_[0].size() > 1 ? compose({"in batch ", batch, ", "}) : "", status.message().view()});
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      if (Status status = outputs_[i].write(paths_[inputs_.size() + i]); !status) return status;

    if (arguments_.repeat > 0) std::printf("median time: %.6f ms\n", median_milliseconds(program));
    if (arguments_.profile) {
      feed(program, 0);
      std::fputs(profile_of(program, {}).text().c_str(), stdout);
    }
    return {};
  }

 private:
  void feed(Program& program, std::size_t batch) {
    for (int i = 0; Batches & input : inputs_)
      std::memcpy(program.tensor(i++), input[batch].data(), input[batch].size());
  }

  void infer(Program& program, std::size_t batch) {
    feed(program, batch);
    program.run();
    for (int i = 0; Batches & output : outputs_)
      std::memcpy(output[batch].data(), program.tensor(graph_.output(i++)), output[batch].size());
  }

  double median_milliseconds(Program& program) {
    std::vector<double> times;
    while (std::cmp_less(times.size(), arguments_.repeat)) {
      const auto start = std::chrono::steady_clock::now();
      infer(program, 0);
      times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    return median(std::move(times));
  }

  const GraphView& graph_;
  const Arguments& arguments_;
  std::span<const std::string> paths_;  ///< Of the inputs, then the outputs.
  std::vector<Batches> inputs_;
  std::vector<Batches> outputs_;
};

/// The program has weights of its own, so those that it is made from do not outlive this.
template <bool Int8, bool Embedded>
Program load_program(const Job& job, const Arguments& arguments) {
  StoredWeights weights(job.kernels.plan->graph);
  PreparedInt8 prepared;
  if constexpr (Embedded)
    job.restore_embedded(weights);
  else if constexpr (Int8)
    prepared.status = load_file(weights.graph(), weights, arguments.files[0], FromNative{});
  else
    prepared.status = load_file(weights.graph(), weights.floats(), arguments.files[0], FromNative{});
  if constexpr (Int8)
    if (prepared.status) prepared = prepare_int8(weights);
  return {job.kernels, weights.floats(), std::move(prepared), team_of(arguments.threads)};
}

template <bool Int8, bool Embedded>
int run_job(const Job& job) {
  const auto exit_code = [](const Status& status, int of_failure) {
    if (!status) std::fprintf(stderr, "%s\n", status.message().c_str());
    return status ? 0 : of_failure;
  };
  Arguments arguments;
  if (const Status status = arguments.parse(job, Embedded); !status) return exit_code(status, 2);
  Runner runner(job, arguments);
  if (const Status status = runner.read_inputs(); !status) return exit_code(status, 1);
  Program program = load_program<Int8, Embedded>(job, arguments);
  return exit_code(runner.run(program), 1);
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
