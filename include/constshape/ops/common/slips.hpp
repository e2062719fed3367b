#pragma once

// A call that fits no layer would give the compiler's list of candidates, and then a second error from `Network`. So
// the layers that people often call wrongly have overloads that take anything, and record a fault that says what to
// write. They convert their tensor, so they lose to the layer itself, and to a user's own function of that name.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/any_options.hpp>
#include <constshape/padding/policy.hpp>

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <type_traits>

namespace constshape::detail {

/// Any argument that is not in braces. Given a constructor for lists, g++ would take designated options too.
struct AnyArgument {
  enum class Kind : std::uint8_t { other, name, tensor, policy, number };

  Kind kind = Kind::other;
  Tensor tensor;
  std::string_view name;
  SourceLine where;

  constexpr AnyArgument() = default;
  constexpr AnyArgument(Tensor x, SourceLine at = SourceLine::here()) : kind(Kind::tensor), tensor(x), where(at) {}

  template <class T>
    requires(!std::convertible_to<const T&, Tensor>)
  constexpr AnyArgument(const T& value, SourceLine at = SourceLine::here()) : where(at) {
    if constexpr (std::derived_from<T, Name>)
      name = value.view();
    else if constexpr (std::convertible_to<const T&, std::string_view>)
      name = value;
    if constexpr (std::convertible_to<const T&, Tensors>)
      for (const Tensor x : value) *this = {x, at};
    if (!name.empty()) kind = Kind::name;
    if (std::convertible_to<const T&, AnyPolicy>) kind = Kind::policy;
    if (std::is_arithmetic_v<T>) kind = Kind::number;
  }
};

/// How a layer is called.
template <class Options = AnyValue>
struct Usage {
  const char* kind;
  const char* example;
  bool needs_name = false;
  bool needs_policy = false;
  bool takes_axis = false;

  constexpr Tensor refuse(std::initializer_list<AnyArgument> arguments, const AnyOptions& options = {}) const {
    const AnyArgument& first = *arguments.begin();
    const AnyArgument* input = find(arguments, AnyArgument::Kind::tensor);
    if (!input) return Graph::lost(kind, first.where);
    Fault fault = unknown_options<Options>(options);
    if (!fault) fault = what_is_wrong(arguments);
    append(fault, {" A call looks like ", say(example, Label::write, 120), "."});
    const LayerName name(first.name, first.where);
    return Draft(name, kind, operator_of<InputOp>, input->tensor).refuse(fault);
  }

 private:
  static constexpr const AnyArgument* find(std::initializer_list<AnyArgument> arguments, AnyArgument::Kind wanted) {
    for (const AnyArgument& argument : arguments)
      if (argument.kind == wanted) return &argument;
    return nullptr;
  }

  constexpr Fault what_is_wrong(std::initializer_list<AnyArgument> arguments) const {
    using Kind = AnyArgument::Kind;
    if (needs_policy && !find(arguments, Kind::policy))
      return make_fault(FaultKind::no_policy,
                        {"it needs a padding policy after its input: TfSame{} or TfValid{} for Keras's padding, ",
                         "TorchDown{} with .pad for PyTorch's, and CaffeDown{} or CaffeUp{} for Caffe."});
    if (needs_name && arguments.begin()->kind != Kind::name)
      return make_fault(FaultKind::bad_name, {"its weights are loaded by name, so its first argument is a name."});
    if (takes_axis && find(arguments, Kind::number))
      return axis_by_number(Graph::node_of(find(arguments, Kind::tensor)->tensor).shape);
    return make_fault(FaultKind::wrong_arguments, {"an argument is missing, out of place or of another type."});
  }
};

}  // namespace constshape::detail
