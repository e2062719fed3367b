#pragma once

// A call that fits no layer would give the compiler's list of candidates, and then a second error from `Network`. So
// the layers that people often call wrongly have overloads that take anything, and record a fault that says what to
// write. They convert every argument and are templates, so they lose to the layer itself, and to a user's own function
// of that name.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/common/any_options.hpp>
#include <constshape/padding/policy.hpp>

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <type_traits>

namespace constshape::detail {

/// What a layer might be given. A view or a shape is meant for some other function.
template <class T>
concept LayerArgument = std::is_arithmetic_v<T> || std::is_enum_v<T> || StaticNumber<T> || std::same_as<T, Axes> ||
                        std::derived_from<T, Name> || std::convertible_to<const T&, std::string_view> ||
                        std::convertible_to<const T&, AnyPolicy> || std::convertible_to<const T&, Tensors> ||
                        (std::is_aggregate_v<T> && !StaticShape<T> && !requires(const T& array) { array[0]; });

/// One of those, not in braces. Given a constructor for lists, g++ would take designated options too.
struct AnyArgument {
  enum class Kind : std::uint8_t { other, name, tensor, policy, number };

  Kind kind = Kind::other;
  Tensor tensor;
  std::string_view name;
  SourceLine where;

  constexpr AnyArgument() = default;
  constexpr AnyArgument(Tensor x, SourceLine at = SourceLine::here()) : kind(Kind::tensor), tensor(x), where(at) {}

  template <LayerArgument T>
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

struct NoOptions {};

/// How a layer is called.
template <class Options>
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
    if (!fault) fault = what_is_wrong(arguments, options);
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

  constexpr Fault what_is_wrong(std::initializer_list<AnyArgument> arguments, const AnyOptions& options) const {
    using Kind = AnyArgument::Kind;
    if (needs_policy && !find(arguments, Kind::policy))
      return make_fault(FaultKind::no_policy,
                        {"it needs a padding policy after its input: TfSame{} or TfValid{} for Keras's padding, ",
                         "TorchDown{} with .pad for PyTorch's, and CaffeDown{} or CaffeUp{} for Caffe."});
    if (needs_name && arguments.begin()->kind != Kind::name)
      return make_fault(FaultKind::bad_name, {"its weights are loaded by name, so its first argument is a name."});
    if (options.axis.given || (takes_axis && find(arguments, Kind::number)))
      return axis_by_number(Graph::node_of(find(arguments, Kind::tensor)->tensor).shape);
    return make_fault(FaultKind::wrong_arguments, {"an argument is missing, out of place or of another type."});
  }
};

template <class Never>
struct an_option_is_misspelt_or_an_argument_does_not_fit {  // NOLINT(readability-identifier-naming): g++ prints it
  static_assert(!std::is_void_v<Never>, "constshape: an option is misspelt, or an argument does not fit this layer.");
  constexpr operator Tensor() const { return {}; }
};

}  // namespace constshape::detail

// The last resort takes any call at all, so that the compiler does not list every overload. g++ gives up on braces
// before it reads the result's type, and the others list the overloads of a function that is deleted.
#ifdef CONSTSHAPE_DETAIL_GCC
#define CONSTSHAPE_DETAIL_LAST_RESORT(layer) \
  detail::an_option_is_misspelt_or_an_argument_does_not_fit<void> layer(...) = delete;
#else
#define CONSTSHAPE_DETAIL_LAST_RESORT(layer) \
  template <class Never = void>              \
  detail::an_option_is_misspelt_or_an_argument_does_not_fit<Never> layer(...);
#endif

#ifdef CONSTSHAPE_DETAIL_OVERLOADS_KEEP_DESIGNATORS

// Each takes a layer, and then the members of its `Usage`.

#define CONSTSHAPE_DETAIL_BARE_SLIPS(layer, Options, ...)                                                      \
  namespace detail {                                                                                           \
  inline constexpr Usage<Options> layer##_usage{.kind = #layer, __VA_ARGS__};                                  \
  }                                                                                                            \
  template <class = void>                                                                                      \
  constexpr Tensor layer(detail::AnyArgument a, detail::AnyArgument b = {}, detail::AnyArgument c = {},        \
                         detail::AnyArgument d = {}, detail::AnyArgument e = {}, detail::AnyArgument f = {}) { \
    return detail::layer##_usage.refuse({a, b, c, d, e, f});                                                   \
  }                                                                                                            \
  CONSTSHAPE_DETAIL_LAST_RESORT(layer)

/// For calls with nothing in braces.
#define CONSTSHAPE_DETAIL_SLIPS(layer, ...) CONSTSHAPE_DETAIL_BARE_SLIPS(layer, detail::NoOptions, __VA_ARGS__)

/// For those too whose second, third or fourth argument is in braces.
#define CONSTSHAPE_DETAIL_OPTION_SLIPS(layer, Options, ...)                                               \
  CONSTSHAPE_DETAIL_BARE_SLIPS(layer, Options, __VA_ARGS__)                                               \
  template <class = void>                                                                                 \
  constexpr Tensor layer(detail::AnyArgument a, const detail::AnyOptions& options) {                      \
    return detail::layer##_usage.refuse({a}, options);                                                    \
  }                                                                                                       \
  template <class = void>                                                                                 \
  constexpr Tensor layer(detail::AnyArgument a, detail::AnyArgument b, const detail::AnyOptions& options, \
                         detail::AnyArgument c = {}) {                                                    \
    return detail::layer##_usage.refuse({a, b, c}, options);                                              \
  }                                                                                                       \
  template <class = void>                                                                                 \
  constexpr Tensor layer(detail::AnyArgument a, detail::AnyArgument b, detail::AnyArgument c,             \
                         const detail::AnyOptions& options) {                                             \
    return detail::layer##_usage.refuse({a, b, c}, options);                                              \
  }

/// After the first of those, for calls with a list of tensors in braces.
#define CONSTSHAPE_DETAIL_LIST_SLIPS(layer)                                                                        \
  template <class = void>                                                                                          \
  constexpr Tensor layer(const Tensors& tensors, detail::AnyArgument a = {}, SourceLine at = SourceLine::here()) { \
    return detail::layer##_usage.refuse({{tensors, at}, a});                                                       \
  }                                                                                                                \
  template <class = void>                                                                                          \
  constexpr Tensor layer(const LayerName& name, const Tensors& tensors, detail::AnyArgument a = {}) {              \
    return detail::layer##_usage.refuse({{name, name.where}, tensors, a});                                         \
  }

#else
#define CONSTSHAPE_DETAIL_SLIPS(...)
#define CONSTSHAPE_DETAIL_OPTION_SLIPS(...)
#define CONSTSHAPE_DETAIL_LIST_SLIPS(layer)
#endif
