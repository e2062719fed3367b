// Operators on several tensors, reductions, and operators that make a constant of a shape.

#include <algorithm>
#include <numbers>

#include "ir/indexing.hpp"
#include "readers/tflite/int8.hpp"
#include "readers/tflite/operators/operators.hpp"

namespace constshape::tool::tflite {
namespace {

Translator of_two(Function function, Int8 int8 = Int8::unsupported) {
  const auto expand = [=](Call& call) {
    const Tensors in{call.data(0), call.data(1)};
    // With a constant it has weights, and so needs a name.
    const bool has_weights = std::ranges::any_of(in, [](Tensor x) { return x->is_constant() && !x->number(); });
    const bool rescales = call.op.is_quantised && int8 == Int8::supported;
    return binary(function, in[0], in[1], rescales ? call.rescaling() : (has_weights ? call.names.weights : call.name));
  };
  return {expand, int8};
}

Tensor sum_of_all(Call& call) {
  Tensor sum = call.data();
  for (std::size_t i = 1; i < call.input_count(); ++i)
    sum = binary(F::add, sum, call.data(i), call.has(i + 1) ? "" : call.name);
  return sum;
}

/// In the first version, a list of conditions chooses whole rows.
Tensor selection(Call& call) {
  Extents extents = call.data(0)->extents;
  if (call.op.code == Code::SELECT && extents.size() == 1)
    extents.resize(std::max<std::size_t>(1, call.data(1)->extents.size()), 1);
  return select(reshape(call.data(0), extents), call.data(1), call.data(2), call.name);
}

/// As C's atan2, which minds the signs of zeros and gives an angle for two infinities.
Tensor angle_of(Call& call) {
  const Tensor y = call.data(0);
  const Tensor x = call.data(1);
  const auto has_minus = [](Tensor t) { return binary(F::less, t + 1 / t, 0); };
  const Tensor diagonal = select(binary(F::equal, y, 0), y, sign(sign(x, x, {}) * y, y, {}));
  const Tensor slope = select(binary(F::equal, unary(F::abs, y), unary(F::abs, x)), diagonal, y / x);
  const Tensor angle = unary(F::atan, slope);
  const Tensor turned = select(has_minus(y), angle - std::numbers::pi, angle + std::numbers::pi);
  return select(has_minus(x), turned, angle, call.name);
}

Tensor matrix_product(Call& call) {
  const auto& options = call.options<schema::BatchMatMulOptions>();
  if (call.data(0)->rank() < 2 || call.data(1)->rank() < 2) throw Refusal("an input is not a matrix");
  const Tensor a = options.adj_x() ? swap_last_two(call.data(0)) : call.data(0);
  return matmul(a, options.adj_y() ? swap_last_two(call.data(1)) : call.data(1), call.name);
}

Translator reduction(Reduction kind, Int8 int8 = Int8::unsupported) {
  const auto expand = [=](Call& call) {
    const Extents listed = call.integers(1, "axes");
    Positions axes;
    for (const std::int64_t axis : listed)
      if (std::ranges::count(axes, call.data()->position(axis)) == 0) axes.push_back(call.data()->position(axis));
    if (axes.empty() && call.op.is_quantised) check_scale_is_kept(call);
    return reduce(call.data(), kind, axes, call.options<schema::ReducerOptions>().keep_dims(),
                  int8 == Int8::supported ? call.rescaling() : call.name);
  };
  return {expand, int8};
}

Tensor position_of_extreme(Call& call) {
  const std::int64_t axis = call.number(1, "axis").integer;
  const Tensor x = call.op.code == Code::ARG_MAX ? call.data() : in_reverse_order(call.data());
  return make(ArgMax{x->position(axis), {.keep_axes = false}}, {x}, call.name);
}

Tensor running_sum(Call& call) {
  const auto& options = call.options<schema::CumsumOptions>();
  const std::int64_t axis = call.number(1, "axis").integer;
  return cumsum(call.data(), {call.data()->position(axis), {options.exclusive(), options.reverse()}}, call.name);
}

Tensor one_hot_op(Call& call) {
  const std::int64_t axis = call.options<schema::OneHotOptions>().axis();
  const std::int64_t depth = call.number(1, "depth").integer;
  return one_hot(call.data(), axis, {depth}, call.data(2), call.data(3), call.name);
}

/// For floats, TFLite adds the step again and again.
Tensor range_op(Call& call) {
  const Tensor exact = range(call.known(0, "start"), call.known(1, "limit"), call.known(2, "step"));
  if (!is_real(exact->type)) return exact;
  call.graph.budget.keep(exact->size());
  std::vector<double> values(static_cast<std::size_t>(exact->size()));
  const auto step = static_cast<float>(call.number(2, "step").real);
  for (auto next = static_cast<float>(call.number(0, "start").real); double& value : values)
    value = std::exchange(next, next + step);
  return call.graph.constant(listed(exact->type, exact->extents, values));
}

Tensor common_shape(Call& call) {
  const std::optional<Extents> common = common_extents(call.integers(0, "shapes"), call.integers(1, "shapes"));
  if (!common) throw Refusal("its shapes cannot be broadcast together");
  return call.list_of(*common);
}

}  // namespace

Translators arithmetic() {
  return {
      {Code::ADD, of_two(F::add, Int8::supported)},
      {Code::ADD_N, {sum_of_all}},
      {Code::ARG_MAX, {position_of_extreme, Int8::supported}},
      {Code::ARG_MIN, {position_of_extreme}},
      {Code::ATAN2, {angle_of}},
      {Code::BATCH_MATMUL, {matrix_product}},
      {Code::BROADCAST_ARGS, {common_shape}},
      {Code::CUMSUM, {running_sum}},
      {Code::DIV, of_two(F::div)},
      {Code::EQUAL, of_two(F::equal)},
      {Code::FILL, {[](Call& c) { return broadcast(c.data(1), c.integers(0, "shape"), c.name); }}},
      {Code::FLOOR_DIV, of_two(F::floor_div)},
      {Code::FLOOR_MOD, of_two(F::mod)},
      {Code::GREATER, of_two(F::greater)},
      {Code::GREATER_EQUAL, of_two(F::greater_equal)},
      {Code::LESS, of_two(F::less)},
      {Code::LESS_EQUAL, of_two(F::less_equal)},
      {Code::LOGICAL_AND, of_two(F::logical_and)},
      {Code::LOGICAL_OR, of_two(F::logical_or)},
      {Code::MAXIMUM, of_two(F::max, Int8::keeps_scale)},
      {Code::MEAN, reduction(Reduction::mean, Int8::supported)},
      {Code::MINIMUM, of_two(F::min, Int8::keeps_scale)},
      {Code::MUL, of_two(F::mul, Int8::supported)},
      {Code::NOT_EQUAL, of_two(F::not_equal)},
      {Code::ONE_HOT, {one_hot_op}},
      {Code::POW, of_two(F::pow)},
      {Code::RANGE, {range_op}},
      {Code::RANK, {[](Call& c) { return c.scalar(Type::int32, c.input(0)->rank()); }}},
      {Code::REDUCE_ALL, reduction(Reduction::min)},
      {Code::REDUCE_ANY, reduction(Reduction::max)},
      {Code::REDUCE_MAX, reduction(Reduction::max, Int8::keeps_scale)},
      {Code::REDUCE_MIN, reduction(Reduction::min, Int8::keeps_scale)},
      {Code::REDUCE_PROD, reduction(Reduction::prod)},
      {Code::SELECT, {selection}},
      {Code::SELECT_V2, {selection}},
      {Code::SHAPE, {[](Call& c) { return c.list_of(c.input(0)->extents); }}},
      {Code::SQUARED_DIFFERENCE, {[](Call& c) { return power(c.data(0) - c.data(1), 2, c.name); }}},
      {Code::SUB, of_two(F::sub, Int8::supported)},
      {Code::SUM, reduction(Reduction::sum)},
      {Code::ZEROS_LIKE, {[](Call& c) { return c.graph.constant(filled(c.data()->type, c.data()->extents, 0)); }}},
  };
}

}  // namespace constshape::tool::tflite
