#pragma once

// Layers that compute in int8. Their tensors hold the elements themselves, not what they stand for.

#include <constshape/backends/reference/call.hpp>
#include <constshape/backends/reference/movement.hpp>
#include <constshape/backends/reference/reductions.hpp>
#include <constshape/backends/reference/windows.hpp>
#include <constshape/graph/int8_form.hpp>
#include <constshape/primitives/int8_records.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace constshape::reference::detail {

inline std::int8_t as_int8(double element) { return static_cast<std::int8_t>(element); }

inline void int8_constant(const Call& call, Array& out) {
  out.values.assign(call.int8_values, call.int8_values + out.values.size());
}

inline void int8_convolution(const Call& call, Array& out) {
  const ConvRecord record{call.record};
  const int axis = first_of(call.node.axes);
  const std::int64_t filters = out.shape[axis];
  const std::int64_t depth = call.node.weights / filters;
  const std::int64_t group_filters = filters / call.node.groups;
  const std::int64_t group_channels = call.in().shape[axis] / call.node.groups;
  std::vector<std::int32_t> row(static_cast<std::size_t>(filters));
  std::int32_t* sums = row.data();

  for_each_index(keep_only(out.shape, ~call.node.axes), [&](Index at) {
    for (int f = 0; f < filters; ++f) sums[f] = record.bias(f);
    for_each_tap(call, at, [&](std::int64_t tap, Index from) {
      for (from[axis] = 0; from[axis] < call.in().shape[axis]; ++from[axis]) {
        const std::int32_t value = as_int8(call.in()[from]) - record.input_zero_point();
        const std::int64_t term = tap * group_channels + from[axis] % group_channels;
        const std::int64_t first = from[axis] / group_channels * group_filters;
        for (std::int64_t f = first; f < first + group_filters; ++f)
          sums[f] += value * call.int8_values[call.node.depthwise ? term * filters + f : f * depth + term];
      }
    });
    for (at[axis] = 0; at[axis] < filters; ++at[axis])
      out[at] = record.result(static_cast<int>(at[axis]), sums[at[axis]]);
  });
}

/// Padding stands for 0, so it adds nothing once the zero point is taken from each element. A tie is exact in double.
inline void int8_average(const Call& call, Array& out) {
  const double zero_point = PadRecord{call.record}.element();
  std::vector<Array> tensors(call.tensors.size());
  Array& centred = tensors[static_cast<std::size_t>(call.graph.input_of(call.node))] = call.in();
  for (double& value : centred.values) value -= zero_point;
  (call.node.op == Op::pool ? pool : adaptive_pool)({call.graph, call.node, tensors, {}}, out);
  for (double& value : out.values) value = std::isnan(value) ? zero_point : std::round(value + zero_point);
}

inline void int8_pad(const Call& call, Array& out) { pad_with(call, PadRecord{call.record}.element(), out); }

inline void int8_arithmetic(const Call& call, Array& out) {
  const ArithmeticRecord record{call.record};
  out.fill([&](const Index& at) {
    const std::int8_t a = as_int8(call.in(0)[at]);
    const std::int8_t b = as_int8(call.in(1)[at]);
    if (call.node.arithmetic == Arithmetic::add) return record.result<Arithmetic::add>(a, b);
    if (call.node.arithmetic == Arithmetic::sub) return record.result<Arithmetic::sub>(a, b);
    return record.result<Arithmetic::mul>(a, b);
  });
}

inline void int8_clip(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return ClipRecord{call.record}.result(as_int8(call.in()[at])); });
}

inline void int8_table(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return looked_up(call.int8_values, as_int8(call.in()[at])); });
}

inline void int8_mean(const Call& call, Array& out) {
  double* next = out.values.data();
  for_each_row(call, [&](const Index& /*start*/, const std::vector<double>& row) {
    *next++ = MeanRecord{call.record}.result(static_cast<std::int32_t>(reduced(Reduction::sum, row)),
                                             static_cast<int>(row.size()));
  });
}

inline void int8_softmax(const Call& call, Array& out) {
  const SoftmaxRecord record{call.record};
  for_each_row(call, [&](const Index& start, const std::vector<double>& row) {
    const double largest = reduced(Reduction::max, row);
    std::int64_t total = 0;
    for (const double x : row) total += record.term(static_cast<int>(largest - x));
    for_each_along(out.shape, call.node.axes, start, [&](const Index& at) {
      out[at] = record.result(static_cast<int>(largest - call.in()[at]), SoftmaxRecord::reciprocal(total));
    });
  });
}

inline void quantize_floats(const Call& call, Array& out) {
  const Quantization quantization = QuantizationRecord{call.record}.value();
  out.fill([&](const Index& at) { return quantization.quantize(static_cast<float>(call.in()[at])); });
}

inline void dequantize_elements(const Call& call, Array& out) {
  const Quantization quantization = QuantizationRecord{call.record}.value();
  out.fill([&](const Index& at) { return quantization.dequantize(as_int8(call.in()[at])); });
}

/// Null where the float kernel serves, because it only picks elements.
inline Kernel int8_kernel_for(Int8Form form) {
  switch (form) {
    case Int8Form::constant: return int8_constant;
    case Int8Form::pad: return int8_pad;
    case Int8Form::clip: return int8_clip;
    case Int8Form::average: return int8_average;
    case Int8Form::convolution: return int8_convolution;
    case Int8Form::add:
    case Int8Form::mul: return int8_arithmetic;
    case Int8Form::mean: return int8_mean;
    case Int8Form::table: return int8_table;
    case Int8Form::softmax: return int8_softmax;
    case Int8Form::quantize: return quantize_floats;
    case Int8Form::dequantize: return dequantize_elements;
    default: return nullptr;
  }
}

}  // namespace constshape::reference::detail
