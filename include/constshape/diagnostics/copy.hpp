#pragma once

#include <constshape/config/compiler.hpp>

namespace constshape::detail {

template <class T>
constexpr void copy_n(const T* from, int count, T* to) {
#ifdef CONSTSHAPE_DETAIL_CONSTANT_MEMCPY  // One step, whatever the count.
  if (count > 0) CONSTSHAPE_DETAIL_CONSTANT_MEMCPY(to, from, static_cast<unsigned>(count) * sizeof(T));
#else
  for (int i = 0; i < count; ++i) to[i] = from[i];
#endif
}

}  // namespace constshape::detail
