#pragma once

// Constants that the compiler works out for a kernel. They lie with the code: in flash, or in a GPU's memory.

#include <constshape/shape/host_device.hpp>

#include <cstddef>

namespace constshape::detail {

template <class T, int Size>
struct FixedTable {
  T at[static_cast<std::size_t>(Size > 0 ? Size : 1)]{};
};

template <class Maker>
inline constexpr auto host_table = Maker::make();

/// What `Maker::make()` gives. Kernels that name one `Maker` share it.
template <class Maker>
CONSTSHAPE_HOST_DEVICE const auto& constant_table() {
#ifdef CONSTSHAPE_DETAIL_DEVICE_PASS
  static constexpr auto device_table = host_table<Maker>;
  return device_table;
#else
  return host_table<Maker>;
#endif
}

}  // namespace constshape::detail
