#pragma once

// How each framework cuts a clip into frames.

#include <constshape/padding/policy.hpp>
#include <constshape/primitives/functions.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape {

/// The base of the policies that `frame` and `stft` take. There is no default one.
struct Framing {
  /// Where a clip is padded: at `neither` end, at its `end` until each step starts a frame, or at `both` by half a
  /// frame.
  enum class Ends : std::uint8_t { neither, end, both };

  Ends ends;     ///< Those that are padded.
  PadMode mode;  ///< What the padding holds.
  /// Whether a frame of `stft` is as long as the transform, with the window in its middle. If not, it is as long as the
  /// window, and zeros follow it.
  bool centres_window;

  /// `before` and `after` are the samples that it adds to a clip.
  constexpr std::int64_t before(std::int64_t length) const { return ends == Ends::both ? length / 2 : 0; }
  constexpr std::int64_t after(std::int64_t samples, std::int64_t length, std::int64_t step) const {
    return ends == Ends::end ? detail::larger(0, length - 1 - (samples - 1) % step) : before(length);
  }

  /// How many frames of this length a clip gives.
  constexpr std::int64_t frames(std::int64_t samples, std::int64_t length, std::int64_t step) const {
    const std::int64_t spare = samples - length + before(length) + after(samples, length, step);
    return spare < 0 ? 0 : spare / step + 1;
  }
};

/// `tf.signal` with pad_end=False: 1 + (samples - length) / step frames.
struct TfNoPadEnd : Framing {
  constexpr TfNoPadEnd() : Framing{Ends::neither, PadMode::constant, false} {}
};

/// `tf.signal` with pad_end=True: samples / step frames, rounded up. Zeros fill the last ones.
struct TfPadEnd : Framing {
  constexpr TfPadEnd() : Framing{Ends::end, PadMode::constant, false} {}
};

/// PyTorch and librosa with center=False.
struct TorchNoCenter : Framing {
  constexpr TorchNoCenter() : Framing{Ends::neither, PadMode::constant, true} {}
};

/// PyTorch with center=True: the clip is mirrored by half a frame at each end.
struct TorchCenter : Framing {
  constexpr TorchCenter() : Framing{Ends::both, PadMode::reflect, true} {}
};

/// librosa with center=True, and PyTorch with pad_mode="constant": half a frame of zeros at each end.
struct LibrosaCenter : Framing {
  constexpr LibrosaCenter() : Framing{Ends::both, PadMode::constant, true} {}
};

namespace detail {

/// A framing policy, or what stands in its place by mistake.
struct AnyFraming : Framing {
  bool given = false;

  constexpr AnyFraming(const Framing& policy) : Framing(policy), given(true) {}
  constexpr AnyFraming(PaddingPolicy auto /*policy*/) : AnyFraming() {}
  constexpr AnyFraming() : Framing{} {}
};

}  // namespace detail
}  // namespace constshape
