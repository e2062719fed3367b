#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/quad.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

template <class K>
inline constexpr int lanes_for = takes_quads(K::value()) ? 4 : 1;

/// Runs any geometry's formula, with a thread for each point, or for each four where the strides allow.
template <class K>
struct Points : ThreadForEach<volume(K::value().space) / lanes_for<K>> {
  static constexpr const char* name = "points";
  static constexpr int lanes = lanes_for<K>;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    constexpr Point space = K::value().space;
    using V = std::conditional_t<lanes == 4, Quad, float>;
    if (!Points::is_spare(block))
      K::Geometry::template compute<K, V>(point_at(space, Points::item(block) * lanes), arguments.io);
  }
};

}  // namespace constshape::cuda::detail
