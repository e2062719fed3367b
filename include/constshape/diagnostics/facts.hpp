#pragma once

#include <constshape/diagnostics/text.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// A fact is a labelled part of a message. Compilers that cannot print a computed string can still print a type,
// so each label is also a template: `window<8>`, `axis<'H'>`.
// clang-format off
#define CONSTSHAPE_DETAIL_LABELS(X) \
  X(layer) X(line) X(axis) X(policy) X(option) X(value) X(limit) X(input) X(window) X(pads) X(output) X(shape) \
  X(layout) X(element) X(first) X(second) X(got) X(expected) X(divisor) X(first_used_on_line) X(closest) X(rule) \
  X(window_that_fits) X(which_gives) X(TfSame_gives) X(argument) X(smallest_input) X(input_that_works) \
  X(input_looks_like) X(cause_on_line) X(policy_that_fits) X(finding) X(write) X(framework)
// clang-format on

namespace constshape {

/// The names that appear in compiler errors. They have no other use.
namespace fact {
#define CONSTSHAPE_DETAIL_TEMPLATE(label) \
  template <auto...>                      \
  struct label;
CONSTSHAPE_DETAIL_LABELS(CONSTSHAPE_DETAIL_TEMPLATE)
#undef CONSTSHAPE_DETAIL_TEMPLATE
}  // namespace fact

namespace detail {

#define CONSTSHAPE_DETAIL_ENUMERATOR(label) label,
enum class Label : std::uint8_t { CONSTSHAPE_DETAIL_LABELS(CONSTSHAPE_DETAIL_ENUMERATOR) none };
#undef CONSTSHAPE_DETAIL_ENUMERATOR

#define CONSTSHAPE_DETAIL_STRING(label) #label,
inline constexpr std::string_view label_names[] = {CONSTSHAPE_DETAIL_LABELS(CONSTSHAPE_DETAIL_STRING) ""};
#undef CONSTSHAPE_DETAIL_STRING

template <Label>
struct FactTemplate;

#define CONSTSHAPE_DETAIL_SPECIALISATION(label) \
  template <>                                   \
  struct FactTemplate<Label::label> {           \
    template <auto... Values>                   \
    using Of = fact::label<Values...>;          \
  };
CONSTSHAPE_DETAIL_LABELS(CONSTSHAPE_DETAIL_SPECIALISATION)
#undef CONSTSHAPE_DETAIL_SPECIALISATION
#undef CONSTSHAPE_DETAIL_LABELS

/// A piece of a message. One with a label is a fact, made of its numbers or else of its characters.
struct Phrase {
  static constexpr std::size_t max_numbers = 6;

  Text<200> text;
  Label label = Label::none;
  std::int64_t numbers[max_numbers]{};
  std::size_t count = 0;

  constexpr Phrase() = default;
  constexpr Phrase(const char* string) : text(string) {}
  constexpr Phrase(std::string_view string) : text(string) {}
};

/// Names and other words from the user are cut in the middle, to keep an error short.
constexpr Phrase say(std::string_view word, Label label = Label::none, std::size_t most = 80) {
  const std::size_t half = most / 2;
  Phrase phrase;
  phrase.label = label;
  if (word.size() <= most)
    phrase.text << word;
  else
    phrase.text << word.substr(0, half) << "..." << word.substr(word.size() - half);
  return phrase;
}

/// Says "3x4x5". A template, since compilers take long to find that each other argument of `say` is not a range.
template <class Number>
constexpr Phrase say(std::span<Number> numbers, Label label = Label::none) {
  Phrase phrase;
  phrase.label = label;
  for (const std::int64_t number : numbers) {
    phrase.text << (phrase.count > 0 ? "x" : "") << number;
    if (phrase.count < Phrase::max_numbers) phrase.numbers[phrase.count++] = number;
  }
  return phrase;
}

constexpr Phrase say(const std::int64_t number, Label label = Label::none) {
  return say(std::span<const std::int64_t>(&number, 1), label);
}

}  // namespace detail
}  // namespace constshape
