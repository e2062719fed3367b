#pragma once

// Threads cut a kernel's tasks anywhere and run them in any order. This tries the finest cut, backwards, on one thread.

#include <constshape/cpu.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>

namespace test {

/// Runs an engine on its `input()`, and checks that a copy which does one task at a time gives the same bits.
template <class Engine>
void run_also_task_by_task(Engine& engine) {
  using constshape::cpu::detail::Inside;
  auto& whole = Inside::program(engine);
  auto piecemeal = whole;
  whole.run();
  for (int pass = 0; pass < whole.pass_count(); ++pass)
    for (int task = whole.pass(pass).tasks(); task > 0; --task) piecemeal.run(pass, {task - 1, task});
  const auto& graph = whole.plan().graph;
  for (int i = 0; i < graph.totals.outputs.count; ++i) {
    const int id = graph.output(i);
    CHECK(std::equal(whole.tensor(id), whole.tensor(id) + bytes_of(graph[id]), piecemeal.tensor(id)));
  }
}

/// A cpu::Engine that makes that check on every run.
template <class Net, class... Extras>
class TaskByTask {
 public:
  explicit TaskByTask(const constshape::Weights<Net>& weights) : engine_(weights) {}

  void run(auto&... tensors) {
    int port = 0;
    const auto copy_in = [&](const auto& tensor) {
      if (port < Net::input_count)
        std::memcpy(constshape::cpu::detail::Inside::program(engine_).tensor(port++), tensor.data(),
                    tensor.size() * sizeof *tensor.data());
    };
    (copy_in(tensors), ...);
    run_also_task_by_task(engine_);
    engine_.run(tensors...);
  }

 private:
  constshape::cpu::Engine<Net, Extras...> engine_;
};

template <class Net, class... Extras>
using EagerlyChained = TaskByTask<Net, constshape::cpu::detail::EagerChains, Extras...>;

}  // namespace test
