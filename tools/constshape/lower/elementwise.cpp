// Functions of the elements at one position.

#include <algorithm>
#include <cmath>

#include "ir/algebra.hpp"
#include "lower/lowering.hpp"

namespace constshape::tool::ir {
namespace {

namespace cs = constshape;

cs::Tensor of_one(const Elementwise& op, const LayerName& name, cs::Tensor x) {
  using Layer = cs::Tensor (*)(const LayerName&, cs::Tensor);
  static const std::map<Function, Layer> plain{
      {F::abs, cs::abs},           {F::sqrt, cs::sqrt},         {F::exp, cs::exp},       {F::expm1, cs::expm1},
      {F::log, cs::log},           {F::log1p, cs::log1p},       {F::erf, cs::erf},       {F::floor, cs::floor},
      {F::ceil, cs::ceil},         {F::round, cs::round},       {F::sin, cs::sin},       {F::cos, cs::cos},
      {F::tan, cs::tan},           {F::asin, cs::asin},         {F::acos, cs::acos},     {F::atan, cs::atan},
      {F::sinh, cs::sinh},         {F::cosh, cs::cosh},         {F::tanh, cs::tanh},     {F::asinh, cs::asinh},
      {F::acosh, cs::acosh},       {F::atanh, cs::atanh},       {F::relu, relu},         {F::relu6, relu6},
      {F::sigmoid, sigmoid},       {F::hard_swish, hard_swish}, {F::silu, silu},         {F::gelu, gelu},
      {F::gelu_tanh, gelu_tanh},   {F::softplus, softplus},     {F::mish, mish},         {F::quantize, quantize},
      {F::dequantize, dequantize}, {F::is_nan, cs::is_nan},     {F::is_inf, cs::is_inf}, {F::logical_not, logical_not}};
  switch (op.function) {
    case F::leaky_relu: return leaky_relu(name, x, op.a);
    case F::elu: return elu(name, x, op.a);
    case F::clip: return clip(name, x, op.a, op.b);
    case F::hard_sigmoid: return hard_sigmoid(name, x, op.a, op.b);
    default: return plain.at(op.function)(name, x);
  }
}

cs::Tensor of_several(Function function, const LayerName& name, const std::vector<TensorOrNumber>& x) {
  using Layer = cs::Tensor (*)(const LayerName&, TensorOrNumber, TensorOrNumber);
  static const std::map<Function, Layer> plain{
      {F::add, cs::add},           {F::sub, cs::sub},         {F::mul, cs::mul},
      {F::div, cs::div},           {F::floor_div, floor_div}, {F::mod, cs::mod},
      {F::fmod, cs::fmod},         {F::max, cs::max},         {F::min, cs::min},
      {F::equal, cs::equal},       {F::not_equal, not_equal}, {F::less, less},
      {F::less_equal, less_equal}, {F::greater, greater},     {F::greater_equal, greater_equal}};
  switch (function) {
    case F::pow: return x[1].is_scalar ? cs::pow(name, x[0].tensor, x[1].real) : cs::pow(name, x[0], x[1].tensor);
    case F::logical_and: return logical_and(name, x[0].tensor, x[1].tensor);
    case F::logical_or: return logical_or(name, x[0].tensor, x[1].tensor);
    case F::logical_xor: return logical_xor(name, x[0].tensor, x[1].tensor);
    case F::select: return cs::select(name, x[0].tensor, x[1], x[2]);
    default: return plain.at(function)(name, x[0], x[1]);
  }
}

/// Whether the library's layer takes this input as a number. An int8 one stays a tensor, since a number rounds
/// otherwise.
bool goes_as_number(const Node& node, Function function, std::size_t input) {
  const Tensor x = node.inputs[input];
  if (!x->number() || x->type == Type::quantized || std::ranges::all_of(node.inputs, &Node::is_constant)) return false;
  const auto number = static_cast<float>(x->array().at(0).real);
  if (function == F::select)
    return is_real(x->type) || input == 2 || !node.inputs[2]->number();  // Two numbers give floats.
  if (function >= F::equal) return function < F::logical_and;
  if (input == 1 && function == F::pow) return std::isfinite(number);
  return !std::isnan(number) && (input == 0 || number != 0 || function < F::div || function > F::fmod);
}

/// An engine folds a scale into the convolution before it.
std::optional<Operand> as_scale(const Site& site, Function function, std::size_t constant) {
  const Tensor values = site.node.inputs[constant];
  const Tensor x = site.node.inputs[1 - constant];
  const Positions axes = varying_axes(values, x);
  if (axes.size() != 1 || !can_be_weights(values, x)) return std::nullopt;
  Node scale = site.node;
  scale.inputs = {x, values};
  const std::string name = name_or(site.name, constant_name(values, site.node.origin->fallback));
  return lower({site.lowering, site.tracer, scale, name}, Scale{axes[0], {function == F::mul, function == F::add}});
}

/// As small as it can be: the library repeats it along the axes where it does not vary.
Operand spread_like(const Site& site, Tensor values, const Operand& like) {
  const Positions axes = varying_axes(values, values);
  Operand y =
      site.tracer.call(constant_name(values, site.node.origin->fallback), like, {like.result, spell(like.axes(axes))},
                       [&](const LayerName& own) { return constant(own, like.tensor, like.axes(axes)); });
  site.tracer.give(Role::weight, stored(values->array()), like, axes);
  return y;
}

std::optional<Extents> extents_of_all(const Tensors& inputs) {
  std::optional<Extents> extents = Extents();
  for (const Tensor x : inputs)
    if (extents) extents = common_extents(*extents, x->extents);
  return extents;
}

Operand lower_several(const Site& site, const Elementwise& op) {
  const Tensors& inputs = site.node.inputs;
  const std::optional<Extents> extents = op.broadcasts ? extents_of_all(inputs) : std::nullopt;
  const bool has_lead = extents && !std::ranges::all_of(inputs, &Node::is_constant);
  const auto is_spread = [&](Tensor x) { return has_lead && x->is_constant() && !is_whole(x->type); };

  std::vector<Operand> tensors;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (!goes_as_number(site.node, op.function, i) && !is_spread(inputs[i])) tensors.push_back(site.operand(i));
  tensors = site.tracer.alike(tensors);
  for (Operand& x : tensors)
    if (extents) x = repeated(site.tracer, {}, x, &x == tensors.data() ? tensors.back() : tensors.front(), *extents);

  std::vector<TensorOrNumber> values;
  std::vector<Argument> arguments;
  auto next = tensors.begin();
  for (std::size_t i = 0; const Tensor x : inputs) {
    if (goes_as_number(site.node, op.function, i++)) {
      const Number number = x->array().at(0);
      check_fits_int32(x);
      values.emplace_back(number.real);
      arguments.emplace_back(is_whole(x->type) ? spell(number.integer) : spell(static_cast<float>(number.real)));
    } else {
      const Operand own = is_spread(x) ? spread_like(site, x, tensors.front()) : *next++;
      values.emplace_back(own.tensor);
      arguments.emplace_back(own.result);
    }
  }
  // If the shapes do not fit, the layer has a fault to report, for which it needs a name.
  return site.tracer.call(extents || !site.name.empty() ? site.name : site.node.origin->fallback, tensors.front(),
                          arguments, [&](const LayerName& own) { return of_several(op.function, own, values); });
}

}  // namespace

Operand lower(const Site& site, const Elementwise& op) {
  if (site.node.inputs.size() == 1) {
    const Operand x = op.function == F::logical_not ? site.operand() : site.reals();
    const bool has_two = op.function == F::clip || op.function == F::hard_sigmoid;
    const bool has_one = has_two || op.function == F::leaky_relu || op.function == F::elu;
    return site.call(x, {has_one ? spell(op.a) : "", has_two ? spell(op.b) : ""},
                     [&](const LayerName& own) { return of_one(op, own, x.tensor); });
  }
  for (std::size_t i = 0; i < 2 && op.broadcasts && (op.function == F::add || op.function == F::mul); ++i)
    if (const std::optional<Operand> y = as_scale(site, op.function, i)) return *y;
  return lower_several(site, op);
}

Operand converted(Tracer& tracer, std::string_view name, const Operand& x, Type type) {
  const Element element = element_for(type);
  if (element_of(x.tensor) == element) return x;
  return tracer.call(name, x, {x.result, spell(element)},
                     [&](const LayerName& own) { return cs::cast(own, x.tensor, element); });
}

Operand lower(const Site& site, const Cast& op) { return converted(site.tracer, site.name, site.operand(), op.to); }

Operand lower(const Site& site, const Uint8Edge& /*op*/) {
  const Operand x = site.operand();
  return site.call(x, {}, [&](const LayerName& own) {
    return site.node.type == Type::uint8 ? to_uint8(own, x.tensor) : from_uint8(own, x.tensor);
  });
}

}  // namespace constshape::tool::ir
