#pragma once

#include <constshape/ops/common/reference.hpp>
#include <constshape/ops/normalisation/layer.hpp>
#include <constshape/ops/reduce/reference.hpp>

namespace constshape::reference::detail {

/// A scale has no statistics, and so a mean of 0 and a variance of 1.
inline void batch_norm(const Call& call, Array& out) {
  const double epsilon = BatchNormOp::epsilon(call);
  out.fill([&](const Index& at) {
    const double normal = (call.in()[at] - call.parameter(Role::mean, at, 0)) /
                          std::sqrt(call.parameter(Role::variance, at, 1) + epsilon);
    return normal * call.parameter(Role::weight, at, 1) + call.parameter(Role::bias, at, 0);
  });
}

inline void layer_norm(const Call& call, Array& out) {
  for_each_row(call, [&](const Index& start, const std::vector<double>& row) {
    const double mean = is<RmsNormOp>(call.node) ? 0 : reduced(Reduction::mean, row);
    double variance = 0;
    for (const double x : row) variance += (x - mean) * (x - mean) / static_cast<double>(row.size());
    for_each_along(out.shape, call.node.axes, start, [&](const Index& at) {
      const double normal = (call.in()[at] - mean) / std::sqrt(variance + double{LayerNormOp::epsilon(call)});
      out[at] = normal * call.parameter(Role::weight, at, 1) + call.parameter(Role::bias, at, 0);
    });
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

inline void float_softmax(const Call& call, Array& out) {
  for_each_row(call, [&](const Index& start, const std::vector<double>& row) {
    const double largest = reduced(Reduction::max, row);
    double sum = 0;
    for (const double x : row) sum += std::exp(x - largest);
    for_each_along(out.shape, call.node.axes, start,
                   [&](const Index& at) { out[at] = std::exp(call.in()[at] - largest) / sum; });
  });
}

inline void softmax(const Call& call, Array& out) { (call.in_int8 ? int8_softmax : float_softmax)(call, out); }

inline void lrn(const Call& call, Array& out) {
  const auto o = call.options<LrnOp::Options>();
  ShapeValue window = out.shape;
  for (int i = 0; i < window.rank(); ++i) window[i] = has(call.node.axes, i) ? o.size : 1;
  out.fill([&](const Index& at) {
    double squares = 0;
    for_each_index(window, [&](Index from) {
      for (int i = 0; i < window.rank(); ++i) from[i] += at[i] - (has(call.node.axes, i) ? o.before : 0);
      if (call.in().contains(from)) squares += call.in()[from] * call.in()[from];
    });
    return call.in()[at] / std::pow(double{o.bias} + double{o.alpha} * squares, double{o.beta});
  });
}

inline std::vector<OtherOptions> other_epsilons(const LayerView& /*layer*/) {
  return {{1e-3F, ".epsilon = 1e-3"}, {1e-5F, ".epsilon = 1e-5"}};
}

/// Those of Llama 2 and of Keras and T5, and PyTorch's default.
inline std::vector<OtherOptions> other_rms_epsilons(const LayerView& /*layer*/) {
  return {{1e-5F, ".epsilon = 1e-5"}, {1e-6F, ".epsilon = 1e-6"}, {0x1p-23F, ".epsilon = 1.1920929e-7"}};
}

inline const Reference batch_norm_reference{BatchNormOp::id, batch_norm, other_epsilons};
inline const Reference scale_reference{ScaleOp::id, batch_norm};
inline const Reference layer_norm_reference{LayerNormOp::id, layer_norm, other_epsilons};
inline const Reference rms_norm_reference{RmsNormOp::id, layer_norm, other_rms_epsilons};
inline const Reference softmax_reference{SoftmaxOp::id, softmax};
inline const Reference lrn_reference{LrnOp::id, lrn};

}  // namespace constshape::reference::detail
