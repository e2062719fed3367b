#include <algorithm>
#include <numeric>

#include "tflite/int8.hpp"
#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

Operand dense_layer(const Node& node, Value x, const Kernel& kernel, std::int64_t units) {
  const auto build = [=](const Stored& more) {
    const Stored bias = summed(kernel.bias, more);
    return with_own_scale(node, node.builder().dense(node.names().weights, x, {units, static_cast<bool>(bias.read)},
                                                     {kernel.order, kernel.weight, bias}));
  };
  Operand result = build({});
  result.with_bias = build;
  return result;
}

/// Whether it is a list of features at each of several positions in a sample.
bool has_positions(const Extents& extents, std::int64_t features) {
  return extents.size() > 2 && extents.back() == features && count_of(extents) > extents[0] * features;
}

/// TFLite cuts any input into rows as long as the kernel's.
Value as_rows(const Node& node, std::int64_t features) {
  const Operand& x = node.operand(0);
  const Extents extents = node.extents(x);
  if (x.unshaped && has_positions(node.extents(*x.unshaped), features)) return *x.unshaped;
  if (has_positions(extents, features) || (extents.size() == 2 && extents[1] == features)) return node.reals(0);
  // If the rows were samples they stay so, and the wrong size is a fault of the dense layer.
  const Extents& recorded = node.tensor(0).extents;
  const bool by_sample = extents.size() > 1 && !recorded.empty() && count_of(recorded) == recorded[0] * features;
  const bool uneven = count_of(extents) % features != 0;
  const std::int64_t rows = by_sample || uneven ? (extents.size() > 1 ? extents[0] : 1) : count_of(extents) / features;
  return node.value(reshaped(node, x, {rows, count_of(extents) / rows}));
}

Results fully_connected(const Node& node) {
  const auto& options = node.options<schema::FullyConnectedOptions>();
  if (options.weights_format() != 0 || (options.quant_spec() && options.quant_spec()->size() > 0))
    throw Refusal("its weights are packed in a special format");
  const Extents saved = node.extents(1);
  if (saved.size() != 2 || count_of(saved) == 0) throw Refusal("its kernel has the shape " + describe(saved));
  const Value given = node.reals(0);
  const Kernel kernel{KernelOrder::ohwi, kernel_weights(node), kernel_bias(node, 2)};
  const Operand layer = dense_layer(node, options.keep_num_dims() ? given : as_rows(node, saved[1]), kernel, saved[0]);
  if (options.keep_num_dims()) return layer;
  Operand rows = reshaped(node, layer, {count_of(node.extents(layer)) / saved[0], saved[0]});
  rows.with_bias = layer.with_bias;
  return rows;
}

Operand swap_last_two(const Node& node, const Operand& x) {
  Positions order(node.extents(x).size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order.back(), order[order.size() - 2]);
  return transposed(node, x, order);
}

Results matrix_product(const Node& node) {
  const auto& options = node.options<schema::BatchMatMulOptions>();
  const Extents right = node.extents(1);
  if (node.extents(0).size() < 2 || right.size() < 2 || count_of(right) == 0) throw Refusal("an input is not a matrix");
  const Operand a = options.adj_x() ? swap_last_two(node, node.reals(0)) : node.reals(0);
  const Extents left = node.extents(a);
  const Extents matrix(right.end() - 2, right.end());
  if (node.is_constant(1) && count_of(right) == count_of(matrix) && right.size() <= left.size()) {
    const Kernel kernel{options.adj_y() ? KernelOrder::ohwi : KernelOrder::hwio, {matrix, node.weights(1).read}};
    return dense_layer(node, node.value(a), kernel, matrix[options.adj_y() ? 0 : 1]);
  }

  // There is no layer for this, so every product is formed, and they are summed.
  const Operand b = options.adj_y() ? node.reals(1) : swap_last_two(node, node.reals(1));
  if (left.back() != node.extents(b).back())
    fault(node, a,
          "its rows have " + std::to_string(left.back()) + " values, and the other matrix needs " +
              std::to_string(node.extents(b).back()));
  const Value rows = node.value(reshaped(node, a, with_axis(left, left.size() - 1)));
  const Value columns = node.value(reshaped(node, b, with_axis(node.extents(b), right.size() - 2)));
  const Value products = node.builder().arithmetic(node.names().weights + "/products", Arithmetic::mul, rows, columns);
  return node.builder().reduce(node.name(), products, Reduction::sum, {-1}, false);
}

}  // namespace

Stored kernel_weights(const Node& node) {
  if (node.is_int8()) return int8_kernel(node, node.code() == Code::DEPTHWISE_CONV_2D ? 3 : 0);
  // Converters of 2018 marked signed weights as UINT8, and the kernels that read them as they are still take that so.
  if (node.tensor(1).type() == Type::UINT8 && node.output_tensor().type() == Type::FLOAT32)
    throw Refusal("it has UINT8 weights in a float layer. Convert the model again");
  return node.weights(1);
}

Stored kernel_bias(const Node& node, std::size_t input) {
  if (!node.has(input)) return {};
  return node.is_int8() ? int8_bias(node, input) : node.weights(input);
}

Stored summed(const Stored& bias, const Stored& more) {
  if (!bias.read || !more.read) return bias.read ? bias : more;
  if (count_of(bias.extents) != count_of(more.extents))
    throw Refusal("its bias has the shape " + describe(bias.extents));
  return {bias.extents, [bias, more] {
            std::vector<float> sum = bias.read();
            std::ranges::transform(sum, more.read(), sum.begin(), std::plus<>());
            return sum;
          }};
}

Translators dense_translators() {
  static constexpr Translator all[] = {{Code::FULLY_CONNECTED, fully_connected}, {Code::BATCH_MATMUL, matrix_product}};
  return all;
}

}  // namespace constshape::tool::tflite
