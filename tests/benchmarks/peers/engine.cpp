// One network's engine, as a shared library for on_constshape.py.

#include <constshape/cpu.hpp>
#include <constshape/io.hpp>

#include <iostream>
#include <memory>

#include "network.hpp"

using Net = BENCHMARK_NET;
using Engine = constshape::cpu::Engine<Net>;

#pragma GCC visibility push(default)
extern "C" {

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

void* engine_input(void* engine) { return static_cast<Engine*>(engine)->input().data(); }

const void* engine_output(void* engine) { return static_cast<Engine*>(engine)->output().data(); }

void engine_run(void* engine) { static_cast<Engine*>(engine)->run(); }

/// Takes as long as a call from Python does.
void engine_idle(void* /*engine*/) {}
}
#pragma GCC visibility pop
