#pragma once

#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/plan/custom_kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace constshape::cuda::detail {

template <class K, class G = typename K::Geometry>
struct UserElements;

/// A user's layer, with a thread for each element. It is called straight from device code, where a call of a host
/// function is an error whatever the warnings' settings.
template <class K, class Layer, class Output, class... Inputs>
struct UserElements<K, Custom<Layer, Output, Inputs...>> : ThreadForEach<volume(K::value().space)> {
  /// The compiler might move a user's read-only loads above the wait for inputs.
  static constexpr Start earliest_start = Start::after_last;

  CONSTSHAPE_DETAIL_DEVICE static void run(const Arguments& arguments) {
    if (!UserElements::is_spare()) compute(UserElements::item(), arguments.io, std::index_sequence_for<Inputs...>{});
  }

 private:
  template <std::size_t... I>
  CONSTSHAPE_DETAIL_DEVICE static void compute(std::int64_t index, const Operands& io,
                                               std::index_sequence<I...> /*inputs*/) {
    constexpr Layer user = K::value().layer();
    const ElementOf<Output> value =
        user.element(ShapeOf<Output>{}, index, K::Geometry::template input<Inputs>(io, I)...);
    io.out<ElementOf<Output>>()[index] = value;
  }
};

}  // namespace constshape::cuda::detail
