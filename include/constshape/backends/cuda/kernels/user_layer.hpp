#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/ops/custom/lowering.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace constshape::cuda::detail {

template <class K, class G = typename K::Geometry>
struct UserElements;

/// A user's layer, with a thread for each element. It is called straight from device code, where a call of a host
/// function is an error whatever the warnings' settings.
template <class K, class Layer, class... Outputs, class... Given>
struct UserElements<K, Custom<Layer, TypeList<Outputs...>, Given...>> : ThreadForEach<volume(K::value().space)> {
  static constexpr const char* name = "elements";

  /// The compiler might move a user's read-only loads above the wait for inputs.
  static constexpr Start earliest_start = Start::after_last;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments, int block) {
    if (!UserElements::is_spare(block)) (compute<Outputs>(UserElements::item(block), arguments.io), ...);
  }

 private:
  template <class Out>
  CONSTSHAPE_DETAIL_DEVICE static void compute(std::int64_t index, const Operands& io) {
    constexpr Layer user = K::value().layer();
    if constexpr (K::Geometry::has_plain_formula)
      Out::of(io)[index] = user.element(typename Out::Shape{}, index, Given::of(io)...);
    else if (index < Out::Shape::size)
      Out::of(io)[index] = user.template element<Out::index>(typename Out::Shape{}, index, Given::of(io)...);
  }
};

}  // namespace constshape::cuda::detail
