#include "core/spelling.hpp"

#include <constshape/diagnostics/printable.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <initializer_list>

namespace constshape::tool {
namespace {

/// The fewest digits that read back as the same value.
template <class Real>
std::string shortest(Real value) {
  std::array<char, 40> digits{};
  const auto format = value == 0 || (std::abs(value) >= Real{0.001F} && std::abs(value) < Real{1e6F})
                          ? std::chars_format::fixed
                          : std::chars_format::scientific;
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, format).ptr);
  if (const std::size_t zero = text.find("e-0"); zero != std::string::npos) text.erase(zero + 2, 1);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

template <class T>
std::string spell_per_axis(const detail::PerAxisOf<T>& list) {
  const std::span values(list.values, static_cast<std::size_t>(std::clamp(list.count, 1, max_rank)));
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return spell(values[0]);
  std::vector<std::string> entries;
  for (const T value : values) entries.push_back(spell(value));
  return "{" + joined(entries) + "}";
}

template <class Enum>
std::string enumerator(const char* type, Enum value, std::initializer_list<const char*> names) {
  return std::string("cs::") + type + "::" + names.begin()[static_cast<int>(value)];
}

}  // namespace

std::string spell(bool value) { return value ? "true" : "false"; }
std::string spell(std::int64_t value) { return value == unset ? "cs::unset" : std::to_string(value); }
std::string spell(double value) { return shortest(value); }
std::string spell(const PerAxis& values) { return spell_per_axis(values); }
std::string spell(const Factors& values) { return spell_per_axis(values); }
std::string spell(Element element) { return "cs::Element::" + std::string(detail::facts(element).name); }
std::string spell(const AnyPolicy& policy) { return "cs::" + std::string(policy.name) + "{}"; }
std::string spell(const AnyGates& gates) { return "cs::" + std::string(gates.name) + "{}"; }

std::string spell(float value) {
  if (std::isnan(value)) return "std::numeric_limits<float>::quiet_NaN()";
  if (std::isinf(value)) return (value < 0 ? "-" : "") + std::string("std::numeric_limits<float>::infinity()");
  return shortest(value) + "F";
}

std::string spell(Axis axis) {
  const std::string text(to_text(axis).view());
  return detail::is_numbered(axis) ? "cs::axis(" + text + ")" : "cs::Axis::" + text;
}

std::string spell(const Axes& axes) {
  std::vector<std::string> entries;
  for (const Axis axis : axes) entries.push_back(spell(axis));
  return entries.size() == 1 ? entries[0] : "{" + joined(entries) + "}";
}

std::string spell(Layout layout) {
  return enumerator("Layout", layout, {"none", "named", "nc", "ncw", "nwc", "nchw", "nhwc", "ncdhw", "ndhwc"});
}

std::string spell(PadMode mode) { return enumerator("PadMode", mode, {"constant", "reflect", "symmetric", "edge"}); }

std::string spell(Coordinates coordinates) {
  return enumerator("Coordinates", coordinates,
                    {"asymmetric", "half_pixel", "align_corners", "pytorch_half_pixel", "half_pixel_symmetric",
                     "tf_half_pixel_for_nn"});
}

std::string spell(Rounding rounding) {
  return enumerator("Rounding", rounding, {"floor", "ceil", "half_down", "half_up"});
}

std::string spell(MaskedRow row) { return enumerator("MaskedRow", row, {"zeros", "nan"}); }
std::string spell(OutOfRange outcome) { return enumerator("OutOfRange", outcome, {"zeros", "error"}); }
std::string spell(Pairs pairs) { return enumerator("Pairs", pairs, {"halves", "neighbours"}); }
std::string spell(Spectrum output) { return enumerator("Spectrum", output, {"complex", "magnitude", "power"}); }

std::string spell(WindowFunction function) {
  return enumerator("WindowFunction", function,
                    {"rectangular", "periodic_hann", "symmetric_hann", "periodic_hamming", "symmetric_hamming",
                     "periodic_blackman", "symmetric_blackman", "periodic_root_hann", "symmetric_root_hann"});
}

std::string spell(BlockOrder order) { return enumerator("BlockOrder", order, {"dcr", "crd"}); }
std::string spell(Direction direction) { return enumerator("Direction", direction, {"forward", "backward", "both"}); }

std::string spell(CellActivation function) {
  return enumerator("CellActivation", function,
                    {"tanh", "sigmoid", "relu", "linear", "hard_sigmoid_fifth", "hard_sigmoid_sixth"});
}

std::string spell_type(const ShapeValue& shape, Element element) {
  constexpr const char* templates[] = {"Shape", "Named", "Nc", "Ncw", "Nwc", "Nchw", "Nhwc", "Ncdhw", "Ndhwc"};
  std::vector<std::string> extents;
  extents.reserve(shape.extents().size());
  for (int i = 0; i < shape.rank(); ++i)
    extents.push_back(shape.layout() == Layout::named
                          ? "cs::Along<" + spell(shape.axis_at(i)) + ", " + spell(shape[i]) + ">"
                          : spell(shape[i]));
  std::string type = std::string("cs::") + templates[static_cast<int>(shape.layout())] + "<" + joined(extents) + ">";
  if (element == Element::float32) return type;
  return "cs::Of<" +
         (element == Element::boolean ? "bool" : "std::" + std::string(detail::facts(element).name) + "_t") + ", " +
         type + ">";
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  while (!text.empty()) {
    const auto character = detail::first_utf8_character(text);
    const std::size_t size = character ? character->size : 1;
    if (!character || detail::is_control_character(character->code)) {
      // Three octal digits end an escape, whereas a hexadecimal one would swallow the letters after it.
      for (const char byte : text.substr(0, size)) {
        literal += '\\';
        for (const int shift : {6, 3, 0})
          literal += static_cast<char>('0' + (static_cast<unsigned char>(byte) >> shift & 7));
      }
    } else {
      if (text[0] == '"' || text[0] == '\\' || (text[0] == '?' && literal.back() == '?')) literal += '\\';
      literal += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return literal + '"';
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

}  // namespace constshape::tool
