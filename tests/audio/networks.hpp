#pragma once

// Networks that reach every path of the kernels.

#include "audio/front_ends.hpp"

namespace audio {

/// A layer for each kind of kernel.
constexpr auto every_layer(Tensor clip) {
  const Tensor frames = cs::frame(clip, cs::TfPadEnd{}, {.length = 70, .step = 150});
  return cs::outputs(cs::mfcc(tensorflow_log_mel(clip), {.coefficients = 13, .dct = cs::Dct::htk}),
                     cs::rfft(cs::apply_window(frames, WindowFunction::symmetric_hamming),
                              {.fft_length = 80, .output = Spectrum::complex}));
}

using EveryLayer = cs::Network<every_layer, cs::Nwc<2, 720, 1>>;

template <int... Length>
constexpr auto transforms(Tensor x) {
  return cs::outputs(cs::rfft(cs::slice(x, {{cs::Axis::C, 0, Length}}), {.output = Spectrum::complex})...);
}

template <int... Length>
using Transforms = cs::Network<transforms<Length...>, cs::Nc<2, 1024>>;

/// Its frames lie along a stride, its widest filter is too wide for whole runs, and its transform is of an odd length.
constexpr Tensor channels_first(Tensor x) {
  x = cs::rfft(cs::apply_window(x, WindowFunction::periodic_blackman), {.fft_length = 13, .output = Spectrum::power});
  return cs::mel_filters(x, {.bands = 1,
                             .sample_rate = 100,
                             .low = 0,
                             .high = 50,
                             .scale = cs::MelScale::slaney,
                             .triangles = cs::Triangles::unit_area});
}

using ChannelsFirst = cs::Network<channels_first, cs::Ncw<2, 11, 5>>;

constexpr auto stereo(Tensor clips) {
  return cs::outputs(cs::stft(clips, cs::TorchCenter{},
                              {.length = 21,
                               .step = 5,
                               .fft_length = 32,
                               .window = WindowFunction::rectangular,
                               .output = Spectrum::magnitude}),
                     cs::frame(clips, cs::TfNoPadEnd{}, {.length = 8, .step = 8}));
}

using Stereo = cs::Network<stereo, cs::Shape<3, 2, 43>>;

}  // namespace audio
