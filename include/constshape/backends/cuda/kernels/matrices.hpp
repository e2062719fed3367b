#pragma once

// A convolution seen as a product of matrices. The left one is never made: its elements are gathered from the input.

#include <constshape/backends/cuda/int8_packing.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/float_elements.hpp>
#include <constshape/backends/cuda/kernels/int8_elements.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>
#include <constshape/backends/cuda/phases.hpp>
#include <constshape/backends/cuda/product.hpp>
#include <constshape/primitives/conv.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

/// The ordinary convolution that gives a geometry's sums. In int8 it is over words.
template <class K, bool = is_transposed<typename K::Geometry> || in_int8<K>>
struct OrdinaryOf {
  using Type = K;
};

template <class K>
struct OrdinaryOf<K, true> {
  struct Source {
    static constexpr Conv geometry() {
      Conv g = K::value();
      if (is_transposed<typename K::Geometry>) g = as_convolution(as_transposed(g), groups_by_phase(K::value()));
      return in_int8<K> ? in_words(g) : g;
    }
  };
  using Type = typename Fix<Source>::Type;
};

/// The pixels that a block of a convolution makes: those of its `Patch` if it has one, and otherwise any.
template <class K>
struct PixelsOf {
  static constexpr Point space = OrdinaryOf<K>::Type::value().space;
  static constexpr Point pixels{{space[0], space[1], space[2], space[3], 1, 1}};
  CONSTSHAPE_DETAIL_DEVICE static Point origin() { return {}; }
};

template <class K>
  requires requires { typename K::Patch; }
struct PixelsOf<K> : K::Patch {};

CONSTSHAPE_DETAIL_DEVICE Point moved_by(Point at, const Point& by, int sign = 1) {
  CONSTSHAPE_DETAIL_DEVICE_UNROLL
  for (int i = 0; i < loop_count; ++i) at[i] += sign * by[i];
  return at;
}

/// An output's sum starts from its `addends`, is turned into its `results`, and goes to `write`. The output may be the
/// residual's memory, so no compiler moves a load above a store. A thread therefore takes each of those steps for all
/// of its outputs before the next, and waits for memory only once.
template <class K>
struct Matrices {
  using Ordinary = typename OrdinaryOf<K>::Type;
  using Elements = std::conditional_t<in_int8<K>, Int8Elements<K>, FloatElements<K>>;
  using Number = typename Elements::Number;
  using Numbers = QuadOf<Number>;
  static constexpr bool transposed = is_transposed<typename K::Geometry>;
  static constexpr bool by_phase = groups_by_phase(K::value());

  static constexpr MatrixSizes product = product_of(Ordinary::value());
  static constexpr int groups = product.groups;
  static constexpr int rows = volume(PixelsOf<K>::pixels);
  static constexpr int columns = product.columns;
  static constexpr int depth = product.depth;
  static constexpr int column_quads = divide_up(columns, 4);

  static constexpr bool stores_quads = writes_quads(K::value());

  static constexpr Workload workload{product, in_int8<K>, Ordinary::value().taps() > 1, Elements::loads_for_quad,
                                     K::value().residual != 0};

  /// The pixel of a row. A row past the end repeats the last, so that reading it needs no check.
  CONSTSHAPE_DETAIL_DEVICE static Point pixel(int group, int row) {
    constexpr Point space = PixelsOf<K>::pixels;
    Point at = moved_by(point_at(space, row < rows ? row : rows - 1), PixelsOf<K>::origin());
    at[loop::group] = group;
    at[inner] = 0;
    return at;
  }

  /// Where a number of the left matrix lies in the input. It is padding unless it is `inside`.
  struct Source {
    bool inside;
    unsigned offset;
    int channel;
  };

  /// For number `k` of a pixel's row. It is padding past the depth, which `k` may pass up to `End`. For a 1x1
  /// convolution all of this folds to one addition.
  template <int End>
  CONSTSHAPE_DETAIL_DEVICE static Source source(const Point& at, int k) {
    constexpr Conv g = Ordinary::value();
    constexpr Point window{{1, g.windows[0].kernel, g.windows[1].kernel, g.windows[2].kernel, 1, g.channels}};
    Point corner = at;
    Point within = point_at(window, k);
    bool inside = all_of(End <= depth || k < depth, meets_input<0>(corner, within), meets_input<1>(corner, within),
                         meets_input<2>(corner, within));
    if constexpr (by_phase) {
      const Point phase = phase_of(at, 0);
      inside = all_of(inside, has_tap<0>(phase, within), has_tap<1>(phase, within), has_tap<2>(phase, within));
      corner[loop::group] = phase[0];
    }
    // One term is the same in every step, and the other for every row.
    return {inside, wrapped_dot(corner, g.a) + wrapped_dot(within, g.a), within[inner]};
  }

  /// The number that lies there, or the `V` that starts there.
  template <class V>
  CONSTSHAPE_DETAIL_DEVICE static V input(const Operands& io, const Source& from) {
    const V padding = Elements::template padding<V>(io);
    return from.inside ? Elements::template read<V>(Elements::input(io) + from.offset, from.channel) : padding;
  }

  /// Number `k` of a pixel's row, or the `V` from there.
  template <class V, int End>
  CONSTSHAPE_DETAIL_DEVICE static V left(const Operands& io, const Point& at, int k) {
    if constexpr (lanes_of<V> == 4 && !Elements::reads_quads)
      return {left<Number, End>(io, at, k), left<Number, End>(io, at, k + 1), left<Number, End>(io, at, k + 2),
              left<Number, End>(io, at, k + 3)};
    else
      return input<V>(io, source<End>(at, k));
  }

  /// The addends of four columns. Here and in `results`, those that are no output get any value.
  CONSTSHAPE_DETAIL_DEVICE static Numbers addends(const Operands& io, const Point& at, int column) {
    Numbers values{};
    if constexpr (stores_quads) {
      values = Elements::template addend<Numbers>(io, output<4>(at, column).at);
    } else {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < 4; ++i) values[i] = Elements::template addend<Number>(io, output<1>(at, column + i).at);
    }
    if constexpr (in_int8<K>)
      Elements::remove_zero_point(io, at[loop::group] * column_quads + (column < columns ? column / 4 : 0), values);
    return values;
  }

  CONSTSHAPE_DETAIL_DEVICE static Numbers results(const Operands& io, const Point& at, int column, Numbers totals) {
    if constexpr (stores_quads) {
      return Elements::result(io, output<4>(at, column).at, totals);
    } else {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < 4; ++i) totals[i] = Elements::result(io, output<1>(at, column + i).at, totals[i]);
      return totals;
    }
  }

  /// Stores those of four results that are outputs.
  CONSTSHAPE_DETAIL_DEVICE static void write(const Operands& io, const Point& at, int column, const Numbers& values) {
    if constexpr (stores_quads) {
      if (const Output to = output<4>(at, column); to.exists) Elements::write(io, in_memory(to.at), values);
    } else {
      CONSTSHAPE_DETAIL_DEVICE_UNROLL
      for (int i = 0; i < 4; ++i)
        if (const Output to = output<1>(at, column + i); to.exists) Elements::write(io, in_memory(to.at), values[i]);
    }
  }

 private:
  CONSTSHAPE_DETAIL_DEVICE static Point in_memory(const Point& at) { return moved_by(at, PixelsOf<K>::origin(), -1); }

  /// Along one axis, turns a pixel into where its window starts, and a tap into how far within the window it lies.
  /// Says whether together they are on the input.
  template <int Axis>
  CONSTSHAPE_DETAIL_DEVICE static bool meets_input(Point& pixel, Point& tap) {
    constexpr Conv g = Ordinary::value();
    constexpr int along = loop::depth + Axis;
    constexpr bool unpadded = Ordinary::value().stays_on_input(Axis);
    pixel[along] = g.windows[Axis].position(pixel[along], 0);
    tap[along] *= g.windows[Axis].dilation;
    const unsigned position = static_cast<unsigned>(pixel[along]) + static_cast<unsigned>(tap[along]);
    return unpadded || position < static_cast<unsigned>(g.input[Axis]);
  }

  /// What a column of a transposed convolution gives: its group, its phase along each axis, and last its filter.
  CONSTSHAPE_DETAIL_DEVICE static Point phase_of(const Point& at, int column) {
    constexpr auto g = K::value();
    constexpr Point filters{
        {g.space[loop::group], g.windows[0].stride, g.windows[1].stride, g.windows[2].stride, 1, g.space[inner]}};
    return point_at(filters, at[loop::group] * columns + column);
  }

  /// Along one axis, some phases lack the first tap.
  template <int Axis>
  CONSTSHAPE_DETAIL_DEVICE static bool has_tap(const Point& phase, const Point& tap) {
    constexpr PlacedWindow w = K::value().windows[Axis];
    constexpr int whole_phases = (w.kernel - 1) % w.stride + 1;
    return tap[loop::depth + Axis] != 0 || phase[loop::depth + Axis] < whole_phases;
  }

  /// If it does not exist it is some other output, whose addend can be read with no branch.
  struct Output {
    Point at;
    bool exists;
  };

  template <int Lanes>
  CONSTSHAPE_DETAIL_DEVICE static Output output(const Point& at, int column) {
    Output to{at, column < columns};
    to.at[inner] = to.exists ? column : columns - Lanes;
    if constexpr (transposed) {
      const Point phase = phase_of(at, to.at[inner]);
      to.at[loop::group] = phase[0];
      to.at[inner] = phase[inner];
      enter_cell<0>(to, phase);
      enter_cell<1>(to, phase);
      enter_cell<2>(to, phase);
    }
    return to;
  }

  template <int Axis>
  static constexpr int cropped_along = cropped(K::value().windows[Axis]);

  template <int Axis>
  CONSTSHAPE_DETAIL_DEVICE static void enter_cell(Output& to, const Point& phase) {
    constexpr auto g = K::value();
    constexpr int along = loop::depth + Axis;
    const int position = to.at[along] * g.windows[Axis].stride + phase[along] - cropped_along<Axis>;
    const bool inside = position >= 0 && position < g.space[along];
    to.at[along] = inside ? position : 0;
    to.exists = to.exists && inside;
  }
};

}  // namespace constshape::cuda::detail
