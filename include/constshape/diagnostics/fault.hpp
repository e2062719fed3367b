#pragma once

#include <constshape/diagnostics/facts.hpp>
#include <constshape/diagnostics/text.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace constshape {

/// What went wrong. error.hpp has a sentence for each.
enum class FaultKind : std::uint8_t {
  none,
  extent_below_one,
  overflow,
  indivisible,
  malformed_shape,
  window_too_large,
  bad_option,
  missing_option,
  wrong_list_length,
  unwanted_pad,
  wrong_layout,
  mixed_layouts,
  mixed_elements,
  wrong_element,
  mismatched_extent,
  unknown_axis,
  out_of_range,
  bad_reshape,
  bad_name,
  duplicate_name,
  unknown_name,
  bad_sharing,
  requirement,
  too_many_layers,
  untraceable,
  no_tensor,
  wrong_signature,
  unexpected_shape,
  wrong_view,
  no_kernel,
  wrong_arena,
  wrong_weights,
  over_budget,
  finding,
  different_layers,
};

/// Where something is written in the user's source.
struct SourceLine {
  const char* file = "";
  int line = 0;

  /// As a default argument, gives the line of the call.
  static constexpr SourceLine here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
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
  FaultKind kind = FaultKind::none;
  Text<255> layer;  ///< Empty if the layer has no name.
  SourceLine where;
  Text<720> message;
  detail::FactList facts;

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
