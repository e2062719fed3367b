#pragma once

#include <constshape/config/compiler.hpp>
#include <constshape/diagnostics/facts.hpp>
#include <constshape/diagnostics/text.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace constshape {

/// What went wrong. docs/errors.md has an example of each, and error.hpp a sentence.
enum class FaultKind : std::uint8_t {
  none,               ///< There is no fault.
  extent_below_one,   ///< A dimension is 0 or negative.
  overflow,           ///< A size or a count is too large to represent.
  indivisible,        ///< A size does not divide evenly.
  malformed_shape,    ///< A shape has too many axes, or bad names for them.
  window_too_large,   ///< A window leaves no output.
  bad_option,         ///< An option has a value that the layer cannot take.
  missing_option,     ///< An option that has no default is left out.
  wrong_list_length,  ///< A list does not have an entry for each axis.
  unwanted_pad,       ///< A pad is given to a policy that chooses its own.
  wrong_layout,       ///< The layer cannot take its input's layout.
  mixed_layouts,      ///< Tensors of two layouts meet.
  mixed_elements,     ///< Tensors of two element types meet.
  wrong_element,      ///< The layer cannot take its input's element type.
  mismatched_extent,  ///< Tensors that meet differ along an axis.
  unknown_axis,       ///< The tensor has no such axis, or it is listed twice.
  out_of_range,       ///< A position lies outside the tensor.
  bad_reshape,        ///< A reshape would change the number or the order of the elements.
  bad_name,           ///< A name is missing or too long.
  duplicate_name,     ///< Two layers have one name.
  unknown_name,       ///< No layer has the name that is asked for.
  bad_sharing,        ///< A layer cannot reuse the weights that it names.
  requirement,        ///< A `require` does not hold.
  too_many_layers,    ///< The network passes `max_layers`.
  untraceable,        ///< The compiler cannot evaluate the function.
  no_tensor,          ///< A `Tensor` is used before it is assigned.
  wrong_signature,    ///< The function does not take these inputs, or return tensors.
  unexpected_shape,   ///< An `expect_shape` does not hold.
  wrong_view,         ///< A view or a buffer has the wrong shape or type.
  no_kernel,          ///< The engine cannot run a layer.
  wrong_arena,        ///< The memory for a `micro::Engine` is too small or not aligned.
  wrong_weights,      ///< Embedded weights were written for another network.
  over_budget,        ///< An `expect_budget` does not hold.
  finding,            ///< An `expect_clean` does not hold.
  different_layers,   ///< Two networks were expected to be the same.
  no_view,            ///< A view cannot be made of this object.
  unchecked_number,   ///< A dimension meets a plain number in a difference or a quotient.
  no_policy,          ///< A layer with windows is given no padding policy.
  unknown_option,     ///< The layer has no such option. It may have another name for it.
  wrong_arguments,    ///< A layer is called with other arguments than it takes.
  not_portable,       ///< An `expect_portable` does not hold.
  unsolved,           ///< A search for input sizes has no answer.
  wrong_map,          ///< The map that `run` is given does not have each input and output by name.
  misfit_operand,     ///< An operand of a product, an attention or a rotation does not fit the others.
  bad_state,          ///< A state has no update, several, or one of another shape.
  no_convention,      ///< A recurrent layer is not told whose gates it has.
  needs_whole_clip,   ///< A layer cannot be part of a `Stream`.
  bad_hop,            ///< A stride does not divide the frames that the hop of a `Stream` gives it.
};

/// Where something is written in the user's source.
struct SourceLine {
  const char* file = "";  ///< Its path, as the compiler was given it.
  int line = 0;           ///< Counted from 1.

  /// As a default argument, gives the line of the call.
  static constexpr SourceLine here(const char* file = CONSTSHAPE_DETAIL_CALLER_FILE,
                                   int line = CONSTSHAPE_DETAIL_CALLER_LINE) {
    return {file, line};
  }
};

namespace detail {
using Phrases = std::initializer_list<Phrase>;

struct FactList {
  static constexpr std::size_t capacity = 14;

  Phrase items[capacity];
  std::size_t size = 0;

  constexpr void add(const Phrase& fact) {
    if (size < capacity) items[size++] = fact;
  }
  constexpr const Phrase* begin() const { return items; }
  constexpr const Phrase* end() const { return items + size; }
};
}  // namespace detail

/// What a compiler error says, as a value.
struct Fault {
  FaultKind kind = FaultKind::none;  ///< What went wrong.
  Text<255> layer;                   ///< Empty if the layer has no name.
  SourceLine where;                  ///< Where the layer is declared.
  Text<720> message;                 ///< The sentences of the error.
  detail::FactList facts;            ///< Not part of the interface: use `fact`.

  constexpr explicit operator bool() const { return kind != FaultKind::none; }

  /// A labelled part of the message, such as "axis", "window" or "input". Empty if there is none.
  constexpr std::string_view fact(std::string_view label) const {
    for (const detail::Phrase& item : facts)
      if (detail::label_names[static_cast<int>(item.label)] == label) return item.text;
    return {};
  }
};

namespace detail {

constexpr void append(Fault& fault, Phrases phrases) {
  for (const Phrase& phrase : phrases) {
    fault.message << phrase.text;
    if (phrase.label != Label::none) fault.facts.add(phrase);
  }
}

constexpr Fault make_fault(FaultKind kind, Phrases phrases) {
  Fault fault;
  fault.kind = kind;
  append(fault, phrases);
  return fault;
}

constexpr std::string_view file_name(std::string_view path) {
  std::size_t start = path.size();
  while (start > 0 && path[start - 1] != '/' && path[start - 1] != '\\') --start;
  return path.substr(start);
}

/// Says "conv `stem` (app.cpp:12)". A layer with no name goes by its kind, and an alias, which has no line, by its
/// name.
constexpr void append_layer(Fault& fault, std::string_view kind, std::string_view name, SourceLine where) {
  if (name.empty() || where.line == 0)
    append(fault, {say(name.empty() ? kind : name, Label::layer)});
  else
    append(fault, {kind, " `", say(name, Label::layer), "`"});
  if (where.line > 0) append(fault, {" (", say(file_name(where.file)), ":", say(where.line, Label::line), ")"});
}

/// Opens the message with the layer.
constexpr Fault locate(const Fault& cause, std::string_view kind, std::string_view name, SourceLine where) {
  Fault fault;
  fault.kind = cause.kind;
  fault.layer << name;
  fault.where = where;
  append_layer(fault, kind, name, where);
  fault.message << ": " << cause.message;
  for (const Phrase& fact : cause.facts) fault.facts.add(fact);
  return fault;
}

}  // namespace detail
}  // namespace constshape
