#pragma once

// Runs an imported model of one input on each engine, step after step, and writes what they give.

#include <constshape/cpu.hpp>
#include <constshape/micro.hpp>
#include <constshape/reference.hpp>

#include <fstream>
#include <string>
#include <tuple>
#include <utility>

namespace test {

/// Reads `name`.in, and writes output i to `name`.`engine_name`.i.
template <class Net, int... I>
void write_steps(auto&& engine, const std::string& name, const char* engine_name, std::integer_sequence<int, I...>) {
  const auto buffer = []<class T>() { return constshape::Buffer<constshape::ElementOf<T>, constshape::ShapeOf<T>>(); };
  const auto bytes = [](auto& tensor) { return reinterpret_cast<char*>(tensor.data()); };
  const auto size = [](auto& tensor) { return static_cast<std::streamsize>(tensor.size() * sizeof *tensor.data()); };
  auto input = buffer.template operator()<typename Net::Input>();
  std::tuple outputs { buffer.template operator()<typename Net::template OutputAt<I>>()... };
  std::ofstream files[] = {std::ofstream(name + "." + engine_name + "." + std::to_string(I), std::ios::binary)...};
  for (std::ifstream steps(name + ".in", std::ios::binary); steps.read(bytes(input), size(input));) {
    engine.run(input, std::get<I>(outputs)...);
    (files[I].write(bytes(std::get<I>(outputs)), size(std::get<I>(outputs))), ...);
  }
}

template <class Net>
void write_outputs(const char* name, const auto& embedded) {
  constexpr std::make_integer_sequence<int, Net::output_count> outputs;
  const constshape::Weights<Net> weights(embedded);
  static constshape::micro::Arena<Net> arena;
  write_steps<Net>(constshape::reference::Engine<Net>(weights), name, "reference", outputs);
  write_steps<Net>(constshape::cpu::Engine<Net>(weights), name, "cpu", outputs);
  write_steps<Net>(constshape::micro::Engine<Net>(embedded, arena), name, "micro", outputs);
}

}  // namespace test
