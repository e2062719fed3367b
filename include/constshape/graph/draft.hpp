#pragma once

#include <constshape/config/compiler.hpp>
#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/graph.hpp>
#include <constshape/graph/name.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/graph/tensor.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace constshape {

/// One axis or several: `Axis::C`, `{Axis::H, Axis::W}`.
class Axes {
 public:
  constexpr Axes() = default;
  constexpr Axes(Axis axis) { push_back(axis); }
  constexpr Axes(std::initializer_list<Axis> axes) {
    for (const Axis axis : axes) push_back(axis);
  }

  // A number is a fault, which says what to write.
  constexpr Axes(std::integral auto /*number*/) { push_back(detail::bare_number); }
  template <std::integral Number>
  constexpr Axes(std::initializer_list<Number> /*numbers*/) : Axes(Number{}) {}

  /// One more than any tensor has is kept, so that a list that is too long is still refused.
  constexpr void push_back(Axis axis) {
    if (size_ <= max_rank) axes_[size_++] = axis;
  }

  constexpr int size() const { return size_; }
  constexpr const Axis* begin() const { return axes_; }
  constexpr const Axis* end() const { return axes_ + size_; }

 private:
  Axis axes_[max_rank + 1]{};
  int size_ = 0;
};

namespace detail {

constexpr Fault axis_by_number(const ShapeValue& in) {
  return make_fault(FaultKind::unknown_axis,
                    {"an axis is given as a number, whose meaning would change with the layout. Its input is ", say(in),
                     in.layout() == Layout::none    ? ", so write axis(0), axis(1) and so on."
                     : in.layout() == Layout::named ? ", so write axis(\"name\")."
                                                    : ", so write Axis::C or another of those names."});
}

/// Returned from a check it is `false`, and from a layer it is the layer's input.
struct Refusal {
  Tensor input;
  constexpr operator Tensor() const { return input; }
  constexpr operator bool() const { return false; }
};

/// A layer that is being checked. Its node starts with the input's shape and element type. The layer's rule edits it,
/// and ends with `commit` or `refuse`.
class Draft {
 public:
  constexpr Draft(const LayerName& name, const char* kind, const Operator& op, Tensor x)
      : Draft(name, kind, op, x, x.graph_ ? x.graph_->nodes_[x.id_] : Graph::no_node) {}

#ifdef CONSTSHAPE_DETAIL_NVCC
  /// Once a local reference has been bound to an lvalue, nvcc 12.2 loses the list of a later `for (... : {1, 2})`, or
  /// crashes. Binding one to a temporary puts it right, so every layer ends with that.
  constexpr ~Draft() { [[maybe_unused]] const int& temporary = 0; }
#endif

  const ShapeValue in;
  const LayoutFacts layout;
  Node node;

  /// What a layer returns after one of the checks below has refused it.
  constexpr Tensor input() const { return x_; }

  /// Whether the layer's own fault would be dropped, so that explaining it would waste the compiler's steps.
  constexpr bool follows_fault() const { return Graph::follows_fault(x_); }

  /// Checks a second tensor that the layer reads or measures.
  constexpr bool needs_tensor(Tensor other) const {
    if (other.graph_ || !x_.graph_) return x_.graph_ != nullptr;
    if (other.lost_at_.line == 0) return refuse(Graph::why_lost(other));
    x_.graph_->record(Graph::why_lost(other));
    return false;
  }

  constexpr void add_input(Tensor x) {
    if (x_.graph_) x_.graph_->edges_.push_back(x.id_);
    ++node.inputs.count;
  }

  /// Stores a struct with no padding, or adds one to those that the layer has.
  template <class Options>
  constexpr void add_options(const Options& options) {
    if (!x_.graph_) return;
    const Serialized<Options> stored = serialize(options);
    constexpr auto count = static_cast<int>(Serialized<Options>::count);
    node.options.first = x_.graph_->words_.size() - node.options.count;
    node.options.count += count;
    x_.graph_->words_.append(stored.words, count);
  }

  /// Sizes the tensor of the operator's role at `slot`.
  constexpr void add_weights(int slot, std::int64_t count) {
    std::int64_t& total = node.op->roles[slot].use == RoleFacts::Use::statistic ? node.statistics : node.parameters;
    total = (node.counts[slot] = count) > overflowed - total ? overflowed : total + count;
    if (node.element == Element::int8) node.weight_element = Element::int8;
  }

  constexpr Tensor commit() {
    const int id = x_.graph_ ? x_.graph_->add(name_, node) : -1;
    return id < 0 ? x_ : Tensor(x_.graph_, id);
  }

  /// For a layer with several `outputs`: adds the one after `last`, which it added last. They are named "name.1",
  /// "name.2"...
  constexpr Tensor commit_next(Tensor last, const ShapeValue& shape, Element element) const {
    if (follows_fault()) return x_;
    const int index = Graph::node_of(last).output + 1;
    const int id =
        x_.graph_->add_output({name_.view().empty() ? Name() : name_ / index, name_.where}, last.id_, shape, element);
    return id < 0 ? x_ : Tensor(x_.graph_, id);
  }

  constexpr Refusal refuse(const Fault& cause) const {
    if (!follows_fault()) x_.graph_->refuse(name_, node, cause);
    return {x_};
  }

  constexpr Refusal refuse(FaultKind kind, Phrases phrases) const {
    return follows_fault() ? Refusal{x_} : refuse(make_fault(kind, phrases));
  }

  constexpr Refusal refuse_missing(std::string_view option, const Phrase& help = "") const {
    return refuse(
        FaultKind::missing_option,
        {"the option .", say(option, Label::option),
         " has no default, and is missing or out of order. Give the value that the network was trained with.", help});
  }

  /// Checks an option that counts something.
  constexpr bool at_least(std::int64_t least, std::string_view option, std::int64_t value) const {
    if (value == unset) return refuse_missing(option);
    return value >= least ||
           refuse(FaultKind::bad_option, {".", say(option, Label::option), " is ", say(value, Label::value),
                                          ". Make it at least ", say(least, Label::limit), "."});
  }

  constexpr bool at_most(std::int64_t most, std::string_view option, std::int64_t value) const {
    return value <= most ||
           refuse(FaultKind::bad_option, {".", say(option, Label::option), " is ", say(value, Label::value),
                                          ". Make it at most ", say(most, Label::limit), "."});
  }

  constexpr Refusal refuse_not_finite(std::string_view option) const {
    return refuse(FaultKind::bad_option, {say(option, Label::option), " is infinite or NaN. Give it a finite value."});
  }

  constexpr bool finite(std::string_view option, const auto& value) const {
    return is_finite(value) || refuse_not_finite(option);
  }

  constexpr bool divides(std::string_view what, std::int64_t value, std::string_view by, std::int64_t divisor) const {
    return value % divisor == 0 ||
           refuse(FaultKind::indivisible,
                  {say(what, Label::option), " (", say(value, Label::value), ") must divide by ", by, " (",
                   say(divisor, Label::divisor), "). Change one of them."});
  }

  constexpr bool needs_image() const {
    return layout.spatial_rank > 0 ||
           refuse(FaultKind::wrong_layout, {"it needs an image, and its input is ", say(in), ". Give it a layout with ",
                                            "a batch, channels and spatial axes, such as NHWC or NCW; reshape can."});
  }

  constexpr bool needs_axes() const {
    return node.axes != 0 || refuse(FaultKind::unknown_axis, {"no axis is listed. Name at least one."});
  }

  /// Adds an axis of the input to `node.axes`.
  constexpr bool select(Axis axis) {
    const int position = in.position(axis);
    if (position < 0 && axis == bare_number) return refuse(axis_by_number(in));
    if (position < 0)
      return refuse(FaultKind::unknown_axis, {"its input, ", say(in), ", has no axis ", say(axis), ". Its axes are ",
                                              say_layout(in), "; name one of those."});
    if (has(node.axes, position))
      return refuse(FaultKind::unknown_axis, {"the axis ", say(axis), " is listed twice. List it once."});
    node.axes |= only(position);
    return true;
  }

  constexpr bool select(const Axes& axes) {
    for (const Axis axis : axes)
      if (!select(axis)) return false;
    return true;
  }

 private:
  constexpr Draft(const LayerName& name, const char* kind, const Operator& op, Tensor x, const Node& source)
      : in(source.shape),
        layout(layouts[static_cast<int>(in.layout())]),
        node{.op = &op,
             .element = source.element,
             .kind = kind,
             .where = name.where,
             .inputs = {x.graph_ ? x.graph_->edges_.push_back(x.id_) : 0, 1},
             .shape = source.shape},
        name_(name),
        x_(x) {}

  const LayerName& name_;
  Tensor x_;
};

}  // namespace detail
}  // namespace constshape
