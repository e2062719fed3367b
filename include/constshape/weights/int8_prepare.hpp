#pragma once

// Checks the weights of int8 layers, and turns them into the integers that kernels read. Which ratios are formed in
// float and which in double follows TensorFlow Lite 2.19, since that decides how some results round.

#include <constshape/plan/int8_data.hpp>
#include <constshape/plan/runnable.hpp>
#include <constshape/primitives/int8_records.hpp>
#include <constshape/quant/multiplier.hpp>
#include <constshape/weights/int8_check.hpp>
#include <constshape/weights/int8_pools.hpp>
#include <constshape/weights/int8_record_writer.hpp>
#include <constshape/weights/int8_recurrent.hpp>
#include <constshape/weights/int8_tables.hpp>
#include <constshape/weights/stored.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace constshape::detail {

/// Appends one layer's data to the pools.
class Int8Preparer : RecordWriter {
 public:
  using RecordWriter::RecordWriter;

  Status prepare() {
    for (const RoleFacts& facts : roles_of(node_)) {
      const std::span<const std::int8_t> values = weights_.tensor<std::int8_t>(id_, facts.role);
      if (!node_.shares) pools_.values.insert(pools_.values.end(), values.begin(), values.end());
    }
    switch (form_.kind) {
      case Int8Kind::convolution: return convolution();
      case Int8Kind::recurrent: return RecurrentWriter(weights_, id_, pools_).write_record();
      case Int8Kind::average: return average();
      case Int8Kind::add: return add();
      case Int8Kind::mul: return mul();
      case Int8Kind::sum: return sum();
      case Int8Kind::constant:
        for (const std::int32_t value : weights_.tensor<std::int32_t>(id_, Role::weight)) write({value});
        break;
      case Int8Kind::pad: write({out().quantize(form_.number)}); break;
      case Int8Kind::clip: clip(); break;
      case Int8Kind::quantize: write_scale(id_); break;
      case Int8Kind::dequantize: write_scale(graph_.input_of(node_)); break;
      case Int8Kind::scales:
        write_scale(id_);
        for (int i = 0; i < node_.inputs.count; ++i) write_scale(graph_.input_of(node_, i));
        break;
      case Int8Kind::table:
        for (int x = INT8_MIN; x <= INT8_MAX; ++x)
          pools_.values.push_back(table_entry(form_, in(), out(), static_cast<std::int8_t>(x)));
        break;
      case Int8Kind::softmax:
        for (int distance = 0; distance < SoftmaxRecord::size; ++distance) write({softmax_entry(in().scale, distance)});
        break;
      default: break;
    }
    return {};
  }

 private:
  void write_scale(int id) {
    const Quantization q = graph_[id].element == Element::int8 ? weights_.quantization(id) : Quantization{};
    write({std::bit_cast<std::int32_t>(q.scale), q.zero_point});
  }

  /// The most that an element of an input can differ from its zero point.
  std::int64_t reach(int index = 0) const {
    return larger(INT8_MAX - in(index).zero_point, in(index).zero_point - INT8_MIN);
  }

  Status convolution() {
    const std::span<const std::int8_t> kernel = weights_.tensor<std::int8_t>(id_, Role::weight);
    const std::span<const std::int32_t> biases = weights_.tensor<std::int32_t>(id_, Role::bias);
    const std::span<const float> scales = weights_.tensor<float>(id_, Role::weight_scale);
    const std::size_t depth = kernel.size() / scales.size();
    const Quantization input = in();
    bool one_scale = form_.one_scale;
    for (const float scale : scales) one_scale = one_scale && scale == scales[0];

    write({input.zero_point, out().zero_point});
    for (std::size_t f = 0; f < scales.size(); ++f) {
      const std::int32_t bias = biases.empty() ? 0 : biases[f];
      SumRange range(bias, input.zero_point);
      for (std::size_t i = 0; i < depth; ++i)
        range.add(kernel[form_.depthwise ? i * scales.size() + f : f * depth + i]);
      const double step = one_scale ? double{input.scale * scales[f]} : double{input.scale} * double{scales[f]};
      write({bias});
      if (Status status = write_multiplier(multiplier_for(step / double{out().scale}), range.size(),
                                           "the sum of filter " + std::to_string(f));
          !status)
        return status;
    }
    return {};
  }

  Status average() {
    write({in().zero_point});
    const std::int64_t size = checked_mul(form_.terms, 129);  // With what is added to round.
    return size <= largest_sum ? Status() : overflow("the sum of a window", size, ". Use a smaller window");
  }

  Status add() {
    const double shared_scale = 2 * double{greater_of(in(0).scale, in(1).scale)};
    constexpr int headroom = ArithmeticRecord::headroom;
    const Multiplier a = multiplier_for(double{in(0).scale} / shared_scale);
    const Multiplier b = multiplier_for(double{in(1).scale} / shared_scale);
    const auto size = [&](Multiplier multiplier, int index) {
      return multiplier.times(static_cast<std::int32_t>(reach(index) << headroom)) + 1;
    };
    write({in(0).zero_point, in(1).zero_point, out().zero_point});
    Status status = write_multiplier(multiplier_for(shared_scale / std::ldexp(double{out().scale}, headroom)),
                                     size(a, 0) + size(b, 1), "the sum");
    write({a.fraction, a.shift, b.fraction, b.shift});
    return status;
  }

  Status mul() {
    write({in(0).zero_point, in(1).zero_point, out().zero_point});
    return write_multiplier(multiplier_for(double{in(0).scale * in(1).scale / out().scale}), reach(0) * reach(1),
                            "the product");
  }

  Status sum() {
    const std::int64_t count = form_.terms;
    Multiplier multiplier = multiplier_for(double{in().scale} / double{out().scale});
    if (form_.divides) {  // The power of two in the count goes to the shift.
      const auto bits = static_cast<std::int32_t>(
          smaller(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))) - 1, 31 + multiplier.shift));
      multiplier = {static_cast<std::int32_t>((std::int64_t{multiplier.fraction} << bits) / count),
                    multiplier.shift - bits};
    }
    write({in().zero_point, out().zero_point});
    return write_multiplier(multiplier, count * reach(), "the sum");
  }

  void clip() {
    if (form_.activation.kind == ActivationKind::relu)
      write({in().zero_point, INT8_MAX});
    else
      write({in().quantize(form_.activation.alpha), in().quantize(form_.activation.beta)});
  }
};

inline PreparedInt8 prepare_int8(const StoredWeights& weights) {
  const GraphView& graph = weights.graph();
  PreparedInt8 prepared{weights.check_filled()};
  for (int id = 0; prepared.status && id < graph.size(); ++id) {
    prepared.status = check_scales(weights, id);
    if (prepared.status) prepared.status = Int8Preparer(weights, id, prepared).prepare();
  }
  if (prepared.status)
    prepared.places = int8_places(graph);
  else
    prepared = {prepared.status};
  for (int port = 0; port < graph.ports(); ++port) {
    const int id = as_quantized(graph, graph.port_node(port));
    prepared.ports.push_back(id >= 0 ? weights.quantization(id) : Quantization{});
  }
  return prepared;
}

}  // namespace constshape::detail
