#pragma once

// What a stream's ring buffer keeps and gives. A frame is all that a tensor has at one position along time.

#include <constshape/primitives/functions.hpp>

#include <cstdint>

namespace constshape::detail {

/// Which frames a run gives. They are counted from the oldest that is kept, and the new ones follow those.
struct FrameChoice {
  int kept = 0;
  int first = 0;
  int runs =
      1;  ///< Of consecutive frames. A widely dilated window has one for each tap, and so skips what lies between.
  int run_length = 1;
  int spacing = 0;

  // What stands for the frames before the clip, if any of those matter.
  int pads = 0;
  int clip_start = 0;  ///< The frames of the stream that come before the clip's first.
  PadMode mode = PadMode::constant;
  float value = 0;
};

/// The state is this, and then the frames. Each is read with a check, since a user may restore any bytes.
struct RingHeader {
  std::uint32_t oldest;
  std::uint32_t age;  ///< The frames so far, until none of those kept is before the clip.
};

}  // namespace constshape::detail
