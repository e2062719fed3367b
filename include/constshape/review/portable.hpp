#pragma once

// Whether a framework has a way to write each convolution and pool that gives the same size and the same values.

#include <constshape/diagnostics/error.hpp>

#include <constshape/graph/placing.hpp>
#include <constshape/review/expectations.hpp>
#include <constshape/review/layer_pair.hpp>

#include <cstdint>

#include <type_traits>

namespace constshape {

/// Whose conventions for padding and rounding: `keras`, which TensorFlow Lite shares, `pytorch`, `caffe` or `onnx`.
enum class Framework : std::uint8_t { keras, pytorch, caffe, onnx };

namespace detail {

inline constexpr const char* framework_names[] = {"Keras", "PyTorch", "Caffe", "ONNX"};

/// The ways in which one framework can write a layer, among those that could be the same.
class Spellings {
 public:
  constexpr Spellings(const GraphView& graph, const Node& node, Framework framework)
      : graph_(graph), node_(node), rank_(facts(node.shape.layout()).spatial_rank) {
    if (!has_such_a_window(framework)) return;
    if (framework == Framework::keras) add_keras();
    if (framework == Framework::pytorch) add_pytorch();
    if (framework == Framework::caffe) add_caffe();
    if (framework == Framework::onnx) add_onnx();
  }

  constexpr bool has_the_same() const { return same_; }

  /// The first that gives the layer's size, or else the first. It has no policy if none gives any output.
  constexpr const Node& nearest() const { return nearest_; }

 private:
  constexpr bool any_above_one(int PlacedWindow::* option) const {
    for (int i = 0; i < rank_; ++i)
      if (node_.windows[i].*option > 1) return true;
    return false;
  }

  constexpr bool has_such_a_window(Framework framework) const {
    if (framework == Framework::caffe && is_pool(node_) && rank_ > 2) return false;
    if (framework == Framework::onnx || !any_above_one(&PlacedWindow::dilation)) return true;
    if (is_pool(node_)) return framework == Framework::pytorch && !is_average(node_);
    return framework != Framework::keras || !any_above_one(&PlacedWindow::stride);
  }

  constexpr void add_keras() {
    add(TfSame{}, {});
    add(TfValid{}, {});
    if (node_.window_op == WindowOp::conv && rank_ == 1) add(Causal{}, {});
    add_extended(TfSame{}, {});
    add_extended(TfValid{}, {});
  }

  constexpr void add_pytorch() {
    const GivenPads choices[] = {even_pads(false), even_pads(true)};
    for (const GivenPads& pads : choices) {
      if (is_pool(node_) && !pads_within(pads, 2, 0)) continue;
      add(TorchDown{}, pads);
      if (is_pool(node_)) add(TorchUp{}, pads);
      add_extended(TorchDown{}, pads);
    }
    if (node_.window_op == WindowOp::conv && !any_above_one(&PlacedWindow::stride)) add(TfSame{}, {});
  }

  /// Caffe 1.0 has no `round_mode`, so a pool rounds down only if it was written for a Caffe that has.
  constexpr void add_caffe() {
    const GivenPads choices[] = {even_pads(false), even_pads(true)};
    for (const GivenPads& pads : choices) {
      if (is_pool(node_) && !pads_within(pads, 1, 1)) continue;
      if (is_pool(node_)) add(CaffeUp{}, pads);
      if (!is_pool(node_) || node_.policy == CaffeDown::name) add(CaffeDown{}, pads);
    }
  }

  constexpr void add_onnx() {
    const ExplicitPads exact = explicit_pads_of(graph_, node_);
    GivenPads pads;
    GivenPads own;
    for (int i = 0; i < rank_; ++i) {
      pads.before[i] = own.before[i] = exact.before[i];
      pads.after[i] = exact.after[i];
      own.after[i] = node_.windows[i].pad_after;
    }
    add(TorchDown{}, pads);
    add_extended(TorchDown{}, pads);
    if (is_pool(node_)) add(TorchUp{}, own);
  }

  /// The same at both ends: the layer's first pad, or the larger of its two.
  constexpr GivenPads even_pads(bool widest) const {
    GivenPads pads;
    for (int i = 0; i < rank_; ++i) {
      const PlacedWindow& w = node_.windows[i];
      pads.before[i] = pads.after[i] = larger(w.pad_before, widest ? w.pad_after : 0);
    }
    return pads;
  }

  /// Whether `times * pad + more` is at most the kernel.
  constexpr bool pads_within(const GivenPads& pads, int times, int more) const {
    for (int i = 0; i < rank_; ++i)
      if (times * pads.before[i] + more > node_.windows[i].kernel) return false;
    return true;
  }

  /// A transposed convolution, with the output padding that gives its size. Frameworks keep that below the stride.
  constexpr void add_extended(const AnyPolicy& policy, GivenPads pads) {
    if (!is_transposed(node_)) return;
    const LayoutFacts& layout = facts(node_.shape.layout());
    for (int i = 0; i < rank_; ++i) {
      const PlacedWindow& w = node_.windows[i];
      const std::int64_t input = graph_.input_shape(node_)[layout.first_spatial + i];
      const std::int64_t full = Window{input, w.kernel, w.stride, w.dilation}.full();
      const std::int64_t cropped = policy.name == TfSame::name ? (std::int64_t{w.kernel - 1} * w.dilation + 1) / 2 * 2
                                                               : pads.before[i] + pads.after[i];
      pads.output_padding[i] = node_.shape[layout.first_spatial + i] - full + cropped;
      if (pads.output_padding[i] < 0 || pads.output_padding[i] >= larger(w.stride, policy.takes_pads ? w.dilation : 0))
        return;
    }
    add(policy, pads);
  }

  constexpr void add(const AnyPolicy& policy, const GivenPads& pads) {
    if (same_) return;
    Node other = node_;
    if (!place_again(other, graph_.input_shape(node_), policy, pads)) return;
    other.policy = policy.name;
    other.pooling.empty_max = is_average(node_) ? node_.pooling.empty_max : policy.empty_max;
    for (int counted = 0; counted <= int{is_average(node_)} && !same_; ++counted) {
      other.pooling.counts_pad = is_average(node_) && counts_pad(policy, counted == 1);
      same_ = LayerPair(graph_, node_, other).same();
    }
    if (!is_windowed(nearest_) || (nearest_.shape != node_.shape && other.shape == node_.shape)) nearest_ = other;
  }

  const GraphView& graph_;
  const Node& node_;
  int rank_;
  bool same_ = false;
  Node nearest_;
};

constexpr void append_placement(Fault& fault, const Node& node, int i, Label label) {
  const std::int64_t pads[] = {node.windows[i].pad_before, node.windows[i].pad_after};
  append(fault,
         {say(node.policy, Label::policy), " pads by ", say(pads[0], Label::pads), " and ", say(pads[1], Label::pads),
          " and gives ", say(node.shape[facts(node.shape.layout()).first_spatial + i], label)});
}

constexpr Fault not_portable(const GraphView& graph, const Node& node, const Node& nearest, Framework framework) {
  const LayoutFacts& layout = facts(node.shape.layout());
  Fault fault = make_fault(
      FaultKind::not_portable,
      {say(framework_names[static_cast<int>(framework)], Label::framework), " has no rule that gives its values."});
  int i = 0;
  while (i < layout.spatial_rank && node.windows[i].pad_before == nearest.windows[i].pad_before &&
         node.shape[layout.first_spatial + i] == nearest.shape[layout.first_spatial + i])
    ++i;
  if (!is_windowed(nearest)) {
    append(fault, {" It allows no such window or pad on ", say(graph.input_shape(node)), "."});
  } else if (i == layout.spatial_rank) {
    append(fault, {" Its ", say(nearest.policy, Label::policy), " places the windows alike, but ",
                   has_empty_windows(graph, node) ? "gives another value for those that are empty."
                                                  : "divides by another count at the borders."});
  } else {
    append(fault, {" For ", say(graph.input_shape(node)[layout.first_spatial + i], Label::input), " along ",
                   say(node.shape.axis_at(layout.first_spatial + i)), ", "});
    append_placement(fault, node, i, Label::expected);
    append(fault, {"; at best its "});
    append_placement(fault, nearest, i, Label::got);
    append(fault, {"."});
  }
  append(fault, {is_transposed(node) ? " Crop in a layer of its own."
                                     : " Pad in a layer of its own, or try another input size."});
  return locate(fault, node.kind, graph.name(node), node.where);
}

constexpr Fault first_not_portable(const GraphView& graph, Framework framework) {
  for (int id = 0; id < graph.size(); ++id) {
    if (!is_windowed(graph[id])) continue;
    if (const Spellings ways(graph, graph[id], framework); !ways.has_the_same())
      return not_portable(graph, graph[id], ways.nearest(), framework);
  }
  return {};
}

/// Each framework has a constant evaluation of its own.
template <class D, Framework F>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): clang takes a Framework in a template argument for a cast
inline constexpr Fault porting_fault = first_not_portable(graph_of<D>, F);

template <class Net, Framework... Frameworks>
struct Porting {
  using D = typename Net::Declaration;
  static constexpr bool failed = ((porting_fault<D, Frameworks>.kind != FaultKind::none) || ...);

  static constexpr Fault fault() {
    Fault first;
    ((first = first ? first : porting_fault<D, Frameworks>), ...);
    return first;
  }
};

}  // namespace detail

/// Whether each of these frameworks has a way to write every convolution and pool of the network with the same size
/// and the same values.
template <class Net, Framework First, Framework... Rest>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): clang takes a Framework in a template argument for a cast
inline constexpr auto portable = detail::truth_of<detail::Porting<Net, First, Rest...>, Net>();

/// Fails with the first layer that one of them cannot write, and the nearest that it has.
template <class Net, Framework First, Framework... Rest>
inline constexpr bool expect_portable =
    std::is_void_v<typename detail::Report<detail::Porting<Net, First, Rest...>>::Done>;

}  // namespace constshape
