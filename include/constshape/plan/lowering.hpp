#pragma once

// The geometry of the kernel that computes a step.

#include <constshape/plan/loops.hpp>
#include <constshape/plan/plan.hpp>
#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/copy.hpp>
#include <constshape/primitives/map.hpp>
#include <constshape/primitives/pool.hpp>
#include <constshape/primitives/resize.hpp>
#include <constshape/primitives/rows.hpp>

namespace constshape::detail {

constexpr bool is_depthwise(const GraphView& graph, const Node& node) {
  return node.op == Op::conv && node.groups > 1 && node.groups == graph.input_shape(node).extent(Axis::C) &&
         node.groups == node.shape.extent(Axis::C);
}

class Lowering {
 public:
  constexpr Lowering(const PlanView& plan, int index)
      : graph_(plan.graph),
        step_(plan.steps[index]),
        node_(graph_[step_.head]),
        out_(stored(plan, step_.result)),
        in_(operand_count(graph_, step_) > 0 ? stored(plan, operand(graph_, step_, 0)) : Strided(node_.shape, false)),
        second_(operand_count(graph_, step_) > 1 ? stored(plan, operand(graph_, step_, 1)) : Strided()) {}

  constexpr Conv conv() const { return conv(is_depthwise(graph_, node_)); }

  /// If `one_group`, the last loop is over all the filters, each of which reads the channel at its own position.
  constexpr Conv conv(bool one_group) const {
    if (!is_image(node_.shape.layout())) return dense();
    const int groups = one_group ? 1 : static_cast<int>(node_.groups);
    const int filters = out_.extent(Axis::C) / groups;
    Conv g{windows(), in_.extent(Axis::C) / static_cast<int>(node_.groups), step_.residual < 0 ? 0 : 1,
           step_.activation};
    g.space[loop::group] = groups;
    g.space[loop::channel] = filters;
    g.out = out_.image_strides(groups > 1 ? filters : 0);
    g.a = in_.image_strides(groups > 1 ? g.channels : 0);
    g.b = second_.image_strides(groups > 1 ? filters : 0);
    return g;
  }

  constexpr Pool pool() const {
    const bool adaptive = node_.op == Op::adaptive_pool;
    return {windows(),
            adaptive ? 1 : 0,
            node_.reduction == Reduction::mean ? 1 : 0,
            node_.counts_pad ? 1 : 0,
            adaptive ? minus_infinity : node_.value,
            node_.nan_wins ? 1 : 0};
  }

  constexpr Lrn lrn() const {
    Lrn g{image_loops()};
    const bool across = has(node_.axes, node_.shape.position(Axis::C));
    const int first = across ? loop::channel : loop::group - spatial_rank();
    for (int i = first; i <= (across ? loop::channel : loop::width); ++i) {
      // Taps that are never on the input are left out.
      const std::int64_t after = smaller(graph_.number(node_, 0) - 1 - graph_.number(node_, 1), g.space[i] - 1);
      g.before[i] = static_cast<int>(smaller(graph_.number(node_, 1), g.space[i] - 1));
      g.size[i] = g.before[i] + 1 + static_cast<int>(after);
    }
    g.alpha = graph_.real(node_, 0);
    g.beta = graph_.real(node_, 1);
    g.bias = graph_.real(node_, 2);
    return g;
  }

  constexpr Resize resize() const {
    Resize g{image_loops(), {}, node_.linear ? 1 : 0, node_.rounding};
    for (int i = 0; i < spatial_rank(); ++i)
      g.axes[max_spatial_rank - spatial_rank() + i] = resampling(graph_, node_, i);
    return g;
  }

  /// The loops of an elementwise layer.
  constexpr Loops elements() const {
    LoopNest nest;
    nest.add(node_.shape, all_axes, out_, in_, node_.inputs.count == 2 ? second_ : weights());
    return nest.merge().loops();
  }

  constexpr Map map() const {
    const bool weighted = node_.op != Op::binary && node_.op != Op::activation;
    Map g{elements(), node_.arithmetic, Map::Second::weights, 0, 0, step_.activation};
    if (node_.op == Op::prelu) g.arithmetic = Arithmetic::prelu;
    if (is_affine(node_.op)) {
      g.arithmetic = Arithmetic::mul;
      g.biased = 1;
    }
    if (!weighted && node_.inputs.count == 2) g.second = Map::Second::tensor;
    if (!weighted && node_.inputs.count == 1) {
      g.second = node_.scalar_first ? Map::Second::scalar_first : Map::Second::scalar;
      g.scalar = node_.value;
    }
    return g;
  }

  constexpr Rows rows() const {
    // A reduction may drop axes, which renumbers the rest.
    const bool collapses = node_.op == Op::reduce || node_.op == Op::argmax;
    const bool drops = node_.shape.rank() < in_.shape().rank();
    LoopNest others;
    LoopNest row;
    for (int i = 0, position = 0; i < in_.shape().rank(); ++i) {
      const bool along = has(node_.axes, i);
      const int out = along && collapses ? 0 : out_.stride_at(position);
      const int weight = along && node_.op == Op::layer_norm ? weights().stride_at(i) : 0;
      (along ? row : others).add({static_cast<int>(in_.shape()[i]), out, in_.stride_at(i), weight});
      position += along && drops ? 0 : 1;
    }
    return {others.merge().loops(), row.merge().loops()};
  }

  constexpr Reduce reduce() const {
    constexpr Arithmetic by_reduction[] = {Arithmetic::add, Arithmetic::add, Arithmetic::max, Arithmetic::min,
                                           Arithmetic::mul};
    Reduce g{rows(), by_reduction[static_cast<int>(node_.reduction)]};
    if (node_.reduction == Reduction::mean) g.divisor = volume(g.row.space);
    return g;
  }

  constexpr Argmax argmax() const { return {rows(), node_.nan_wins ? 1 : 0}; }

  constexpr LayerNorm layer_norm() const {
    return {rows(), node_.value, node_.weights > 0 ? 1 : 0, node_.biases > 0 ? 1 : 0};
  }

  template <class T>
  constexpr Padding<T> padding() const {
    LoopNest nest;
    nest.add(node_.shape, all_axes, out_, in_);
    Padding<T> g{nest.loops()};
    for (int i = 0; i < loop_count; ++i) {
      if (nest[i].extent == 1) continue;
      g.input[i] = static_cast<int>(in_.shape()[nest[i].position]);
      g.before[i] = static_cast<int>(graph_.number(node_, nest[i].position));
    }
    g.mode = node_.pad_mode;
    g.value = node_.value;
    return g;
  }

  template <class From, class To>
  constexpr Copy<From, To> copy() const {
    LoopNest nest;
    Copy<From, To> g;
    if (node_.op == Op::concat) {
      nest.add(in_.shape(), all_axes, out_, in_);
      const int position = first_of(node_.axes);
      for (int part = 0; part < step_.part; ++part)
        g.out_offset += static_cast<int>(graph_.input_shape(node_, part)[position]) * out_.stride_at(position);
    } else if (node_.op == Op::transpose) {
      for (int i = 0; i < node_.shape.rank(); ++i) nest.add({extent(i), out_.stride_at(i), in_.stride_at(number(i))});
    } else if (node_.op == Op::slice) {
      for (int i = 0; i < node_.shape.rank(); ++i) {
        nest.add({extent(i), out_.stride_at(i), in_.stride_at(i) * number(2 * i + 1)});
        g.in_offset += in_.stride_at(i) * number(2 * i);
      }
    } else if (node_.op == Op::channel_shuffle) {
      add_shuffle_loops(nest);
    } else if (node_.op == Op::depth_to_space || node_.op == Op::space_to_depth) {
      add_block_loops(nest);
    } else {
      nest.add(node_.shape, all_axes, out_, in_);
    }
    static_cast<Loops&>(g) = nest.merge().loops();
    g.from_weights = node_.op == Op::constant ? 1 : 0;
    return g;
  }

 private:
  static constexpr Strided stored(const PlanView& plan, int id) {
    return {plan.graph[id].shape, plan.storage[id].reordered};
  }

  constexpr int extent(int position) const { return static_cast<int>(node_.shape[position]); }
  constexpr int number(int index) const { return static_cast<int>(graph_.number(node_, index)); }
  constexpr int spatial_rank() const { return facts(node_.shape.layout()).spatial_rank; }
  constexpr Strided weights() const { return {keep_only(node_.shape, node_.axes), false}; }
  constexpr Loops image_loops() const { return {out_.image_space(), out_.image_strides(), in_.image_strides(), {}}; }

  constexpr Windows windows() const {
    Windows g{image_loops(), {in_.extent(Axis::D), in_.extent(Axis::H), in_.extent(Axis::W)}, {}};
    for (int i = 0; i < spatial_rank(); ++i) g.windows[max_spatial_rank - spatial_rank() + i] = node_.windows[i];
    return g;
  }

  /// A 1x1 convolution on one row, which has a pixel for each list of features.
  constexpr Conv dense() const {
    const int units = extent(node_.shape.rank() - 1);
    const int pixels = static_cast<int>(node_.shape.size()) / units;
    Conv g{{}, static_cast<int>(node_.weights / units), step_.residual < 0 ? 0 : 1, step_.activation};
    g.space = {{1, 1, 1, pixels, 1, units}};
    g.input[2] = pixels;
    g.out = g.b = {{0, 0, 0, units, 0, 1}};
    g.a = {{0, 0, 0, g.channels, 0, 1}};
    return g;
  }

  /// Channel `k` of group `g` becomes channel `k * groups + g`.
  constexpr void add_shuffle_loops(LoopNest& nest) const {
    const int groups = static_cast<int>(node_.groups);
    const int size = out_.extent(Axis::C) / groups;
    nest.add(node_.shape, ~only(node_.shape.position(Axis::C)), out_, in_);
    nest.add({size, out_.stride(Axis::C) * groups, in_.stride(Axis::C)});
    nest.add({groups, out_.stride(Axis::C), in_.stride(Axis::C) * size});
  }

  constexpr void add_block_loops(LoopNest& nest) const {
    const bool to_space = node_.op == Op::depth_to_space;
    const Strided& deep = to_space ? in_ : out_;
    const Strided& wide = to_space ? out_ : in_;
    const auto add = [&](int extent, int in_deep, int in_wide) {
      nest.add({extent, to_space ? in_wide : in_deep, to_space ? in_deep : in_wide});
    };
    const int block = static_cast<int>(node_.groups);
    const int channels = wide.extent(Axis::C);
    const bool dcr = node_.block_order == BlockOrder::dcr;
    const int column = deep.stride(Axis::C) * (dcr ? channels : 1);
    add(deep.extent(Axis::N), deep.stride(Axis::N), wide.stride(Axis::N));
    add(deep.extent(Axis::H), deep.stride(Axis::H), wide.stride(Axis::H) * block);
    add(deep.extent(Axis::W), deep.stride(Axis::W), wide.stride(Axis::W) * block);
    add(block, column * block, wide.stride(Axis::H));
    add(block, column, wide.stride(Axis::W));
    add(channels, deep.stride(Axis::C) * (dcr ? 1 : block * block), wide.stride(Axis::C));
  }

  GraphView graph_;
  Step step_;
  Node node_;
  Strided out_;
  Strided in_;
  Strided second_;
};

}  // namespace constshape::detail
