// Operators on several tensors, element by element, and conversions.

#include <cmath>

#include "onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

template <Arithmetic Op>
Operand binary(Call& call) {
  return call.layer.combine(Op, call.input(0), call.input(1));
}

template <Arithmetic Op>
Operand variadic(Call& call) {
  Operand y = call.input(0);
  for (std::size_t i = 1; i < call.input_count(); ++i)
    y = (i + 1 == call.input_count() && !call.is("Mean") ? call.layer : call.step).combine(Op, y, call.input(i));
  return call.is("Mean") ? call.layer.div(y, scalar(static_cast<double>(call.input_count()))) : y;
}

Operand pow_op(Call& call) {
  const Operand& base = call.input(0);
  const Operand& exponent = call.input(1);
  if (base.is_constant() && exponent.is_constant())
    return call.layer.fold(base.type, base, exponent, [](double a, double b) { return std::pow(a, b); });
  if (const std::optional<double> number = exponent.number(); number && std::isfinite(*number))
    return call.step.broadcast(call.layer.apply(functions::pow.with(*number), base),
                               common_extents(base.extents, exponent.extents).value_or(base.extents));
  if (base.number().value_or(0) > 0 && is_real(base.type))
    return call.layer.apply(functions::exp, call.step.mul(exponent, call.step.apply(functions::log, base)));
  throw Refusal("its exponent must be one number, or its base one above 0");
}

Operand mod_op(Call& call) {
  const bool truncates = call.flag("fmod");
  return call.layer.fold(call.input(0).type, call.input(0), call.input(1), [truncates](double a, double b) {
    const double rest = std::fmod(a, b);
    return truncates || rest == 0 || (rest < 0) == (b < 0) ? rest : rest + b;
  });
}

Operand converted(Call& call, Type to) {
  call.ignore({"saturate", "round_mode"});  // They apply to 8-bit floats alone.
  const Operand& x = call.input(0);
  if (x.is_constant() || x.type == to) return call.layer.cast(x, to);
  note_precision(call.session, to);
  if (is_integer(x.type) && is_integer(to) && facts_of(to).bits <= std::min(16, facts_of(x.type).bits))
    call.session.warnings.insert("a cast from " + name_of(x.type) + " to " + name_of(to) +
                                 " saturates, where ONNX wraps around");
  return call.layer.cast(x, to);
}

Type type_attribute(std::int64_t number) {
  if (number < 0 || number > 255) throw Refusal("there is no data type " + std::to_string(number));
  return static_cast<Type>(number);
}

/// The scale or the zero point of a quantised tensor, shaped to be broadcast over it.
Operand quantisation(Call& call, std::size_t index) {
  const Operand& x = call.input(0);
  const std::int64_t axis = call.integer("axis", 1);
  if (call.integer("block_size", 0) != 0) throw Refusal("it quantises in blocks");
  if (!call.has(index)) return scalar(0);
  const Operand values = call.step.cast(call.input(index), Type::float32);
  if (values.size() == 1) return call.step.reshape(values, {});
  Extents extents(x.extents.size(), 1);
  extents[static_cast<std::size_t>(x.position(axis))] = values.size();
  return call.step.reshape(values, extents);
}

Operand dequantize_op(Call& call) {
  const Operand centred = call.step.sub(call.step.cast(call.input(0), Type::float32), quantisation(call, 2));
  const Type type = type_attribute(call.integer("output_dtype", 0));
  return call.step.cast(call.layer.mul(centred, quantisation(call, 1)), type == Type{} ? call.input(1).type : type);
}

Operand quantize_op(Call& call) {
  call.ignore({"saturate"});
  if (!call.input(0).is_constant()) throw Refusal(quantised_activations);
  const Type type = call.has(2) ? call.input(2).type : Type::uint8;
  const Type told = type_attribute(call.integer("output_dtype", 0));
  const TypeFacts to = facts_of(told == Type{} ? type : told);
  if (to.kind != Kind::signed_integer && to.kind != Kind::unsigned_integer) throw Refusal("it quantises to floats");
  const double lowest = to.kind == Kind::signed_integer ? -std::ldexp(1, to.bits - 1) : 0;
  Operand y = call.step.apply(functions::round, call.step.div(call.input(0), quantisation(call, 1)));
  y = call.step.apply(functions::clip.with(lowest, lowest + std::ldexp(1, to.bits) - 1),
                      call.step.add(y, quantisation(call, 2)));
  return call.step.cast(y, told == Type{} ? type : told);
}

}  // namespace

Operators arithmetic() {
  return {
      {"Add", binary<Arithmetic::add>},
      {"Sub", binary<Arithmetic::sub>},
      {"Mul", binary<Arithmetic::mul>},
      {"Div", binary<Arithmetic::div>},
      {"Sum", variadic<Arithmetic::add>},
      {"Mean", variadic<Arithmetic::add>},
      {"Max", variadic<Arithmetic::max>},
      {"Min", variadic<Arithmetic::min>},
      {"Pow", pow_op},
      {"Mod", mod_op},
      {"DequantizeLinear", dequantize_op},
      {"QuantizeLinear", quantize_op},
      {"Cast", [](Call& c) { return converted(c, type_attribute(c.required<std::int64_t>("to"))); }},
      {"CastLike", [](Call& c) { return converted(c, c.input(1).type); }},
  };
}

}  // namespace constshape::tool::onnx
