// The builder's inputs, outputs, questions and reports.

#include "core/builder.hpp"

#include <algorithm>
#include <cstddef>

#include "core/recording.hpp"

namespace constshape::tool {
namespace {

template <class T>
detail::PerAxisOf<T> list_of(std::span<const T> values) {
  if (values.size() > max_rank)
    throw Refusal("an option has " + std::to_string(values.size()) + " entries, more than any tensor has axes");
  detail::PerAxisOf<T> list;
  for (const T value : values) list.values[list.count++] = value;
  return list;
}

std::string saved_type(std::string_view given, Element element) {
  constexpr std::string_view own[] = {"F32", "I8", "U8", "I16", "I32"};
  return std::string(given.empty() ? own[static_cast<int>(element)] : given);
}

}  // namespace

PerAxis per_axis(std::span<const std::int64_t> values) { return list_of(values); }
Factors factors(std::span<const double> values) { return list_of(values); }

Value Builder::input(Name name, const std::optional<Extents>& declared, Element element, std::string_view saved_as) {
  if (recording_.size() != std::ssize(recording_.inputs))
    throw Refusal("the input " + quote(name) + " follows a layer");
  if (recording_.size() == max_layers)
    throw Refusal("the model has more than " + std::to_string(max_layers) + " inputs");
  const Extents extents = recording_.input_shapes.take(name, declared);
  const Layout usual = extents.size() == 2 ? Layout::nc : Layout::none;
  const Value x = recording_.add({{}, [=, own = std::string(name)](Tracer& tracer, const Operands& /*none*/) {
                                    return tracer.input(own, extents, element, usual);
                                  }});
  if (element == Element::int8) set_quantization(x, {1, 0});
  recording_.inputs.push_back({std::string(name), x, saved_type(saved_as, element)});
  return x;
}

void Builder::output(Name name, Value x, std::string_view saved_as) {
  if (recording_.outputs.size() == max_layers)
    throw Refusal("the model has more than " + std::to_string(max_layers) + " outputs");
  recording_.outputs.push_back({std::string(name), x, saved_type(saved_as, element(x))});
}

void Builder::expect_image(Value x) { recording_.tracer().wish_for_image(recording_.operand(x), channels_); }

void Builder::limit_int64_inputs(std::int32_t most) { recording_.int64_limit = most; }

void Builder::set_quantization(Value x, Quantization quantization) { recording_.set_quantization(x, quantization); }

Extents Builder::extents(Value x) const {
  const std::optional<Stored>& constant = recording_[x].constant;
  return constant ? constant->extents : recording_.operand(x).extents();
}

int Builder::rank(Value x) const { return static_cast<int>(extents(x).size()); }

Element Builder::element(Value x) const {
  const std::optional<Stored>& constant = recording_[x].constant;
  return constant ? constant->element() : element_of(recording_.operand(x).tensor);
}

void Builder::unsupported(Name node, std::string_view op, const std::string& why) {
  recording_.unsupported.push_back(at_line(recording_.where.line) + quote(node) + " (" +
                                   detail::printable(op, detail::shown_name_bytes) + ")" +
                                   (why.empty() ? "" : ": " + why));
}

void Builder::warn(const std::string& warning) { recording_.warnings.push_back(warning); }

void Builder::locate(SourceLine where) { recording_.where = where; }

void Builder::fault(Name name, Value x, const std::string& rule) {
  const ShapeValue shape = recording_.operand(x).shape();
  Fault cause = detail::make_fault(FaultKind::requirement, {});
  cause.message << rule;
  detail::append(cause, {". Its input is ", detail::say(shape), "."});
  recording_.tracer().begin_step(recording_.size(), recording_.where);
  recording_.tracer().refuse(name, "layer", cause);
}

int Builder::position(Value x, int axis) const {
  const int count = rank(x);
  if (axis < -count || axis >= count)
    throw Refusal("a tensor with " + std::to_string(count) + " axes has no axis " + std::to_string(axis));
  return axis < 0 ? axis + count : axis;
}

Positions Builder::positions(Value x, const Positions& axes) const {
  Positions sorted;
  for (const int axis : axes) sorted.push_back(position(x, axis));
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) throw Refusal("an axis is listed twice");
  return sorted;
}

}  // namespace constshape::tool
