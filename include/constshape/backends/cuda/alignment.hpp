#pragma once

// Whether a geometry's strides allow wide loads and stores. A quad is four neighbours along the innermost loop.

#include <constshape/primitives/conv.hpp>
#include <constshape/primitives/geometry.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

/// Whether each run of `count` elements along the innermost loop is aligned, if it is contiguous.
constexpr bool keeps_aligned(const Point& strides, int count) {
  bool aligned = true;
  for (int i = 0; i < inner; ++i) aligned = aligned && strides[i] % count == 0;
  return aligned || strides[inner] != 1;
}

constexpr bool keeps_quads_aligned(const Point& strides) { return keeps_aligned(strides, 4); }

/// Whether each four turns of the last of some loops are an aligned quad, wherever the `other` loops stand.
constexpr bool runs_in_quads(const Point& space, const Point& strides, const Point& other, int offset) {
  bool aligned = offset % 4 == 0 && keeps_quads_aligned(strides);
  for (const int stride : other.values) aligned = aligned && stride % 4 == 0;
  return aligned && space[inner] % 4 == 0 && strides[inner] == 1;
}

constexpr bool writes_quads(const Loops& g) {
  return g.space[inner] % 4 == 0 && keeps_quads_aligned(g.out) && keeps_quads_aligned(g.b);
}

/// Whether a geometry's formula can be given quads.
template <class G>
constexpr bool takes_quads(const G& g) {
  if constexpr (requires { g.in_offset; })
    if (g.in_offset % 4 != 0 || g.out_offset % 4 != 0) return false;
  if constexpr (requires { g.keeps_aligned(4); })
    if (!g.keeps_aligned(4)) return false;
  if constexpr (std::is_base_of_v<Loops, G>)
    return g.lanewise() && writes_quads(g) && keeps_quads_aligned(g.a);
  else
    return false;
}

/// Whether the input's channels are contiguous, and can be read `count` at a time.
constexpr bool has_aligned_channels(const Conv& g, int channels, int count) {
  return g.a[inner] == 1 && channels % count == 0 && keeps_aligned(g.a, count);
}

}  // namespace constshape::cuda::detail
