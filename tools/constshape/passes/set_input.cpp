#include <algorithm>
#include <charconv>
#include <cmath>

#include "ir/input_shapes.hpp"
#include "ir/source.hpp"
#include "passes/cut.hpp"

namespace constshape::tool::ir {
namespace {

std::string_view trimmed(std::string_view text, std::string_view marks) {
  text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  return text.substr(0, text.find_last_not_of(marks) + 1);
}

template <class T>
std::optional<Number> parsed(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional<Number>(value) : std::nullopt;
}

Number parse_element(std::string_view text, Type type) {
  if (type == Type::boolean) {
    if (text == "true" || text == "True" || text == "1") return true;
    if (text == "false" || text == "False" || text == "0") return false;
    throw Refusal(quote(text) + " is neither true nor false, and the input is a bool");
  }
  const std::optional<Number> value = is_real(type) ? parsed<double>(text) : parsed<std::int64_t>(text);
  if (!value)
    throw Refusal(quote(text) + (is_real(type) ? " is not a number" : " is not a whole number") +
                  ", and the input is of " + name_of(type));
  const Number held = held_as(type, *value);
  if (is_real(type) ? std::isfinite(held.real) != std::isfinite(value->real) : held.real != value->real)
    throw Refusal(quote(text) + " does not fit in " + name_of(type));
  return held;
}

/// An open batch is 1, as for any input, and the length of a list is that of the value.
Extents extents_for(const Slot& slot, std::int64_t count, const std::string& shape) {
  if (!shape.empty()) return InputShapes({shape}).take(slot.name, slot.extents);
  Extents extents = slot.extents.value_or(Extents{dynamic, dynamic});
  if (!extents.empty() && extents[0] == dynamic) extents[0] = extents.size() == 1 ? count : 1;
  if (std::ranges::count(extents, dynamic) > 0)
    throw Refusal("the model leaves the input's shape open. Give it too, with --input-shape NAME=SHAPE");
  return extents;
}

}  // namespace

void set_input(Slot& slot, std::string_view value, const std::string& shape) {
  if (!is_supported(slot.type)) throw Refusal("the input is of " + name_of(slot.type));
  std::vector<Number> elements;
  for (std::size_t start = 0; start <= value.size();) {
    const std::size_t end = std::min(value.find(',', start), value.size());
    // The value of an int8 input is its element, as in an npy file.
    const Number x =
        parse_element(trimmed(value.substr(start, end - start), " []()"), slot.quantization ? Type::int8 : slot.type);
    elements.push_back(slot.quantization ? double{slot.quantization->dequantize(static_cast<std::int8_t>(x.integer))}
                                         : x);
    start = end + 1;
  }
  const Extents extents = extents_for(slot, std::ssize(elements), shape);
  if (elements.size() > 1 && std::ssize(elements) != count_of(extents))
    throw Refusal("it has " + std::to_string(elements.size()) + " values, and the input is " + text_of(extents) +
                  ". Give one value for all its elements, or one for each");
  const Type type = slot.quantization ? Type::float32 : slot.type;
  slot.constant = elements.size() == 1 ? filled(type, extents, elements[0]) : listed(type, extents, elements);
}

}  // namespace constshape::tool::ir
