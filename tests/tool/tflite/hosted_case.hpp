#pragma once

// Runs a case of micro/harness.hpp, with one input and one output, on an engine that takes `Weights`.

#include <constshape/weights/weights.hpp>

#include <vector>

#include "micro/harness.hpp"

namespace test {

template <class Engine, class Net>
bool run_hosted_case(const char* name, const cs::EmbeddedWeights auto& embedded) {
  using Input = typename Net::template InputAt<0>;
  using Output = typename Net::Output;
  std::vector<cs::ElementOf<Input>> input(cs::ShapeOf<Input>::size);
  std::vector<cs::ElementOf<Output>> output(cs::ShapeOf<Output>::size);
  const CaseFile in(name, ".in", CaseFile::Mode::read);
  const CaseFile expected(name, ".expected", CaseFile::Mode::read);

  Engine engine{cs::Weights<Net>(embedded)};
  bool right = engine.status().ok();
  int samples = 0;
  for (; right && in.read(input.data(), input.size() * sizeof input[0]); ++samples) {
    output.assign(output.size(), 0);
    static_cast<void>(engine.run(cs::View<const cs::ElementOf<Input>, cs::ShapeOf<Input>>(input.data()),
                                 cs::View<cs::ElementOf<Output>, cs::ShapeOf<Output>>(output.data())));
    right = check_output(output.data(), output.size(), expected, 0);
  }
  board::print_line(name, right ? " passed" : " FAILED", " samples ", samples);
  return right;
}

}  // namespace test
