#pragma once

// A Cortex-M7 faults on an unaligned access to Device memory, which is where STM32 maps its SDRAM. So kernels load
// words only where they know them to be aligned, and keep the compiler from joining narrow accesses into wide ones.

#include <constshape/shape/host_device.hpp>

#include <cstddef>
#include <cstdint>

namespace constshape::micro::detail {

/// A word of memory of any type.
struct [[gnu::may_alias]] Word {
  std::int32_t bits;
};

/// No access before this is joined with one after it, and no loop around it becomes a call of memcpy.
CONSTSHAPE_DETAIL_INLINE void keep_apart() {
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
  asm volatile("" ::: "memory");
#endif
}

CONSTSHAPE_DETAIL_INLINE void store_byte(std::int8_t* to, std::int32_t value) {
  *to = static_cast<std::int8_t>(value);
  keep_apart();
}

/// As memmove, which makes unaligned accesses in some C libraries, and when it is inlined.
inline void move_bytes(void* to, const void* from, std::size_t bytes) {
  const auto target = reinterpret_cast<std::uintptr_t>(to);
  const auto source = reinterpret_cast<std::uintptr_t>(from);
  const auto move = [&](auto* out, const auto* in) {
    const std::size_t count = bytes / sizeof *in;
    if (target < source)
      for (std::size_t i = 0; i < count; ++i, keep_apart()) out[i] = in[i];
    else
      for (std::size_t i = count; i-- > 0; keep_apart()) out[i] = in[i];
  };
  if ((target | source | bytes) % sizeof(Word) == 0)
    move(static_cast<Word*>(to), static_cast<const Word*>(from));
  else
    move(static_cast<std::byte*>(to), static_cast<const std::byte*>(from));
}

/// As `Solo`, but with no access that is not aligned.
struct AlignedSolo {
  template <class Turn>
  CONSTSHAPE_DETAIL_INLINE void each(int count, const Turn& turn) const {
    for (int i = 0; i < count; ++i, keep_apart()) turn(i);
  }

  template <class T>
  CONSTSHAPE_DETAIL_INLINE void copy(T* to, const T* from, int count) const {
    move_bytes(to, from, static_cast<std::size_t>(count) * sizeof(T));
  }
};

}  // namespace constshape::micro::detail
