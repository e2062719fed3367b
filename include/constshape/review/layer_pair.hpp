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

  /// A layer, and another way to declare it in the same graph.
  constexpr LayerPair(const GraphView& graph, const Node& a, const Node& b)
      : first_(graph), second_(graph), a_(a), b_(b) {}

  constexpr bool same_shape() const { return same_extents(a_.shape, b_.shape); }

  constexpr Fault shape_fault() const {
    return fault({"its output is ", say(a_.shape, Label::first), " against ", say(b_.shape, Label::second)});
  }

  /// Whether they compute the same from the same. Names, layouts and the policies themselves may differ.
  constexpr bool same() const {
    return same_operator() && same_inputs() && same_shape() && first_window_difference().what == nullptr &&
           same_weights() && same_options();
  }

  constexpr Fault fault() const {
    const bool same_kind = std::string_view(a_.kind) == b_.kind;
    if (!same_kind && !same_operator()) return kind_fault();
    if (!same_inputs()) return fault({"it reads other ", say("inputs", Label::option)});
    if (!same_shape()) return shape_fault();
    if (const WindowDifference d = first_window_difference(); d.what)
      return fault({"along ", say(a_.shape.axis_at(facts(a_.shape.layout()).first_spatial + d.axis)), " its ",
                    say(d.what, Label::option), " is ", say(d.first, Label::first), " against ",
                    say(d.second, Label::second)});
    if (!same_weights())
      return fault({"it has ", say(a_.parameters, Label::first), " parameters against ",
                    say(b_.parameters, Label::second), ", or they are grouped or shared in another way"});
    if (!same_kind && !same_operator_options()) return kind_fault();
    return fault({"it has another ", say(a_.element != b_.element ? "element type" : "option", Label::option),
                  is_pool(a_) ? ", or another value for its empty windows" : ""});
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

  constexpr Fault kind_fault() const {
    return fault({"it is ", say(a_.kind, Label::first), " against ", say(b_.kind, Label::second)});
  }

  constexpr bool same_operator_options() const { return a_.op->same_options({first_, a_}, {second_, b_}); }
  constexpr bool same_operator() const { return a_.op->id == b_.op->id && a_.pooling.average == b_.pooling.average; }

  constexpr bool same_inputs() const {
    if (a_.inputs.count != b_.inputs.count) return false;
    const int* x = first_.edges + a_.inputs.first;
    const int* y = second_.edges + b_.inputs.first;
    if (a_.inputs.count == 2 && x[0] == y[1] && x[1] == y[0] && a_.op->commutes({first_, a_})) return true;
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
    return node.pooling.counts_pad && touches_pad(s)
               ? s.window.pad_before + larger(0, smaller(s.overhang, s.window.pad_after))
               : 0;
  }

  constexpr bool same_weights() const {
    bool same = a_.offset == b_.offset;
    for (int slot = 0; slot < a_.op->role_count; ++slot) same = same && a_.counts[slot] == b_.counts[slot];
    return same;
  }

  constexpr bool same_options() const {
    if (is_pool(a_) && has_empty_windows(first_, a_) &&
        (a_.pooling.empty_max != b_.pooling.empty_max || a_.pooling.counts_pad != b_.pooling.counts_pad))
      return false;
    return a_.element == b_.element && same_operator_options();
  }

  const GraphView& first_;
  const GraphView& second_;
  const Node& a_;
  const Node& b_;
};

}  // namespace constshape::detail
