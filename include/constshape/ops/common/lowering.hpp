#pragma once

// What an operator is given to lower one step of a plan to the geometry of a primitive.

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/ops/common/loops.hpp>
#include <constshape/primitives/copy.hpp>
#include <constshape/primitives/exact.hpp>
#include <constshape/primitives/pool.hpp>
#include <constshape/primitives/rows.hpp>

namespace constshape::detail {

/// Each operator specialises this with `template <class S> static constexpr auto geometry()`, where `S::site` is a
/// `Site`. The type that it returns chooses the primitive.
template <OperatorId>
struct Lowering;

/// A step: its first layer, where its tensors lie, and what is fused into it.
struct Site {
  GraphView graph;
  int id = 0;
  Strided out;
  Strided in;      ///< For a layer with no input, its weights.
  Strided second;  ///< The second input, or the residual.
  Strided third;
  Strided fourth;
  int part = 0;      ///< Which input, if each has a step.
  int residual = 0;  ///< 1 if there is one; 2 if it is also the first input of its add.
  Activation activation;
  bool adds_last = false;  ///< The residual follows the activation.

  constexpr const Node& node() const { return graph[id]; }
  constexpr LayerView layer() const { return {graph, node()}; }
  constexpr bool in_int8() const { return int8_kind(graph, node()) != Int8Kind::none; }
  constexpr int extent(int position) const { return static_cast<int>(node().shape[position]); }
  constexpr int spatial_rank() const { return facts(node().shape.layout()).spatial_rank; }

  /// An int8 clip has its bounds in its record, so steps that differ only in those share a kernel.
  constexpr ActivationKind int8_clip() const {
    return activation.clips() ? ActivationKind::clip : ActivationKind::identity;
  }

  /// Of weights that vary along the layer's axes.
  constexpr Strided weights() const { return {keep_only(node().shape, node().axes), false}; }

  /// Over every element. The second operand is the second input or, for a layer with one, its weights.
  constexpr Loops elements() const {
    LoopNest nest;
    nest.add(node().shape, all_axes, out, in, node().inputs.count > 1 ? second : weights());
    return nest.merge().loops();
  }

  /// The same for any inputs and numbers.
  constexpr Terms terms(const Term& first, const Term& then, const Term& last = {}) const {
    LoopNest nest;
    nest.add(node().shape, all_axes, out, in, second, third);
    Terms g{nest.merge().loops(), {}, {first, then, last}};
    for (int i = 0; i < loop_count; ++i) g.c[i] = nest[i].c;
    return g;
  }

  constexpr Loops image() const { return {out.image_space(), out.image_strides(), in.image_strides(), {}}; }

  constexpr Windows windows() const {
    Windows g{image(), {in.extent(Axis::D), in.extent(Axis::H), in.extent(Axis::W)}, {}};
    for (int i = 0; i < spatial_rank(); ++i) g.windows[max_spatial_rank - spatial_rank() + i] = node().windows[i];
    return g;
  }

  /// Along the layer's axes. A layer that `collapses` them may drop them too, which renumbers the rest.
  constexpr Rows rows(bool collapses = false) const {
    const bool drops = node().shape.rank() < in.shape().rank();
    LoopNest others;
    LoopNest row;
    for (int i = 0, position = 0; i < in.shape().rank(); ++i) {
      const bool along = has(node().axes, i);
      const int to = along && collapses ? 0 : out.stride_at(position);
      const int weight = along && node().op->role_count > 0 ? weights().stride_at(i) : 0;
      (along ? row : others).add({static_cast<int>(in.shape()[i]), to, in.stride_at(i), weight});
      position += along && drops ? 0 : 1;
    }
    return {others.merge().loops(), row.merge().loops()};
  }

  /// Loops that take each output from the input at the same place, by the names of the axes.
  constexpr LoopNest in_order() const {
    LoopNest nest;
    nest.add(node().shape, all_axes, out, in);
    return nest;
  }
};

// The C++ types of a step's elements.
template <class S>
using OutputOf = ElementType<S::site.node().element>;
template <class S, int Index = 0>
using InputOf = ElementType<S::site.layer().input(Index).element>;

template <class S>
constexpr Copy<OutputOf<S>, OutputOf<S>> copy_of(LoopNest nest, int in_offset = 0, int out_offset = 0) {
  return {nest.merge().loops(), in_offset, out_offset};
}

}  // namespace constshape::detail
