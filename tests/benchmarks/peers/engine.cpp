// One network's engine, as a shared library for on_constshape.py.

#include <constshape/cpu.hpp>
#include <constshape/io.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <memory>
#include <utility>

#include "network.hpp"

using Net = BENCHMARK_NET;
using Engine = constshape::cpu::Engine<Net>;

namespace {

template <int... Index>
std::array<void*, sizeof...(Index)> inputs_of(Engine& engine, std::integer_sequence<int, Index...> /*indices*/) {
  return {engine.input<Index>().data()...};
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

std::int64_t engine_arena_bytes() { return Engine::arena_bytes; }

/// Null after an error.
void* engine_open(const char* weights_path) {
  constshape::Weights<Net> weights;
  if (const constshape::LoadStatus status = constshape::load_weights(weights, weights_path); !status) {
    std::cerr << status.message() << '\n';
    return nullptr;
  }
  return std::make_unique<Engine>(weights).release();
}

void engine_close(void* engine) { const std::unique_ptr<Engine> owner(static_cast<Engine*>(engine)); }

void* engine_input(void* engine, int index) {
  constexpr std::make_integer_sequence<int, Net::input_count> all;
  return inputs_of(*static_cast<Engine*>(engine), all).at(static_cast<std::size_t>(index));
}

const void* engine_output(void* engine) { return static_cast<Engine*>(engine)->output().data(); }

/// An index out of range would show in the output, which is checked.
void engine_run(void* engine) { static_cast<void>(static_cast<Engine*>(engine)->run()); }

/// Takes as long as a call from Python does.
void engine_idle(void* /*engine*/) {}
}
#pragma GCC visibility pop
