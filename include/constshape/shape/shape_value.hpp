#pragma once

#include <constshape/diagnostics/fault.hpp>
#include <constshape/shape/axis.hpp>
#include <constshape/shape/checked.hpp>
#include <constshape/shape/layout.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace constshape {

/// One axis of a `ShapeValue`.
struct AxisExtent {
  Axis axis;            ///< Its name.
  std::int64_t extent;  ///< Its size.
};

/// A shape as a value, for blocks, a user's own layers and run-time tools. Every shape type converts to one.
/// Nothing is checked until it reaches a layer.
class ShapeValue {
 public:
  constexpr ShapeValue() = default;

  /// `{Layout::nhwc, {1, 28, 28, 3}}`
  constexpr ShapeValue(Layout layout, std::initializer_list<std::int64_t> extents)
      : ShapeValue(layout, std::span<const std::int64_t>(extents.begin(), extents.size())) {}

  constexpr ShapeValue(Layout layout, std::span<const std::int64_t> extents) {
    for (const std::int64_t extent : extents) append(detail::facts(layout).axes[rank_ % max_rank], extent);
    miscounted_ = miscounted_ || (layout != Layout::none && rank_ != detail::facts(layout).rank);
  }

  /// `{{Axis::N, 1}, {axis("time"), 49}}`
  constexpr ShapeValue(std::initializer_list<AxisExtent> axes) {
    for (const AxisExtent& entry : axes) append(entry.axis, entry.extent);
  }

  constexpr int rank() const { return rank_; }         ///< How many axes it has.
  constexpr Layout layout() const { return layout_; }  ///< Their order.
  /// Outermost first.
  constexpr std::span<const std::int64_t> extents() const { return {extents_, static_cast<std::size_t>(rank_)}; }

  /// The axis at a position in memory, outermost first. Indexing the shape gives its extent.
  constexpr Axis axis_at(int position) const { return axes_[position]; }
  constexpr std::int64_t operator[](int position) const { return extents_[position]; }
  constexpr std::int64_t& operator[](int position) { return extents_[position]; }

  /// The place of an axis in memory order, or -1 if there is no such axis.
  constexpr int position(Axis axis) const {
    int found = rank_ - 1;
    while (found >= 0 && axes_[found] != axis) --found;
    return found;
  }

  /// The size along an axis, or 0 if there is no such axis.
  constexpr std::int64_t extent(Axis axis) const { return position(axis) < 0 ? 0 : extents_[position(axis)]; }

  /// The number of elements.
  constexpr std::int64_t size() const {
    std::int64_t product = 1;
    for (int i = 0; i < rank_; ++i)
      product = extents_[i] < 1
                    ? 0
                    : (product > detail::overflowed / extents_[i] ? detail::overflowed : product * extents_[i]);
    return product;
  }

  /// This shape with another extent along `axis`. Malformed if it has no such axis.
  constexpr ShapeValue with(Axis axis, std::int64_t extent) const {
    ShapeValue changed = *this;
    if (position(axis) < 0)
      changed.miscounted_ = true;
    else
      changed[position(axis)] = extent;
    return changed;
  }

  /// Adds an innermost axis. A numbered one takes the number of its place.
  constexpr void append(Axis axis, std::int64_t extent) {
    if (rank_ == max_rank) {
      miscounted_ = true;
      return;
    }
    axes_[rank_] = detail::is_numbered(axis) ? constshape::axis(rank_) : axis;
    extents_[rank_++] = extent;
    layout_ = classify();
  }

  /// Whether there was an extent for each axis, and the axes are distinct, and all named or all numbered.
  constexpr bool well_formed() const { return !miscounted_ && (layout_ != Layout::named || has_distinct_names()); }

  /// Whether both have the same axes in the same order, whatever their extents.
  constexpr bool same_axes(const ShapeValue& other) const {
    return rank_ == other.rank_ && layout_ == other.layout_ && (layout_ != Layout::named || has_axes(other.axes_));
  }

  friend constexpr bool operator==(const ShapeValue& a, const ShapeValue& b) {
    bool same = a.same_axes(b);
    for (int i = 0; same && i < a.rank_; ++i) same = a.extents_[i] == b.extents_[i];
    return same;
  }

 private:
  constexpr bool has_distinct_names() const {
    for (int i = 0; i < rank_; ++i)
      if (axes_[i] == detail::invalid_axis || detail::is_numbered(axes_[i]) || position(axes_[i]) != i) return false;
    return true;
  }

  constexpr bool has_axes(const Axis (&axes)[max_rank]) const {
    int i = 0;
    while (i < rank_ && axes_[i] == axes[i]) ++i;
    return i == rank_;
  }

  constexpr Layout classify() const {
    for (int i = 0; i <= static_cast<int>(Layout::ndhwc); ++i)
      if ((i == 0 || detail::layouts[i].rank == rank_) && has_axes(detail::layouts[i].axes))
        return static_cast<Layout>(i);
    return Layout::named;
  }

  std::int64_t extents_[max_rank]{};
  Axis axes_[max_rank]{};
  int rank_ = 0;
  Layout layout_ = Layout::none;
  bool miscounted_ = false;
};

namespace detail {

/// Says "NHWC", "(time, mel)" or "numbered".
constexpr Phrase say_layout(const ShapeValue& shape, Label label = Label::layout) {
  if (shape.layout() == Layout::none) return say("numbered", label);
  const bool listed = shape.layout() == Layout::named;
  Text<96> text(listed ? "(" : "");
  for (int i = 0; i < shape.rank(); ++i) text << (listed && i > 0 ? ", " : "") << to_text(shape.axis_at(i));
  return say((text << (listed ? ")" : "")).view(), label);
}

}  // namespace detail

/// "NHWC 1x28x28x3", "(time, mel) 49x10" or "2x3".
constexpr Text<200> to_text(const ShapeValue& shape) {
  Text<200> text;
  if (shape.layout() != Layout::none) text << detail::say_layout(shape).text << " ";
  return shape.rank() == 0 ? text << "a scalar" : text << detail::say(shape.extents()).text;
}

namespace detail {

constexpr Phrase say(const ShapeValue& shape, Label label = Label::shape) {
  Phrase phrase = say(shape.extents(), label);
  phrase.text = to_text(shape);
  return phrase;
}

/// The first position at which the extents differ, or -1.
constexpr int first_difference(const ShapeValue& a, const ShapeValue& b, int except = -1) {
  for (int i = 0; i < a.rank(); ++i)
    if (i != except && a[i] != b[i]) return i;
  return -1;
}

constexpr bool is_sound(const ShapeValue& shape) {
  const std::int64_t size = shape.size();
  return size > 0 && size != overflowed && shape.well_formed();
}

/// Why a shape is not sound.
constexpr Fault unsound(const ShapeValue& shape) {
  if (!shape.well_formed())
    return make_fault(FaultKind::malformed_shape,
                      {say(shape), " is malformed. A shape needs one extent for each of at most 6 axes, ",
                       "with distinct names of 1 to 12 characters from a-z, 0-9 and _."});
  for (int i = 0; i < shape.rank(); ++i)
    if (shape[i] < 1)
      return make_fault(FaultKind::extent_below_one,
                        {"the extent along ", say(shape.axis_at(i)), " is ", say(shape[i], Label::value), " in ",
                         say(shape), ", and must be at least 1. Check the arithmetic that gives it."});
  return make_fault(FaultKind::overflow,
                    {"the number of elements in ", say(shape), " overflows 64 bits. Use a smaller tensor."});
}

/// Completes a message with how `got` differs from `expected`.
constexpr void append_difference(Fault& fault, const ShapeValue& got, const ShapeValue& expected) {
  append(fault, {say(got, Label::got), " where ", say(expected, Label::expected), " is expected: "});
  if (!got.same_axes(expected)) {
    append(fault, {"its axes are ", say_layout(got), ", not ", say_layout(expected), "."});
    return;
  }
  const int i = first_difference(got, expected);
  append(fault, {"along ", say(got.axis_at(i)), " it has ", say(got[i]), ", not ", say(expected[i]), "."});
}

}  // namespace detail
}  // namespace constshape
