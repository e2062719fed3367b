#pragma once

// Kernels that read int32 indices at run time, and the one that makes them.

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// The indices that a layer takes.
struct IndexRange {
  int entries = 0;
  int from_end = 0;

  CONSTSHAPE_DETAIL_FORMULA constexpr int lowest() const { return from_end != 0 ? -entries : 0; }
  CONSTSHAPE_DETAIL_FORMULA constexpr bool contains(int index) const { return index >= lowest() && index < entries; }
  CONSTSHAPE_DETAIL_FORMULA constexpr int entry(int index) const {
    return from_end != 0 && index < 0 ? index + entries : index;
  }
};

/// The first index that a run found out of range.
struct BadIndex {
  int layer = 0;  ///< Its node. That is never 0, which therefore stands for none.
  int position = 0;
  int index = 0;
  IndexRange range;
};

/// Its loops are over what lies before the indexed axis, over the indices, and over what lies after that axis.
struct Lookup : Loops {
  static constexpr int before = inner - 2;
  static constexpr int among_indices = inner - 1;

  IndexRange range;
  int layer = 0;  ///< For the report. With 0 it makes none.

  /// For a point whose index is out of range. Only the first such index is written, so threads need no atomics, and
  /// every engine reports the same one. Each search ends at the bad index before its own, so all together are linear.
  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static void report(const Point& at, const std::int32_t* indices, const Operands& io) {
    constexpr IndexRange allowed = K::value().range;
    constexpr int id = K::value().layer;
    if (at[before] != 0 || at[inner] != 0) return;
    for (int earlier = at[among_indices] - 1; earlier >= 0; --earlier)
      if (!allowed.contains(indices[earlier])) return;
    if (io.bad_index->layer == 0) *io.bad_index = {id, at[among_indices], indices[at[among_indices]], allowed};
  }

  CONSTSHAPE_DETAIL_FORMULA static float not_a_number() { return CONSTSHAPE_DETAIL_BIT_CAST(float, 0x7FC00000); }
};

/// Copies a row for each index, from the first input or from the weights. A bad index gives NaN, or for integers 0.
template <class T>
struct Gather : Lookup {
  int from_weights = 0;

  constexpr bool lanewise() const { return std::is_same_v<T, float>; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr Gather g = K::value();
    constexpr IndexRange allowed = g.range;
    const auto* indices = io.in<std::int32_t>(g.from_weights != 0 ? 0 : 1);
    const int index = indices[at[among_indices]];
    T* to = io.out<T>() + dot(at, g.out);
    if (!allowed.contains(index)) {
      report<K>(at, indices, io);
      if constexpr (std::is_same_v<T, float>)
        store<1>(to, splat<V>(not_a_number()));
      else
        *to = T{};
      return;
    }
    at[among_indices] = allowed.entry(index);
    const T* from = static_cast<const T*>(g.from_weights != 0 ? io.weights : io.inputs[0]) + dot(at, g.a);
    if constexpr (lanes_of<V> == 1)
      *to = *from;
    else
      store<1>(to, load<V>(from));
  }
};

/// A bad index gives a row of NaN if it is reported, and otherwise of zeros.
struct OneHot : Lookup {
  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    constexpr OneHot g = K::value();
    constexpr IndexRange allowed = g.range;
    const int index = io.in<std::int32_t>()[at[among_indices]];
    float value = allowed.entry(index) == at[inner] ? 1.0F : 0.0F;
    if constexpr (g.layer != 0) {
      if (!allowed.contains(index)) {
        report<K>(at, io.in<std::int32_t>(), io);
        value = not_a_number();
      }
    }
    io.out()[dot(at, g.out)] = value;
  }
};

/// 0, 1, 2...
struct Iota : Loops {
  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    io.out<std::int32_t>()[at[inner]] = at[inner];
  }
};

}  // namespace constshape::detail
