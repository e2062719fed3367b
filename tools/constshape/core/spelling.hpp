#pragma once

// Values as they are written in generated C++.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/library.hpp"

namespace constshape::tool {

std::string spell(bool value);
std::string spell(std::int64_t value);
std::string spell(float value);
std::string spell(double value);
std::string spell(const PerAxis& values);
std::string spell(const Factors& values);
std::string spell(Axis axis);
std::string spell(const Axes& axes);
std::string spell(Layout layout);
std::string spell(Element element);
std::string spell(PadMode mode);
std::string spell(Coordinates coordinates);
std::string spell(Rounding rounding);
std::string spell(BlockOrder order);
std::string spell(MaskedRow row);
std::string spell(OutOfRange outcome);
std::string spell(Pairs pairs);
std::string spell(Spectrum output);
std::string spell(WindowFunction function);
std::string spell(Direction direction);
std::string spell(CellActivation function);
std::string spell(const AnyPolicy& policy);
std::string spell(const AnyGates& gates);

template <class T>
std::string spell(const std::optional<T>& value) {
  return value ? spell(*value) : "{}";
}

/// "cs::Nchw<1, 3, 224, 224>", within a `cs::Of` if the elements are not float.
std::string spell_type(const ShapeValue& shape, Element element = Element::float32);

/// A string literal, whatever bytes the text holds. It is also safe within a `//` comment.
std::string string_literal(std::string_view text);

std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// A designated initialiser of the options that differ from their defaults.
template <class Options>
class Designated {
 public:
  explicit Designated(const Options& options) : options_(options) {}

  template <class T>
  Designated& operator()(std::string_view name, T Options::* option) {
    if (const std::string value = spell(options_.*option); value != spell(Options{}.*option))
      fields_.push_back("." + std::string(name) + " = " + value);
    return *this;
  }

  /// Empty if all are at their defaults, so that the argument is left out.
  std::string text() const { return fields_.empty() ? "" : "{" + joined(fields_) + "}"; }

 private:
  const Options& options_;
  std::vector<std::string> fields_;
};

}  // namespace constshape::tool
