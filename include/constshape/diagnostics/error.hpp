#pragma once

// Turns a Fault into exactly one compiler error, in the best form that the compiler can print.

#include <constshape/config/compiler.hpp>
#include <constshape/diagnostics/facts.hpp>
#include <constshape/diagnostics/fault.hpp>
#include <constshape/diagnostics/text.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace constshape::detail {

template <class Check>
inline constexpr Fault fault_of = Check::fault();

template <FaultKind Kind, class Details>
struct Error {
  /// Instantiating this gives the error.
  static constexpr bool report();
};

#ifdef CONSTSHAPE_DETAIL_PRINTS_COMPUTED_MESSAGES

template <class Check>
inline constexpr auto error_text = Text<740>("constshape: ") << fault_of<Check>.message;

/// Not the check itself, whose long name would be printed once more.
template <Literal String>
struct Says {
  static constexpr std::string_view text = String.view();
};

template <class Check>
using Message = Says<Literal<error_text<Check>.size() + 1>(error_text<Check>.view())>;

template <FaultKind Kind, class Details>
constexpr bool Error<Kind, Details>::report() {
  constexpr bool ok = Kind == FaultKind::none;
  CONSTSHAPE_DETAIL_BEGIN_CXX26
  static_assert(ok, Details::text);
  CONSTSHAPE_DETAIL_END_CXX26
  return true;
}

#else

/// The base of a message that is printed as a template argument, and should not be printed again as a condition.
struct Verdict {
  static constexpr bool ok = false;
};

#ifdef CONSTSHAPE_DETAIL_PRINTS_STRING_ARGUMENTS

template <Literal>
struct Says {
  static constexpr bool ok = false;
};

/// g++ ends an error with the condition that failed, so the words go there, where the eye stops.
template <class Check>
struct Message {
  using Verdict = Says<Literal<fault_of<Check>.message.size() + 1>(fault_of<Check>.message.view())>;
};

#elif defined(CONSTSHAPE_DETAIL_PRINTS_SHORT_STRING_ARGUMENTS)

inline constexpr std::size_t row_size = 34;

/// Where the row after the one at `start` begins. Rows break between words, where they can.
constexpr std::size_t next_row(std::string_view text, std::size_t start) {
  const std::size_t full = start + row_size;
  if (full >= text.size()) return text.size();
  std::size_t end = full;
  while (end > start && text[end - 1] != ' ') --end;
  return end > start ? end : full;
}

template <Literal...>
struct Says : Verdict {};

template <class Check, std::size_t Start, Literal... Rows>
auto* rows_of() {
  constexpr std::string_view text = fault_of<Check>.message;
  constexpr std::size_t size = next_row(text, Start) - Start;
  if constexpr (size == 0)
    return static_cast<Says<Rows...>*>(nullptr);
  else
    return rows_of<Check, Start + size, Rows..., Literal<size + 1>(text.substr(Start, size))>();
}

template <class Check>
using Message = std::remove_pointer_t<decltype(rows_of<Check, 0>())>;

#else  // Only types and numbers are printed.

template <class...>
struct Facts : Verdict {};

template <class Check, std::size_t I>
struct FactAt {
  static constexpr Phrase phrase = fault_of<Check>.facts.items[I];

  template <std::size_t... J>
  static auto* spell(std::index_sequence<J...> /*positions*/) {
    using Template = FactTemplate<phrase.label>;
    if constexpr (phrase.count > 0)
      return static_cast<typename Template::template Of<phrase.numbers[J]...>*>(nullptr);
    else
      return static_cast<typename Template::template Of<phrase.text.c_str()[J]...>*>(nullptr);
  }
  using Pointer = decltype(spell(std::make_index_sequence<(phrase.count > 0 ? phrase.count : phrase.text.size())>{}));
};

template <class Check, std::size_t... I>
Facts<std::remove_pointer_t<typename FactAt<Check, I>::Pointer>...>* facts_of(std::index_sequence<I...>);

template <class Check>
using Message =
    std::remove_pointer_t<decltype(facts_of<Check>(std::make_index_sequence<fault_of<Check>.facts.size>{}))>;

#endif

// NOLINTBEGIN(readability-function-cognitive-complexity): it is a flat table
template <FaultKind Kind, class Details>
constexpr bool Error<Kind, Details>::report() {
  using K = FaultKind;
  using Program = typename Details::Verdict;
  if constexpr (Kind == K::extent_below_one)
    static_assert(Program::ok, "constshape: a dimension must be at least 1. Check the arithmetic that gives it.");
  if constexpr (Kind == K::overflow)
    static_assert(Program::ok,
                  "constshape: a size or a count is too large to represent. Use a smaller tensor or layer.");
  if constexpr (Kind == K::indivisible)
    static_assert(Program::ok,
                  "constshape: a size does not divide evenly. Make it a multiple of the divisor; on a Dim, floor_div "
                  "and ceil_div round.");
  if constexpr (Kind == K::malformed_shape)
    static_assert(Program::ok,
                  "constshape: a shape needs one extent for each axis, the batch included, and at most 6 axes, with "
                  "distinct names of 1 to 12 "
                  "characters from a-z, 0-9 and _.");
  if constexpr (Kind == K::window_too_large)
    static_assert(Program::ok,
                  "constshape: the window is larger than its input, so no output is left. Use a window that fits (for "
                  "a pool, a global pool) or a larger input; TfSame compiles, but gives another size.");
  if constexpr (Kind == K::bad_option)
    static_assert(Program::ok,
                  "constshape: an option has a value that the layer cannot take. Sizes and strides start at 1, pads "
                  "at 0, and options that exclude each other cannot both be given.");
  if constexpr (Kind == K::missing_option)
    static_assert(Program::ok,
                  "constshape: this option has no default, and is missing or out of order. Give the value that the "
                  "network was trained with.");
  if constexpr (Kind == K::wrong_list_length)
    static_assert(Program::ok,
                  "constshape: a list has the wrong number of entries. Give one for each axis, or a single number.");
  if constexpr (Kind == K::unwanted_pad)
    static_assert(Program::ok,
                  "constshape: this policy chooses its own pads. Remove the pad, or name a policy that takes one: "
                  "TorchDown, TorchUp, CaffeDown or CaffeUp.");
  if constexpr (Kind == K::wrong_layout)
    static_assert(Program::ok,
                  "constshape: the layer cannot take this layout. Windows need an image such as NHWC or NCHW, and "
                  "dense needs flatten before it.");
  if constexpr (Kind == K::mixed_layouts)
    static_assert(Program::ok,
                  "constshape: two layouts meet, and nothing is transposed or broadcast silently. Convert one with "
                  "to_layout or broadcast_like.");
  if constexpr (Kind == K::mixed_elements)
    static_assert(Program::ok, "constshape: two element types meet. Convert one with quantize, dequantize or cast.");
  if constexpr (Kind == K::wrong_element)
    static_assert(Program::ok,
                  "constshape: the element type does not fit. Indices are int32, quantize takes float or int8, "
                  "dequantize takes int8, and only an int8 tensor has a scale and a zero point.");
  if constexpr (Kind == K::mismatched_extent)
    static_assert(Program::ok,
                  "constshape: the inputs differ along an axis. Give both branches the same policy and stride, crop "
                  "or pad one, or expand an extent of 1 with broadcast_like.");
  if constexpr (Kind == K::misfit_operand)
    static_assert(Program::ok,
                  "constshape: an operand has another extent than the layer's other operands call for. Correct it, or "
                  "the order of its axes.");
  if constexpr (Kind == K::unknown_axis)
    static_assert(Program::ok,
                  "constshape: the tensor has no such axis, or it is listed twice, or given as a number. Name each "
                  "axis of its layout once, as in Axis::C.");
  if constexpr (Kind == K::out_of_range)
    static_assert(Program::ok,
                  "constshape: a position lies outside the tensor, or selects nothing. Keep within the limit.");
  if constexpr (Kind == K::bad_reshape)
    static_assert(Program::ok,
                  "constshape: a reshape keeps the number and the order of the elements, and -1 may not change the "
                  "batch. Correct the target, or reorder with to_layout.");
  if constexpr (Kind == K::bad_name)
    static_assert(Program::ok,
                  "constshape: a layer with parameters, or in int8 with a scale of its own, needs a name, and a name "
                  "has at most 255 characters.");
  if constexpr (Kind == K::duplicate_name)
    static_assert(Program::ok,
                  "constshape: two layers, inputs or outputs have this name. Rename one (in a loop: name / index), or "
                  "write shared(name) "
                  "to reuse the weights of the first.");
  if constexpr (Kind == K::unknown_name)
    static_assert(Program::ok,
                  "constshape: no layer, input or output has this name. Check its spelling; parts joined with / have a "
                  "dot between.");
  if constexpr (Kind == K::bad_sharing)
    static_assert(Program::ok,
                  "constshape: layers that share weights must be of one sort, with weights of one shape. Match their "
                  "options and channels, or give each its own name.");
  if constexpr (Kind == K::requirement)
    static_assert(Program::ok,
                  "constshape: a rule that a block states with require does not hold. Give it an input that fits.");
  if constexpr (Kind == K::too_many_layers)
    static_assert(Program::ok,
                  "constshape: the network has more layers than the limit. Split it into several networks.");
  if constexpr (Kind == K::untraceable)
    static_assert(Program::ok,
                  "constshape: if an error comes before this one, mend that alone. If none does, the compiler cannot "
                  "evaluate the network function: see that it and its blocks are constexpr and stay within their "
                  "arrays. Past 4000 layers, raise -fconstexpr-ops-limit or -fconstexpr-steps; the most is 8192. "
#ifdef CONSTSHAPE_DETAIL_NVCC
                  "nvcc cannot evaluate for (int i = 0; int x : list), so declare i before the loop. "
#endif
                  "For the reason, define CONSTSHAPE_SHOW_TRACE.");
  if constexpr (Kind == K::no_tensor)
    static_assert(
        Program::ok,
        "constshape: a list of tensors is empty, or a Tensor was never assigned. Give each layer at least one tensor.");
  if constexpr (Kind == K::wrong_signature)
    static_assert(Program::ok,
                  "constshape: the arguments do not fit. A network function takes one Tensor for each input shape and "
                  "returns a Tensor or outputs(...); run takes each input, then each output.");
  if constexpr (Kind == K::unexpected_shape)
    static_assert(Program::ok,
                  "constshape: the shape is not the one expected. Correct the expectation or the layers before it.");
  if constexpr (Kind == K::wrong_view)
    static_assert(Program::ok,
                  "constshape: a buffer has the wrong shape, element type or constness. Declare it from the shape that "
                  "it must have, such as Buffer<float, Net::Output>.");
  if constexpr (Kind == K::no_view)
    static_assert(Program::ok,
                  "constshape: no such view can be made. Name a temporary first, and wrap a pointer in a View. Use a "
                  "StridedView for gaps or column-major order. Other libraries' arrays need opencv.hpp, eigen.hpp or "
                  "mdspan.hpp.");
  if constexpr (Kind == K::wrong_arena)
    static_assert(Program::ok,
                  "constshape: the arena is too small, or its type is not aligned to 4 bytes. Declare it as a "
                  "micro::Arena<Net>.");
  if constexpr (Kind == K::wrong_weights)
    static_assert(Program::ok,
                  "constshape: the embedded weights were made for another network, or by a later release. Embed them "
                  "again.");
  if constexpr (Kind == K::no_kernel)
    static_assert(Program::ok,
                  "constshape: the engine cannot run this layer. Arithmetic needs float (see cast and dequantize) "
                  "or, for most layers, int8; and a layer of your own must be listed: Engine<Net, YourLayer>.");
  if constexpr (Kind == K::over_budget)
    static_assert(Program::ok,
                  "constshape: the network needs more than its budget allows. Start with the layer that costs most.");
  if constexpr (Kind == K::finding)
    static_assert(Program::ok,
                  "constshape: the review has a finding at this layer. Mend it, or accept it with "
                  "Waive<\"layer\", FindingKind::kind>.");
  if constexpr (Kind == K::different_layers)
    static_assert(Program::ok, "constshape: the two networks differ, first at this layer. Make it the same in both.");
  if constexpr (Kind == K::unchecked_number)
    static_assert(Program::ok,
                  "constshape: a plain number cannot be checked, so it is refused in a shape, and in a difference or a "
                  "quotient with a dimension. Write "
                  "the number as Dim<2>{} or 2_c; for an index, use floor_div or the dimension's ::value.");
  if constexpr (Kind == K::no_policy)
    static_assert(Program::ok,
                  "constshape: the layer needs a padding policy after its input: TfSame{} or TfValid{} for Keras, "
                  "TorchDown{} for PyTorch, CaffeDown{} or CaffeUp{} for Caffe.");
  if constexpr (Kind == K::unknown_option)
    static_assert(Program::ok,
                  "constshape: the layer has no option of this name. Keras's and PyTorch's have other names here: see "
                  "the call to write.");
  if constexpr (Kind == K::wrong_arguments)
    static_assert(
        Program::ok,
        "constshape: an argument of the layer is missing, out of place or of another type: see the call to write.");
  if constexpr (Kind == K::not_portable)
    static_assert(Program::ok,
                  "constshape: the framework cannot place this layer's windows in the same way. Pad its input with a "
                  "layer of its own, or use another input size.");
  if constexpr (Kind == K::wrong_map)
    static_assert(Program::ok,
                  "constshape: the map must have each input and output by its exact name, and no more. Add each as "
                  "port<name>(tensor).");
  if constexpr (Kind == K::bad_state)
    static_assert(Program::ok,
                  "constshape: each state needs one update, of its own shape. Call update_state(state, next) once.");
  if constexpr (Kind == K::no_convention)
    static_assert(Program::ok,
                  "constshape: the layer needs the convention that it was trained with, after its input: TorchGates{}, "
                  "KerasGates{} or OnnxGates{}.");
  if constexpr (Kind == K::needs_whole_clip)
    static_assert(Program::ok,
                  "constshape: a Stream has one hop at a time, and cannot run this layer. Use one with a window that "
                  "slides forwards, or end the network before it.");
  if constexpr (Kind == K::bad_hop)
    static_assert(Program::ok,
                  "constshape: the hop does not give this layer a whole number of strides. Make it a multiple of "
                  "least_hop.");
  if constexpr (Kind == K::unsolved)
    static_assert(Program::ok,
                  "constshape: the search for input sizes has no answer. Ask about a smaller part of the network, "
                  "whose output is an image. If a block reads the size, give an input nearer to the answer.");
  return true;
}
// NOLINTEND(readability-function-cognitive-complexity)

#endif

/// For a function: `if constexpr (Check::failed) ErrorOf<Check>::report();`. It is one step shorter than `Report`.
template <class Check>
using ErrorOf = Error<fault_of<Check>.kind, Message<Check>>;

/// Naming a member of this reports `Check::fault()` if `Check::failed`. The class stays valid, so no second error
/// follows: `report` is named, which instantiates it, but is never evaluated. Compilers print every template between
/// this one and the user's line, so public aliases name it directly.
template <class Check, bool Failed = Check::failed>
struct Report : Check {
  using Done = void;
};

template <class Check>
struct Report<Check, true> : Check {
  static_assert(Check::failed || ErrorOf<Check>::report());
  using Done = void;
};

}  // namespace constshape::detail
