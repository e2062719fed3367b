// Loop and Scan. Each carries the number of its trip first, so that it needs no state but the values that it carries.

#include <algorithm>

#include "ir/indexing.hpp"
#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

const Body& body_in(Call& call, std::size_t inputs, std::size_t outputs) {
  call.required<std::shared_ptr<Subgraph>>("body");
  const Body& body = call.operation.branches.front();
  if (body.inputs.size() != inputs || body.outputs.size() != outputs)
    throw Refusal("its body does not take and give the values that it carries");
  return body;
}

Tensors loop_op(Call& call) {
  const std::size_t count = std::max<std::size_t>(call.input_count(), 2);
  const Body& body = body_in(call, count, std::max(count - 1, call.node.outputs.size() + 1));
  const Tensor most = call.has(0) ? call.known(0, "number of trips") : Tensor();
  // As in ONNX Runtime, the body can end a loop that was given no condition.
  Tensors initial{call.scalar(Type::int64, 0), call.has(1) ? call.input(1) : call.scalar(Type::boolean, true)};
  while (initial.size() < count) initial.push_back(call.take(initial.size()));

  const auto goes_on = [&](const Tensors& carried) {
    if (!most) return carried[1];
    const Tensor has_trips_left = binary(F::less, carried[0], most);
    return has_trips_left->number() == 0 ? has_trips_left : binary(F::logical_and, has_trips_left, carried[1]);
  };
  const auto trip = [&](const Tensors& carried) {
    return chained({carried[0] + 1}, call.control.enter(body, carried));
  };
  const Tensors results =
      call.control.repeat({initial, goes_on, trip, [&](std::size_t i) { return i >= 2 && call.wants(i - 2); }});
  return {results.begin() + 2, results.end()};
}

/// The axis and the direction of each tensor that a Scan takes apart or puts together.
struct Courses {
  Extents axes;
  Extents backwards;

  Courses(Call& call, const std::string& prefix, std::size_t count)
      : axes(call.attribute<Extents>(prefix + "_axes").value_or(Extents(count))),
        backwards(call.attribute<Extents>(prefix + "_directions").value_or(Extents(count))) {
    if (axes.size() != count || backwards.size() != count)
      throw Refusal(prefix + "_axes and " + prefix + "_directions need an entry for each tensor");
  }

  Tensor directed(Tensor x, std::size_t i) const { return backwards[i] != 0 ? reversed(x, x->position(axes[i])) : x; }
};

Tensors scan_op(Call& call) {
  if (call.node.opset < 9) throw Refusal("it is read from opset 9 on");
  const auto scanned = static_cast<std::size_t>(call.required<std::int64_t>("num_scan_inputs"));
  if (scanned == 0 || scanned > call.input_count() || call.input_count() - scanned > call.node.outputs.size())
    throw Refusal("num_scan_inputs does not fit its inputs and its outputs");
  const std::size_t states = call.input_count() - scanned;
  const Body& body = body_in(call, call.input_count(), call.node.outputs.size());
  const Courses in(call, "scan_input", scanned);
  const Courses out(call, "scan_output", call.node.outputs.size() - states);

  Tensors initial{call.scalar(Type::int64, 0)};
  Tensors sequences;
  for (std::size_t i = 0; i < states; ++i) initial.push_back(call.input(i));
  for (std::size_t i = 0; i < scanned; ++i) sequences.push_back(in.directed(call.input(states + i), i));
  const Tensor length = call.scalar(Type::int64, sequences[0]->extent(in.axes[0]));
  for (std::size_t i = 0; i < scanned; ++i)
    if (sequences[i]->extent(in.axes[i]) != sequences[0]->extent(in.axes[0]))
      fault(sequences[i], "the tensors that it scans differ in length");

  const auto trip = [&](const Tensors& carried) {
    const Tensor step = carried[0];
    Tensors arguments(carried.begin() + 1, carried.end());
    for (std::size_t i = 0; const Tensor x : sequences) {
      const int axis = x->position(in.axes[i++]);
      arguments.push_back(step->is_constant() ? gather(x, axis, {step->array().at(0).integer}, {})
                                              : take(x, step, axis, false, {}));
    }
    return chained({step + 1}, call.control.enter(body, arguments));
  };
  const auto goes_on = [&](const Tensors& carried) { return binary(F::less, carried[0], length); };
  Tensors results =
      call.control.repeat({initial, goes_on, trip, [&](std::size_t i) { return i >= 1 && call.wants(i - 1); }});
  results.erase(results.begin());
  for (std::size_t i = 0; states + i < results.size(); ++i) {
    Tensor& rows = results[states + i];
    Positions order = in_order(rows->extents.size());
    std::rotate(order.begin(), order.begin() + 1, order.begin() + 1 + rows->position(out.axes[i]));
    rows = out.directed(transpose(rows, order), i);
  }
  return results;
}

/// tf2onnx writes it for Keras's `go_backwards`, with every length the whole.
Tensor reverse_sequence_op(Call& call) {
  const std::int64_t batch_axis = call.integer("batch_axis", 1);
  const std::int64_t time_axis = call.integer("time_axis", 0);
  const Extents lengths = call.integers(1, "sequence_lens");
  const Tensor x = call.input(0);
  const int batch = x->position(batch_axis);
  const int time = x->position(time_axis);
  const std::int64_t steps = x->extent(time);
  if (batch == time || std::ssize(lengths) != x->extent(batch) ||
      std::ranges::any_of(lengths, [&](std::int64_t length) { return length < 0 || length > steps; }))
    fault(x, "it needs a length from 0 to " + std::to_string(steps) + " for each sequence of the batch");
  if (all_equal(lengths, steps)) return reversed(x, time, call.name);
  Tensors sequences;
  for (const std::int64_t length : lengths) {
    const Tensor one = slice(x, batch, {std::ssize(sequences)});
    sequences.push_back(
        concat({slice(one, time, {length - 1, length, -1}), slice(one, time, {length, steps - length})}, time));
  }
  return concat(sequences, batch, call.name);
}

}  // namespace

Operators loops() { return {{"Loop", loop_op}, {"ReverseSequence", reverse_sequence_op}, {"Scan", scan_op}}; }

}  // namespace constshape::tool::onnx
