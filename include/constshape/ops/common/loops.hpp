#pragma once

// From named axes to loops and strides. Here a tensor's order in memory stops mattering to everything after.

#include <constshape/graph/node.hpp>
#include <constshape/graph/restriding.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/shape/shape_value.hpp>

#include <cstdint>

namespace constshape::detail {

/// A tensor in memory. An axis that it lacks, or where its extent is 1, has a stride of 0: that is broadcasting.
class Strided {
 public:
  constexpr Strided() = default;

  constexpr Strided(const ShapeValue& shape, bool reordered) : shape_(shape) {
    int stride = reordered ? extent(Axis::C) : 1;
    for (int i = shape.rank() - 1; i >= 0; --i) {
      const bool moved = reordered && shape.axis_at(i) == Axis::C;
      if (shape[i] > 1) strides_[i] = moved ? 1 : stride;
      if (!moved) stride *= static_cast<int>(shape[i]);
    }
  }

  /// A layer's tensor, read where its input lies.
  constexpr Strided(const ShapeValue& shape, const Strided& input, const Restriding& how)
      : shape_(shape), offset_(input.offset_) {
    for (int i = 0; i < max_rank; ++i) {
      offset_ += input.strides_[i] * static_cast<int>(how.first[i]);
      if (shape[i] > 1) strides_[i] = input.strides_[how.along[i]] * static_cast<int>(how.step[i]);
    }
  }

  constexpr const ShapeValue& shape() const { return shape_; }
  constexpr int offset() const {
    return offset_;
  }  ///< Of its first element. Only `reads_strided` makes it other than 0.
  constexpr int extent(Axis axis) const { return static_cast<int>(larger(1, shape_.extent(axis))); }
  constexpr int stride(Axis axis) const { return shape_.position(axis) < 0 ? 0 : strides_[shape_.position(axis)]; }
  constexpr int stride_at(int position) const { return strides_[position]; }

  /// For the loops of an image whose channels are in groups of `group_size`.
  constexpr Point image_strides(int group_size = 0) const {
    return {{stride(Axis::N), stride(Axis::D), stride(Axis::H), stride(Axis::W), stride(Axis::C) * group_size,
             stride(Axis::C)}};
  }

  constexpr Point image_space() const {
    return {{extent(Axis::N), extent(Axis::D), extent(Axis::H), extent(Axis::W), 1, extent(Axis::C)}};
  }

 private:
  ShapeValue shape_;
  int strides_[max_rank]{};
  int offset_ = 0;
};

/// Collects loops in any order, and nests them so that memory is walked in order.
class LoopNest {
 public:
  struct Loop {
    int extent = 1;
    int out = 0;
    int a = 0;
    int b = 0;
    int position = 0;  ///< Of its axis, for a caller that needs to know.
    int c = 0;
  };

  constexpr void add(const Loop& loop) {
    if (loop.extent == 1) return;
    int i = count_++;
    for (; i > 0 && (loops_[i - 1].out < loop.out || (loops_[i - 1].out == loop.out && loops_[i - 1].a < loop.a)); --i)
      loops_[i] = loops_[i - 1];
    loops_[i] = loop;
  }

  /// A loop for each of `axes` of `over`. The tensors are matched to it by axis name.
  constexpr void add(const ShapeValue& over, AxisSet axes, const Strided& out, const Strided& a, const Strided& b = {},
                     const Strided& c = {}) {
    for (int i = 0; i < over.rank(); ++i) {
      const Axis axis = over.axis_at(i);
      if (has(axes, i))
        add({static_cast<int>(over[i]), out.stride(axis), a.stride(axis), b.stride(axis), i, c.stride(axis)});
    }
  }

  /// Joins neighbours that walk every tensor as one loop would, which gives vectors a longer run.
  constexpr LoopNest& merge() {
    int kept = 0;
    for (int i = 1; i < count_; ++i) {
      const Loop outer = loops_[kept];
      const Loop next = loops_[i];
      const auto follows = [&](int far, int near) { return far == std::int64_t{near} * next.extent; };
      const bool joins = follows(outer.out, next.out) && follows(outer.a, next.a) && follows(outer.b, next.b) &&
                         follows(outer.c, next.c);
      loops_[joins ? kept : ++kept] = {next.extent * (joins ? outer.extent : 1), next.out, next.a, next.b, 0, next.c};
    }
    count_ = count_ == 0 ? 0 : kept + 1;
    return *this;
  }

  /// Loops that are not needed come first, with an extent of 1.
  constexpr Loop operator[](int loop) const {
    return loop < loop_count - count_ ? Loop{} : loops_[loop - loop_count + count_];
  }

  constexpr Loops loops() const {
    Loops nest;
    for (int i = 0; i < loop_count; ++i) {
      const Loop loop = (*this)[i];
      nest.space[i] = loop.extent;
      nest.out[i] = loop.out;
      nest.a[i] = loop.a;
      nest.b[i] = loop.b;
    }
    return nest;
  }

 private:
  Loop loops_[loop_count]{};
  int count_ = 0;
};

}  // namespace constshape::detail
