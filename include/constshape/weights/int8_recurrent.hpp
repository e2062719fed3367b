#pragma once

// Checks an int8 recurrent layer, and writes its `RecurrentRecord`.

#include <constshape/ops/recurrent/operator.hpp>
#include <constshape/primitives/int8_cell.hpp>
#include <constshape/weights/int8_record_writer.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace constshape::detail {

/// 2^16 * sigmoid(index / 24), for straight lines to be drawn between. A chord lies below the curve by an eighth of
/// its second difference, so each knot is raised by half of that.
inline std::int32_t sigmoid_knot(int index) {
  if (index >= RecurrentRecord::segments - 1) return UINT16_MAX;
  const auto curve = [&](int offset) { return 65536 / (1 + std::exp(-(index + offset) / 24.0)); };
  return static_cast<std::int32_t>(std::lround(curve(0) - (curve(-1) - 2 * curve(0) + curve(1)) / 16));
}

class RecurrentWriter : RecordWriter {
  using Record = RecurrentRecord;

 public:
  using RecordWriter::RecordWriter;

  Status write_record() {
    write({in().zero_point, out().zero_point});
    const bool mixes = cell_ == Cell::gru || cell_ == Cell::gru_reset_before;
    const double step = std::ldexp(double{out().scale}, mixes ? -Record::spare_bits : 0);
    Status status = write_multiplier(multiplier_for(1 / (product_of_units * step)), product_of_units, "its result");
    if (status) status = write_cell();
    if (status) status = write_gates(in(), Role::weight, Role::weight_scale, Role::bias);
    if (status)
      status = write_gates(out(), RecurrentOp::recurrent, RecurrentOp::recurrent_scale, RecurrentOp::hidden_bias);
    for (int i = 0; i < Record::segments; ++i)
      write({sigmoid_knot(i) + ((sigmoid_knot(i + 1) - sigmoid_knot(i)) << 16)});
    for (const Role role : {RecurrentOp::hidden_bias, Role::bias})
      for (const std::int32_t bias : weights_.tensor<std::int32_t>(id_, role)) write({bias});
    return status;
  }

 private:
  static constexpr std::int32_t product_of_units = 1 << (2 * Record::unit_bits);

  Status write_cell() {
    const float scale = cell_ == Cell::lstm ? weights_.tensor<float>(id_, RecurrentOp::cell_scale)[0] : 1;
    const int exponent = std::ilogb(scale);
    if (scale != std::ldexp(1.0F, exponent) || exponent < -29 || exponent > 0)
      return refuse_layer(graph_, id_,
                          compose({"its cell_scale is ", real_text(double{scale}),
                                   ", and must be a power of two from 2^-29 to 1. 2^-11 holds cell states up to 16"}));
    const Multiplier to_cell = multiplier_for(1 / (product_of_units * double{scale}));
    const bool clips = form_.number > 0;
    const auto bound = static_cast<std::int32_t>(std::fmin(double{form_.number} / double{scale}, INT16_MAX));
    write({to_cell.fraction, to_cell.shift, exponent, clips ? -bound : INT16_MIN, clips ? bound : INT16_MAX});
    return {};
  }

  /// The multipliers of one side, whose elements have this quantization.
  Status write_gates(Quantization operand, Role matrix, Role scale, Role bias) {
    const std::span<const std::int8_t> weights = weights_.tensor<std::int8_t>(id_, matrix);
    const std::span<const std::int32_t> biases = weights_.tensor<std::int32_t>(id_, bias);
    const std::span<const float> scales = weights_.tensor<float>(id_, scale);
    const std::size_t depth = weights.size() / scales.size() / units_;
    for (std::size_t gate = 0; gate < scales.size(); ++gate) {
      std::int64_t size = 0;
      for (std::size_t row = gate * units_; row < (gate + 1) * units_; ++row) {
        SumRange range(biases.empty() ? 0 : biases[row], operand.zero_point);
        for (const std::int8_t weight : weights.subspan(row * depth, depth)) range.add(weight);
        size = larger(size, range.size());
      }
      const Multiplier multiplier = multiplier_for(std::ldexp(double{operand.scale * scales[gate]}, Record::gate_bits));
      if (!can_scale(multiplier, size))
        return overflow(compose({"a sum of gate ", gate, " in its ", to_text(matrix).view()}), size,
                        size > largest_sum
                            ? ". Check the bias, or sum fewer inputs"
                            : " when it is rescaled. Check the scales of the matrix and of what it meets");
      write({multiplier.fraction, multiplier.shift});
    }
    for (std::size_t gate = scales.size(); gate < 4; ++gate) write({0, 0});
    return {};
  }

  RecurrentOp::Options options_ = LayerView{graph_, node_}.options<RecurrentOp::Options>();
  Cell cell_ = options_.cell;
  std::size_t units_ = static_cast<std::size_t>(options_.units);
};

}  // namespace constshape::detail
