#pragma once

#include <cstdint>

namespace constshape {

/// What a Fourier transform gives for each bin.
enum class Spectrum : std::int32_t {  // NOLINT(performance-enum-size): part of a geometry
  complex,                            ///< The real and the imaginary part, along a new last axis.
  magnitude,                          ///< The absolute value.
  power,                              ///< Its square.
};

}  // namespace constshape
