#pragma once

// Draws a pool's windows in the terminal, for lessons 2 and 3. `cs::window_svg` makes a finer picture.

#include <constshape/constshape.hpp>

#include <cstdint>
#include <iostream>

namespace cs = constshape;

/// A digit is an input, p is a pad, and ! is overhang: a place past even the pad. Each window has a line below.
inline void draw(const cs::AnyPolicy& policy, const cs::Window& window) {
  const cs::Slide slid = cs::slide(policy, cs::WindowOp::pool, window);
  std::cout << policy.name << ": " << window.input << " -> " << slid.output << "\n  ";

  const std::int64_t first = -slid.pad_before;
  const std::int64_t padded_end = window.input + slid.pad_after;
  const std::int64_t windows_end = first + (slid.output - 1) * window.stride + window.kernel;
  for (std::int64_t cell = first; cell < padded_end || cell < windows_end; ++cell) {
    const bool is_input = cell >= 0 && cell < window.input;
    std::cout << ' ' << (is_input ? static_cast<char>('0' + cell % 10) : (cell < padded_end ? 'p' : '!'));
  }
  for (std::int64_t output = 0; output < slid.output; ++output) {
    const std::int64_t start = output * window.stride;
    std::cout << "\n  ";
    for (std::int64_t cell = 0; cell < start + window.kernel; ++cell) std::cout << (cell < start ? "  " : " #");
  }
  std::cout << "\n\n";
}
