#pragma once

// Whether a layer of one network and a layer of another compute the same, and if not, how they differ.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/review/explicit_pads.hpp>

#include <cstdint>

namespace constshape::detail {

/// Axes are matched by name, so the layouts may differ.
constexpr bool same_extents(const ShapeValue& a, const ShapeValue& b) {
  if (a.same_axes(b)) return first_difference(a, b) < 0;
  bool same = a.rank() == b.rank();
  for (int i = 0; same && i < a.rank(); ++i) same = b.extent(a.axis_at(i)) == a[i];
  return same;
}

/// A layer of each of two networks.
class LayerPair {
 public:
  constexpr LayerPair(const GraphView& first, int a, const GraphView& second, int b)
      : first_(first), second_(second), a_(first.nodes[a]), b_(second.nodes[b]) {}

  constexpr bool same_shape() const { return same_extents(a_.shape, b_.shape); }

  constexpr Fault shape_fault() const {
    return fault({"its output is ", say(a_.shape, Label::first), " against ", say(b_.shape, Label::second)});
  }

  /// Whether they compute the same from the same. Names, layouts and the policies themselves may differ.
  constexpr bool same() const {
    return same_kind() && same_inputs() && same_shape() && first_window_difference().what == nullptr &&
           same_weights() && same_options();
  }

  constexpr Fault fault() const {
    if (!same_kind()) return fault({"it is ", say(a_.kind, Label::first), " against ", say(b_.kind, Label::second)});
    if (!same_inputs()) return fault({"it reads other ", say("inputs", Label::option)});
    if (!same_shape()) return shape_fault();
    if (const WindowDifference d = first_window_difference(); d.what)
      return fault({"along ", say(a_.shape.axis_at(facts(a_.shape.layout()).first_spatial + d.axis)), " its ",
                    say(d.what, Label::option), " is ", say(d.first, Label::first), " against ",
                    say(d.second, Label::second)});
    if (!same_weights())
      return fault({"it has ", say(a_.weights + a_.biases, Label::first), " parameters against ",
                    say(b_.weights + b_.biases, Label::second), ", or they are grouped or shared in another way"});
    return fault({"it has another ", say(a_.element != b_.element ? "element type" : "option", Label::option),
                  a_.op == Op::pool ? ", or another value for its empty windows" : ""});
  }

 private:
  struct WindowDifference {
    const char* what = nullptr;
    std::int64_t first = 0;
    std::int64_t second = 0;
    int axis = 0;
  };

  constexpr Fault fault(Phrases difference) const {
    Fault cause = make_fault(FaultKind::different_layers, difference);
    append(cause, {" in its counterpart, "});
    append_layer(cause, b_.kind, second_.name(b_), b_.where);
    append(cause, {"."});
    if (is_windowed(a_) && is_windowed(b_) && a_.policy != b_.policy)
      append(cause,
             {" Their policies are ", say(a_.policy, Label::policy), " and ", say(b_.policy, Label::policy), "."});
    return locate(cause, a_.kind, first_.name(a_), a_.where);
  }

  constexpr bool same_kind() const {
    return a_.op == b_.op && a_.activation.kind == b_.activation.kind && a_.arithmetic == b_.arithmetic &&
           a_.reduction == b_.reduction && a_.linear == b_.linear;
  }

  constexpr bool same_inputs() const {
    if (a_.inputs.count != b_.inputs.count) return false;
    const int* x = first_.edges + a_.inputs.first;
    const int* y = second_.edges + b_.inputs.first;
    const bool commutes = a_.arithmetic == Arithmetic::add || a_.arithmetic == Arithmetic::mul;
    if (commutes && a_.inputs.count == 2 && x[0] == y[1] && x[1] == y[0]) return true;
    for (int i = 0; i < a_.inputs.count; ++i)
      if (x[i] != y[i]) return false;
    return true;
  }

  /// With equal sizes, the pad after the input matters only to an average that counts it.
  constexpr WindowDifference first_window_difference() const {
    for (int i = 0; is_windowed(a_) && i < facts(a_.shape.layout()).spatial_rank; ++i) {
      const PlacedWindow& x = a_.windows[i];
      const PlacedWindow& y = b_.windows[i];
      if (x.kernel != y.kernel) return {"kernel", x.kernel, y.kernel, i};
      if (x.stride != y.stride) return {"stride", x.stride, y.stride, i};
      if (x.dilation != y.dilation) return {"dilation", x.dilation, y.dilation, i};
      if (x.pad_before != y.pad_before) return {"pad_before", x.pad_before, y.pad_before, i};
      if (is_average(a_) && counted_pads(first_, a_, i) != counted_pads(second_, b_, i))
        return {"padding in the divisor", counted_pads(first_, a_, i), counted_pads(second_, b_, i), i};
    }
    return {};
  }

  static constexpr std::int64_t counted_pads(const GraphView& graph, const Node& node, int i) {
    const Sweep s = sweep_of(graph, node, i);
    return node.counts_pad && touches_pad(s) ? s.window.pad_before + larger(0, smaller(s.overhang, s.window.pad_after))
                                             : 0;
  }

  constexpr bool same_weights() const {
    return a_.weights == b_.weights && a_.biases == b_.biases && a_.statistics == b_.statistics &&
           a_.groups == b_.groups && a_.offset == b_.offset;
  }

  constexpr bool same_options() const {
    if (a_.op == Op::pool)
      return !has_empty_windows(first_, a_) || (a_.value == b_.value && a_.counts_pad == b_.counts_pad);
    bool same = a_.element == b_.element && a_.activation.alpha == b_.activation.alpha &&
                a_.activation.beta == b_.activation.beta && a_.value == b_.value &&
                a_.scalar_first == b_.scalar_first && a_.pad_mode == b_.pad_mode && a_.coordinates == b_.coordinates &&
                a_.rounding == b_.rounding && a_.block_order == b_.block_order && a_.reals.count == b_.reals.count &&
                a_.numbers.count == b_.numbers.count;
    for (int i = 0; same && i < a_.reals.count; ++i) same = first_.real(a_, i) == second_.real(b_, i);
    if (a_.op == Op::slice || a_.op == Op::pad) return same && same_numbers_by_axis(a_.op == Op::slice ? 2 : 1);
    if (a_.op == Op::transpose && a_.shape.layout() != Layout::none) return same;
    for (int i = 0; same && i < a_.numbers.count; ++i) same = first_.number(a_, i) == second_.number(b_, i);
    return same && same_axes();
  }

  constexpr bool same_numbers_by_axis(int each) const {
    for (int i = 0; i < a_.shape.rank() * each; ++i)
      if (first_.number(a_, i) != second_.number(b_, b_.shape.position(a_.shape.axis_at(i / each)) * each + i % each))
        return false;
    return true;
  }

  constexpr bool same_axes() const {
    const ShapeValue& x = a_.inputs.count > 0 ? first_.input_shape(a_) : a_.shape;
    const ShapeValue& y = b_.inputs.count > 0 ? second_.input_shape(b_) : b_.shape;
    if (x.same_axes(y)) return a_.axes == b_.axes;
    for (int i = 0; i < x.rank(); ++i)
      if (has(a_.axes, i) != has(b_.axes, y.position(x.axis_at(i)))) return false;
    return true;
  }

  const GraphView& first_;
  const GraphView& second_;
  const Node& a_;
  const Node& b_;
};

}  // namespace constshape::detail
