#pragma once

// All that the int8 kernels know of an instruction set. Each defines:
//
//   load_inputs(from)        A vector of operands from bytes, each plus `input_offset`.
//   load_weights(from)       The same with no offset.
//   slot(lane, index)        Where in a vector an operand of a lane's word lies.
//   interleave(from)         Words of inputs whose `index`th operands come from `from[index]`.
//   spread(word)             One word of inputs, for every lane.
//   add_products(sum, inputs, weights)   Adds each word's products to its lane. It wraps, and never saturates.
//   widen(from)              A byte in each lane.
//   Rescale<Known>           `Multiplier::times`.
//   narrow(four, offset)     Four vectors plus an offset, saturated to bytes.
//
// and for the choice of tiles `vector_registers`, `spare_registers`, `loads_inputs_ahead` and `sums_in_flight`.

#include <constshape/backends/cpu/int8/vectors.hpp>
#include <constshape/backends/cpu/tasks.hpp>

#if CONSTSHAPE_DETAIL_INT8_LANES == 4
#include <constshape/backends/cpu/int8/neon.hpp>
#else
#include <constshape/backends/cpu/int8/x86.hpp>
#endif

#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8 {

/// `Used` elements that lie `Stride` apart, side by side. A vector can be read from them, whose other lanes are junk.
template <int Stride, int Used, bool InPlace = Stride == 1 || Used == 1>
class Gathered {
 public:
  CONSTSHAPE_DETAIL_INLINE const std::int8_t* operator()(const std::int8_t* from) {
    for (std::ptrdiff_t i = 0; i < Used; ++i) elements_[i] = from[i * Stride];
    return elements_;
  }

 private:
  std::int8_t elements_[Used <= lanes ? lanes : vector_bytes]{};
};

template <int Stride, int Used>
class Gathered<Stride, Used, true> {
 public:
  CONSTSHAPE_DETAIL_INLINE const std::int8_t* operator()(const std::int8_t* from) { return from; }
};

template <int Stride, int Used>
CONSTSHAPE_DETAIL_INLINE Ints load_ints(const std::int8_t* from) {
  if constexpr (Stride == 0)
    return filled<Ints>(*from);
  else
    return widen(Gathered<Stride, Used>{}(from));
}

/// Stores `Used` of the bytes, from the `first`.
template <int Stride, int Used>
CONSTSHAPE_DETAIL_INLINE void store_bytes(std::int8_t* to, Bytes bytes, int first = 0) {
  if constexpr (Stride == 1)
    __builtin_memcpy(to, reinterpret_cast<const std::int8_t*>(&bytes) + first, Used);
  else
    for (int i = 0; i < Used; ++i) to[std::ptrdiff_t{i} * Stride] = bytes[first + i];
}

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail::int8
