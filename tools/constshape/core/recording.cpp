#include "core/recording.hpp"

#include <cstddef>

namespace constshape::tool {

// NOLINTNEXTLINE(misc-no-recursion): steps are traced in order, so only a constant is traced from within another.
const Operand& Pass::operand(const std::vector<Step>& steps, Value x) {
  if (const auto traced = operands_.find(x.step); traced != operands_.end()) return traced->second;
  const Step& step = steps.at(static_cast<std::size_t>(x.step));
  Operands inputs;
  for (const Value input : step.inputs) inputs.push_back(operand(steps, input));
  tracer.begin_step(x.step, step.where);
  const Operand& result = operands_.emplace(x.step, step.trace(tracer, inputs)).first->second;
  if (step.quantization) tracer.attach(*step.quantization);
  return result;
}

void Pass::finish(const std::vector<Step>& steps, const std::vector<Port>& outputs) {
  Tensors tensors;
  for (const Port& output : outputs) {
    const Operand& x = operand(steps, output.value);
    const Operand y = tracer.moved(x, in_order(x.order.size()));
    tensors.push_back(y.tensor);
    tracer.listing().outputs.push_back(y.result);
  }
  tracer.set_outputs(tensors);
}

Value Recording::add(Step step) {
  constexpr int most = 64 * max_layers;  // Many steps leave no layer, so the graph's own limit does not bound them.
  if (size() == most)
    throw Refusal("the model has far more than the limit of " + std::to_string(max_layers) + " layers");
  step.where = where;
  steps_.push_back(std::move(step));
  const Value x{size() - 1};
  if (!steps_.back().constant) operand(x);
  return x;
}

Value Recording::add(Value x, const std::function<Operand(Tracer&, const Operand&)>& trace) {
  return add({{x}, [trace](Tracer& tracer, const Operands& in) { return trace(tracer, in[0]); }});
}

void Recording::replay(Pass& pass) const {
  std::vector<bool> needed(steps_.size());
  for (const auto* ports : {&inputs, &outputs})
    for (const Port& port : *ports) needed[static_cast<std::size_t>(port.value.step)] = true;
  for (std::size_t i = steps_.size(); i-- > 0;)
    for (const Value input : steps_[i].inputs)
      if (needed[i]) needed[static_cast<std::size_t>(input.step)] = true;
  for (std::size_t i = 0; i < steps_.size(); ++i)
    if (needed[i] && !steps_[i].constant) pass.operand(steps_, {static_cast<int>(i)});
  pass.finish(steps_, outputs);
}

}  // namespace constshape::tool
