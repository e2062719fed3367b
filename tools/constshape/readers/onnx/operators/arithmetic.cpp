// Operators on several tensors, and conversions.

#include "ir/bounds.hpp"
#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

Tensor combined(Call& call, Function function) {
  const Tensor a = call.input(0);
  return binary(function, a, call.input(1), call.name);
}

Tensor variadic(Call& call, Function function, const Label& label) {
  Tensor y = call.input(0);
  for (std::size_t i = 1; i < call.input_count(); ++i)
    y = binary(function, y, call.input(i), i + 1 == call.input_count() ? label : Label());
  return y;
}

Tensor pow_op(Call& call) {
  const Tensor base = call.input(0);
  const Tensor exponent = call.input(1);
  if (!is_whole(base->type) || is_whole(exponent->type))
    return binary(F::pow, base, cast(exponent, base->type), call.name);
  if (const double number = exponent->number().value_or(0.5); number == static_cast<double>(Number(number).integer))
    return binary(F::pow, base, cast(exponent, base->type), call.name);
  if (!base->is_constant() || !exponent->is_constant()) throw Refusal("it raises integers to the power of a float");
  return cast(binary(F::pow, cast(base, Type::float64), cast(exponent, Type::float64)), base->type);
}

/// An amount that is out of range shifts every bit out.
Tensor bit_shift_op(Call& call) {
  const bool left = call.choice("direction", {"LEFT", "RIGHT"}) == 0;
  const Tensor given = widened(call.known(1, "amounts"));
  const Tensor x = call.input(0);
  if (!is_integer(x->type)) throw Refusal("it shifts " + name_of(x->type));
  const double bits = facts_of(x->type).bits;
  const Tensor amounts = select(binary(F::less, given, 0), bits, binary(F::min, given, bits));
  if (left) return cast(binary(F::mul, widened(x), binary(F::pow, 2, amounts), call.name), x->type);
  const Tensor half = binary(F::floor_div, widened(x), binary(F::pow, 2, amounts / 2));  // One divisor would not fit.
  return cast(binary(F::floor_div, half, binary(F::pow, 2, amounts - amounts / 2), call.name), x->type);
}

Tensor gemm_op(Call& call) {
  const float alpha = call.real("alpha", 1);
  const float beta = call.real("beta", 1);
  const bool transposed = call.flag("transB");
  const Tensor a = call.flag("transA") ? swap_last_two(call.input(0)) : call.input(0);
  const Tensor b = alpha == 1 ? call.input(1) : call.input(1) * alpha;
  if (b->rank() != 2 || (a->rank() != 2 && call.node.opset < 29))
    fault(a, "it needs two matrices. Flatten its input first");
  const Tensor y = transposed && !a->is_constant() && b->is_constant() && is_real(b->type)
                       ? make(Dense{b->extent(0), KernelOrder::oihw}, {a, b}, call.name)
                       : matmul(a, transposed ? swap_last_two(b) : b, call.name);
  call.pass_over(2);
  if (!call.has(2) || beta == 0) return y;
  const Tensor bias = beta == 1 ? call.input(2) : call.input(2) * beta;
  return y + (bias->number() && y->as<Dense>() ? broadcast(reshape(bias, {}), {y->extent(-1)}) : bias);
}

Tensor converted(Call& call, Type to) {
  call.ignore({"saturate", "round_mode"});  // They apply to 8-bit floats alone.
  return cast(call.input(0), to, call.name);
}

/// The scale or the zero point of a quantised tensor, as floats that can be broadcast over it.
Term quantisation(Call& call, std::size_t index) {
  const Tensor x = call.input(0);
  const std::int64_t axis = call.integer("axis", 1);
  const std::int64_t block = call.integer("block_size", 0);
  if (!call.has(index)) return 0;
  const Tensor values = cast(call.input(index), Type::float32);
  if (values->size() == 1) return reshape(values, {});
  Extents extents(x->extents.size(), 1);
  at(extents, x->position(axis)) = values->size();
  if (block <= 0) return reshape(values, extents);
  call.graph.budget.keep(x->extent(axis));
  Extents positions(static_cast<std::size_t>(x->extent(axis)));
  for (std::int64_t i = 0; std::int64_t& position : positions) position = i++ / block;
  return gather(values, x->position(axis), positions, {x->extent(axis)});
}

Tensor dequantize_op(Call& call) {
  const Type type = type_numbered(call.integer("output_dtype", 0));
  const Tensor centred = cast(call.input(0), Type::float32) - quantisation(call, 2);
  return cast(binary(F::mul, centred, quantisation(call, 1), call.name), type == Type{} ? call.input(1)->type : type);
}

Tensor quantize_op(Call& call) {
  call.ignore({"saturate"});
  if (call.varies(0)) throw Refusal(quantised_activations);
  Type type = type_numbered(call.integer("output_dtype", 0));
  if (type == Type::unknown) type = call.has(2) ? call.input(2)->type : Type::uint8;
  if (!is_integer(type)) throw Refusal("it quantises to " + name_of(type));
  const Tensor steps = unary(F::round, call.input(0) / quantisation(call, 1)) + quantisation(call, 2);
  return cast(binary(F::min, binary(F::max, steps, bounds_of(type).low), bounds_of(type).high), type);
}

}  // namespace

Operators arithmetic() {
  Operators all{
      {"BitShift", bit_shift_op},
      {"Cast", [](Call& c) { return converted(c, type_numbered(c.required<std::int64_t>("to"))); }},
      {"CastLike", [](Call& c) { return converted(c, c.input(1)->type); }},
      {"DequantizeLinear", dequantize_op},
      {"Gemm", gemm_op},
      {"MatMul", [](Call& c) { return matmul(c.input(0), c.input(1), c.name); }},
      {"Max", [](Call& c) { return variadic(c, F::max, c.name); }},
      {"Mean",
       [](Call& c) { return binary(F::div, variadic(c, F::add, {}), static_cast<double>(c.input_count()), c.name); }},
      {"Min", [](Call& c) { return variadic(c, F::min, c.name); }},
      {"Mod", [](Call& c) { return combined(c, c.flag("fmod") ? F::fmod : F::mod); }},
      {"Pow", pow_op},
      {"QuantizeLinear", quantize_op},
      {"Sum", [](Call& c) { return variadic(c, F::add, c.name); }},
      {"Where", [](Call& c) { return select(c.input(0), c.input(1), c.input(2), c.name); }},
  };
  constexpr std::pair<std::string_view, Function> plain[] = {
      {"Add", F::add},         {"And", F::logical_and},
      {"Div", F::div},         {"Equal", F::equal},
      {"Greater", F::greater}, {"GreaterOrEqual", F::greater_equal},
      {"Less", F::less},       {"LessOrEqual", F::less_equal},
      {"Mul", F::mul},         {"Or", F::logical_or},
      {"Sub", F::sub},         {"Xor", F::logical_xor}};
  for (const auto& entry : plain) all[entry.first] = [entry](Call& c) { return combined(c, entry.second); };
  return all;
}

}  // namespace constshape::tool::onnx
