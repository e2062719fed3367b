#pragma once

// What can be found in one windowed layer. Nothing here visits the windows one by one.

#include <constshape/graph/list.hpp>
#include <constshape/padding/policies.hpp>
#include <constshape/padding/slide.hpp>
#include <constshape/review/explicit_pads.hpp>
#include <constshape/review/finding.hpp>

#include <cstdint>

namespace constshape::detail {

/// Windows with fewer than half of their taps on the input, the empty ones included. A window has `half` taps there
/// if one of its first `kernel - half + 1` lies far enough from the end, so this is a count of empty windows too.
constexpr std::int64_t count_thin_windows(const Sweep& s) {
  const std::int64_t front = s.window.pad_before;
  const std::int64_t back = s.overhang > 0 ? s.overhang : 0;
  if (2 * (s.extent > s.input ? front + back : (front > back ? front : back)) <= s.window.kernel) return 0;
  const int half = (s.window.kernel + 1) / 2;
  const std::int64_t room = s.input - std::int64_t{half - 1} * s.window.dilation;
  PlacedWindow starts = s.window;
  starts.kernel -= half - 1;
  return room < 1 ? s.output : count_empty_windows(starts, room, s.output);
}

/// The cells of the input under no tap. They are the empty outputs of the same window run the other way.
constexpr std::int64_t count_skipped_cells(const Sweep& s) {
  if (!s.transposed && s.window.dilation == 1 && s.window.kernel >= s.window.stride)
    return s.overhang >= 0 ? 0 : smaller(s.input, -s.overhang);
  return count_empty(!s.transposed, s.window, s.output, s.input);
}

class WindowReview {
 public:
  constexpr WindowReview(const GraphView& graph, int id, List<Finding>& found)
      : graph_(graph), node_(graph.nodes[id]), id_(id), layout_(facts(node_.shape.layout())), found_(found) {}

  constexpr void add_warnings() {
    for (i_ = 0; i_ < layout_.spatial_rank; ++i_) {
      const Sweep s = sweep_of(graph_, node_, i_);
      const std::int64_t padded = s.input + s.window.pad_before + s.window.pad_after;
      if (const std::int64_t empty = s.empty_windows(); empty > 0) add(FindingKind::empty_window, {{empty, s.output}});
      if (!s.transposed && s.extent > padded) add(FindingKind::oversized_window, {{s.extent, padded}});
      if (s.extent > s.input && node_.policy == Causal::name) add(FindingKind::missing_history, {{s.extent, s.input}});
    }
  }

  constexpr void add_notes() {
    for (i_ = 0; i_ < layout_.spatial_rank; ++i_) {
      const Sweep s = sweep_of(graph_, node_, i_);
      if (!s.transposed) check_padding(s);
      if (const std::int64_t skipped = count_skipped_cells(s); skipped > 0)
        add(FindingKind::skipped_cells, {{skipped, s.input}});
      if (s.window.pad_before != s.window.pad_after && is_same_policy())
        add(FindingKind::uneven_pads, {{s.window.pad_before, s.window.pad_after}});
      if (!s.transposed && s.window.stride > 1) check_rounding(s);
      if (is_pool(node_)) check_tensorrt(s.window);
    }
    if (node_.pooling.counts_pad) check_divisor();
  }

 private:
  constexpr void add(FindingKind kind, const Evidence& evidence) {
    const Axis axis = i_ < layout_.spatial_rank ? node_.shape.axis_at(layout_.first_spatial + i_) : Axis{};
    found_.push_back(make_finding(graph_, id_, kind, axis, evidence));
  }

  constexpr bool is_same_policy() const {
    return node_.policy == TfSame::name || node_.policy == OnnxSameUpper::name || node_.policy == OnnxSameLower::name;
  }

  /// The first windows of a causal layer are mostly padding by design.
  constexpr void check_padding(const Sweep& s) {
    const std::int64_t thin = count_thin_windows(s);
    if ((thin == 0 && s.extent <= s.input) || node_.policy == Causal::name) return;
    if (const std::int64_t count = thin - s.empty_windows(); count > 0)
      add(FindingKind::mostly_padding, {{count, s.output, s.window.kernel}});
    if (s.extent > s.input && s.extent <= s.input + s.window.pad_before + s.window.pad_after)
      add(FindingKind::always_padded, {{s.extent, s.input}});
  }

  /// Another framework is given the same pads; for SAME, the even ones that divide a multiple of the stride exactly.
  /// Only pools round up anywhere.
  constexpr void check_rounding(const Sweep& s) {
    const PlacedWindow& w = s.window;
    Window other{s.input, w.kernel, w.stride, w.dilation, w.pad_before, w.pad_after};
    const bool same = is_same_policy();
    if (same) other.pad_before = other.pad_after = larger(0, divide_up(s.extent - w.stride, 2));
    for (const PlacedWindow& window : node_.windows)
      other.other_axis_padded = other.other_axis_padded || window.pad_before + window.pad_after > 0;
    const auto differs_under = [&]<class Policy>(Policy /*policy*/) {
      const std::int64_t size = larger(0, Policy::place(WindowOp::pool, other).output);
      if (size != s.output)
        add(FindingKind::rounding_differs,
            {{s.input, s.output, other.pad_before, other.pad_after, size}, Policy::name});
      return size != s.output;
    };
    if (!differs_under(TorchDown{}) && is_pool(node_) && !same && !differs_under(CaffeUp{})) differs_under(TorchUp{});
  }

  /// The restrictions that NvInfer.h states under PaddingMode.
  constexpr void check_tensorrt(const PlacedWindow& w) {
    if (w.pad_before + w.stride > w.kernel && node_.policy == CaffeUp::name)
      add(FindingKind::tensorrt_refusal, {{w.pad_before, w.stride, w.kernel}, "pad + stride > kernel"});
    if (w.pad_before >= w.kernel && node_.policy == CaffeDown::name)
      add(FindingKind::tensorrt_refusal, {{w.pad_before, w.stride, w.kernel}, "pad >= kernel"});
  }

  constexpr void check_divisor() {
    if (explicit_pads_of(graph_, node_).exact) return;
    add(FindingKind::unportable_divisor,
        {{},
         has_empty_windows(graph_, node_)
             ? "Its empty windows will differ too."
             : "Add the pads with a pad layer, pad the pool by the overhang alone, and leave that uncounted."});
  }

  const GraphView& graph_;
  const Node& node_;
  int id_;
  const LayoutFacts& layout_;
  List<Finding>& found_;
  int i_ = 0;  ///< The spatial axis under review; past the last, the layer as a whole.
};

}  // namespace constshape::detail
