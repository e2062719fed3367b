#pragma once

// All that the stages know of an operator. Each is a struct in its folder of ops/, which derives from
// `OperatorDefaults` and hides what does not suit it. A node points to the table that is made of that struct.

#include <constshape/graph/axis_map.hpp>
#include <constshape/graph/role.hpp>
#include <constshape/primitives/functions.hpp>
#include <constshape/quant/quantization.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::detail {

struct LayerView;

/// Operators are told apart by this and not by address, which g++ cannot always compare in constant evaluation.
using OperatorId = std::int64_t;

constexpr OperatorId operator_id(const auto& name) {
  std::uint64_t hash = 14695981039346656037U;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 1099511628211U;
  return static_cast<OperatorId>(hash >> 1U);
}

/// The work that a layer does, which gives it its colour in a report.
enum class Family : std::uint8_t { plain, source, weighted, sampling, joining };

/// The order in which a portable kernel writes, if it reads its input in that order too. See plan/overlap.hpp.
enum class Walk : std::uint8_t { any, by_pixel, by_element };

/// Where PyTorch needs the channels of its input, which tells the order of saved weights. With `placed`, the layer
/// itself says where they go.
enum class ChannelUse : std::uint8_t { any, first, last, placed };

/// What holds for every layer of an operator.
struct Traits {
  Family family = Family::plain;
  bool elementwise = false;     ///< Each output depends on the inputs at its own place alone.
  bool in_place = false;        ///< Its kernel reads an element before it writes the one at that place.
  bool filters = false;         ///< Its weight is a kernel, with a filter for each position along `Node::axes`.
  bool view = false;            ///< Its tensor is the memory of its input.
  bool declared_order = false;  ///< It sees its tensors in their declared layouts.
  bool repeats = false;         ///< It is a broadcast, which a reader with `reads_repeats` makes with a stride of 0.
  bool reads_repeats = false;
  bool restrides = false;  ///< Its tensor is its input under other strides, which a reader with `reads_strided` uses.
  bool reads_strided = false;
  bool step_per_input = false;  ///< Each input fills a part of its tensor, in a kernel call of its own.
  bool rescales = false;        ///< It has no window, but a larger input may be needed for each further output.
  bool literal = false;         ///< Its options are floats, which its kernel reads as weights.
  bool listed = false;          ///< An engine knows it only if it is listed after the network.
  bool checks_indices = false;  ///< Its kernel reports an index that is out of range.
  bool awaits_update = false;   ///< Its tensor is its state, which a later layer must give a new value.
  bool updates = false;         ///< It writes the state of the node `Node::owner`, so it runs though nothing reads it.
  // What its kernel can do to a result before it is stored.
  bool takes_affine = false;
  bool takes_residual = false;
  bool takes_activation = false;
  Walk walk = Walk::any;
  ChannelUse channels = ChannelUse::any;
};

/// What an elementwise layer is to the kernel before it.
struct Fusion {
  enum class Kind : std::uint8_t {
    none,
    affine,    ///< (x - mean) / sqrt(variance + epsilon) * weight + bias, with those of its tensors that it has.
    residual,  ///< The sum of its two inputs.
    activation,
  };

  Kind kind = Kind::none;
  Activation activation{};
};

/// The integer arithmetic of an int8 layer, and so the record that is prepared for it.
enum class Int8Kind : std::uint8_t {
  none,      ///< It neither reads nor gives int8.
  missing,   ///< It does, and there is no kernel for that.
  plain,     ///< It needs no record.
  constant,  ///< Its values are its data. Those of an int32 one are its record.
  join,      ///< It picks among elements of several tensors, whose scales must therefore be equal.
  pad,
  clip,
  average,
  convolution,
  add,  ///< Or sub.
  mul,
  sum,
  table,  ///< Any other function of one element.
  softmax,
  quantize,
  dequantize,
  scales,  ///< Its kernel is given the scales and zero points as they are.
  edge,    ///< It adds 128 to make uint8 of int8, or takes it off again.
  recurrent,
};

/// Where the scale and zero point of an int8 result come from.
enum class Scale : std::uint8_t {
  own,       ///< The weights.
  optional,  ///< The weights, which need them only if a later layer does.
  input,     ///< The first input.
  fixed,
};

struct Int8Form {
  Int8Kind kind = Int8Kind::missing;
  Scale scale = Scale::own;
  Quantization fixed{};
  // What the record is made from. A table is of activation(x (arithmetic) number).
  Activation activation{};
  Arithmetic arithmetic = Arithmetic::none;
  float number = 0;  ///< Or the value of padding.
  bool number_first = false;
  std::int64_t terms = 0;  ///< The most that one sum or average has.
  bool divides = false;    ///< The sum is divided by their number.
  bool depthwise = false;  ///< The kernel has its filters last, and not first.
  bool one_scale = false;  ///< If all filters have one scale, the multiplier is formed in float.
};

/// `OperatorDefaults` says what each function answers.
struct Operator : Traits {
  OperatorId id;
  const RoleFacts* roles;
  int role_count;
  AxisMap (*reads)(const LayerView&, int);
  bool (*has_kernel)(const LayerView&);
  Int8Form (*int8_form)(const LayerView&);
  Fusion (*fusion)(const LayerView&);
  float (*epsilon)(const LayerView&);
  ShapeValue (*weight_shape)(const LayerView&, Role);
  SavedOrder (*saved_order)(const LayerView&, Role, Source);
  bool (*same_weights)(const LayerView&, const LayerView&);
  bool (*same_options)(const LayerView&, const LayerView&);
  bool (*commutes)(const LayerView&);
};

template <class Op>
inline constexpr Operator operator_of{
    Op::traits,       Op::id,
    Op::roles,        Op::roles[0].role == Role{} ? 0 : int{std::extent_v<decltype(Op::roles)>},
    Op::reads,        Op::has_kernel,
    Op::int8_form,    Op::fusion,
    Op::epsilon,      Op::weight_shape,
    Op::saved_order,  Op::same_weights,
    Op::same_options, Op::commutes};

}  // namespace constshape::detail
