#pragma once

// What all kernels are made of. A kernel's geometry is a struct of 32-bit members. Most have a `space` of six nested
// loops and a formula for one point of it,
//
//   template <class K, class V> static void compute(Point at, const Operands& io);
//
// which a back end calls for every point: the CPU with vectors along the last loop if `lanewise`, CUDA with a thread
// for each. `K::value()` is the geometry as a constant.

#include <constshape/primitives/serialized.hpp>
#include <constshape/shape/host_device.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace constshape::detail {

inline constexpr int loop_count = 6;
inline constexpr int inner = loop_count - 1;

/// Engines index with `int`, which is what makes GPU kernels quick.
inline constexpr int max_engine_elements = 1 << 30;

/// Coordinates, extents or strides: a number for each loop, outermost first.
struct Point {
  int values[loop_count]{};

  CONSTSHAPE_DETAIL_FORMULA constexpr int operator[](int loop) const { return values[loop]; }
  CONSTSHAPE_DETAIL_FORMULA constexpr int& operator[](int loop) { return values[loop]; }

  constexpr bool operator==(const Point& other) const {
    for (int loop = 0; loop < loop_count; ++loop)
      if (values[loop] != other.values[loop]) return false;
    return true;
  }
};

CONSTSHAPE_DETAIL_FORMULA constexpr int dot(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5];
}

CONSTSHAPE_DETAIL_FORMULA constexpr int volume(const Point& space) {
  return space[0] * space[1] * space[2] * space[3] * space[4] * space[5];
}

/// The `index`th point of a space. The index must be within it.
CONSTSHAPE_DETAIL_FORMULA constexpr Point point_at(const Point& space, int index) {
  Point at;
  auto rest = static_cast<unsigned>(index);
  int outer = volume(space);
  CONSTSHAPE_DETAIL_UNROLL
  for (int loop = inner; loop >= 0; --loop) {
    const auto extent = static_cast<unsigned>(space[loop]);
    outer /= space[loop];
    at[loop] = static_cast<int>(extent == 1 ? 0 : (outer == 1 ? rest : rest % extent));
    rest /= extent;
  }
  return at;
}

/// The loops of a kernel that works on images. An axis that the image lacks has an extent of 1.
namespace loop {
inline constexpr int batch = 0;
inline constexpr int depth = 1;
inline constexpr int height = 2;
inline constexpr int width = 3;
inline constexpr int group = 4;
inline constexpr int channel = 5;
}  // namespace loop

/// Loops, and how far a turn of each moves in the output and in two operands.
struct Loops {
  Point space{{1, 1, 1, 1, 1, 1}};
  Point out;
  Point a;
  Point b;
};

/// The records of the layers of an int8 step: its head, and the add and the clip that are fused into it. A clip that
/// is itself the head is also `clip`.
struct Records {
  const std::int32_t* head = nullptr;
  const std::int32_t* add = nullptr;
  const std::int32_t* clip = nullptr;
};

/// The most tensors that one kernel call reads, and that it writes.
inline constexpr int max_operands = 4;

struct BadIndex;

/// The memory that one kernel call works on.
struct Operands {
  const void* inputs[max_operands]{};
  const float* weights = nullptr;  ///< All of a layer's tensors in their order, but for a bias at their end.
  const float* biases = nullptr;
  void* output = nullptr;
  const std::int8_t* int8_values = nullptr;  ///< A kernel, a constant or a table.
  Records records{};
  void* later_outputs[max_operands - 1]{};
  void* state = nullptr;          ///< It lasts from one run to the next.
  BadIndex* bad_index = nullptr;  ///< One for the whole run.

  template <class T = float>
  CONSTSHAPE_DETAIL_FORMULA const T* in(int index = 0) const {
    return static_cast<const T*>(inputs[index]);
  }

  template <class T = float>
  CONSTSHAPE_DETAIL_FORMULA T* out(int index = 0) const {
    return static_cast<T*>(index == 0 ? output : later_outputs[index - 1]);
  }

  template <class T = float>
  CONSTSHAPE_DETAIL_FORMULA T* kept() const {
    return static_cast<T*>(state);
  }
};

template <class...>
struct TypeList {};

/// Initialises one 32-bit member of any type.
struct Word {
  int bits;

  template <class T>
    requires std::is_scalar_v<T>
  CONSTSHAPE_HOST_DEVICE constexpr operator T() const {
    return CONSTSHAPE_DETAIL_BIT_CAST(T, bits);
  }
};

/// A geometry as a type. Layers with equal geometry get the same type, and so share a kernel.
template <class G, int... Values>
struct Fixed {
  using Geometry = G;

  CONSTSHAPE_HOST_DEVICE static constexpr G value() {
#ifdef CONSTSHAPE_DETAIL_NVCC  // Its bit cast to a class with bases gives wrong members. This is slower to compile.
    return {Word{Values}...};
#else
    return CONSTSHAPE_DETAIL_BIT_CAST(G, Serialized<G>{{Values...}});
#endif
  }

  // Float tensors, for `load` and `store`. A back end that keeps some in fp16 hides these in a derived type.
  CONSTSHAPE_DETAIL_FORMULA static const float* in(const Operands& io) { return io.in(); }
  CONSTSHAPE_DETAIL_FORMULA static const float* second(const Operands& io) { return io.in(1); }
  CONSTSHAPE_DETAIL_FORMULA static float* out(const Operands& io) { return io.out(); }
};

template <class Source, class = std::make_index_sequence<Serialized<decltype(Source::geometry())>::count>>
struct Fix;

/// `Source::geometry()` as a `Fixed`.
template <class Source, std::size_t... I>
struct Fix<Source, std::index_sequence<I...>> {
  static constexpr auto words = serialize(Source::geometry());
  using Type = Fixed<decltype(Source::geometry()), words.words[I]...>;
};

}  // namespace constshape::detail
