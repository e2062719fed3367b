#pragma once

// What the records of all int8 layers are written with.

#include <constshape/quant/multiplier.hpp>
#include <constshape/weights/int8_check.hpp>
#include <constshape/weights/int8_pools.hpp>
#include <constshape/weights/stored.hpp>

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace constshape::detail {

/// How far from 0 a sum can get, whatever int8 elements its weights meet.
class SumRange {
 public:
  SumRange(std::int32_t bias, std::int32_t zero_point) : highest_(bias), lowest_(bias), zero_point_(zero_point) {}

  void add(std::int8_t weight) {
    highest_ += std::int64_t{weight} * ((weight > 0 ? INT8_MAX : INT8_MIN) - zero_point_);
    lowest_ += std::int64_t{weight} * ((weight > 0 ? INT8_MIN : INT8_MAX) - zero_point_);
  }

  std::int64_t size() const { return larger(highest_, -lowest_); }

 private:
  std::int64_t highest_;
  std::int64_t lowest_;
  std::int32_t zero_point_;
};

class RecordWriter {
 public:
  RecordWriter(const StoredWeights& weights, int id, PreparedInt8& pools)
      : weights_(weights),
        graph_(weights.graph()),
        id_(id),
        node_(graph_[id]),
        form_(int8_form(graph_, node_)),
        pools_(pools) {}

 protected:
  Quantization in(int index = 0) const { return weights_.quantization(graph_.input_of(node_, index)); }
  Quantization out() const { return weights_.quantization(id_); }
  void write(std::initializer_list<std::int32_t> words) { pools_.words.insert(pools_.words.end(), words); }

  Status overflow(const std::string& what, std::int64_t size, const std::string& hint) const {
    return refuse_layer(graph_, id_,
                        compose({what, " could reach ", size, " and overflow its 32-bit accumulator", hint}));
  }

  /// Writes a multiplier for sums of up to this size.
  Status write_multiplier(Multiplier multiplier, std::int64_t size, const std::string& what) {
    write({multiplier.fraction, multiplier.shift});
    if (can_scale(multiplier, size)) return {};
    if (size > largest_sum) return overflow(what, size, ". Check the bias, or sum fewer inputs");
    return overflow(
        what, size,
        compose({" when it is multiplied by ", real_text(std::ldexp(multiplier.fraction, multiplier.shift - 31)),
                 ". The output's scale, ", real_text(double{out().scale}), ", is too small"}));
  }

  const StoredWeights& weights_;
  const GraphView& graph_;
  int id_;
  const Node& node_;
  Int8Form form_;
  PreparedInt8& pools_;
};

}  // namespace constshape::detail
