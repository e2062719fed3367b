#pragma once

// The front ends of record.py.

#include <constshape/constshape.hpp>

namespace cs = constshape;

namespace audio {

using cs::Spectrum, cs::Tensor, cs::WindowFunction;

constexpr Tensor tensorflow_log_mel(Tensor clip) {
  const Tensor magnitudes = cs::stft(clip, cs::TfNoPadEnd{},
                                     {.length = 400,
                                      .step = 160,
                                      .fft_length = 512,
                                      .window = WindowFunction::periodic_hann,
                                      .output = Spectrum::magnitude});
  return cs::log(cs::mel_filters(magnitudes, {.bands = 40,
                                              .sample_rate = 16000,
                                              .low = 125,
                                              .high = 7500,
                                              .scale = cs::MelScale::htk,
                                              .triangles = cs::Triangles::straight_in_mel}) +
                 1e-3F);
}

constexpr Tensor torchaudio_mel(Tensor clip) {
  const Tensor powers = cs::stft(clip, cs::TorchCenter{},
                                 {.length = 400,
                                  .step = 160,
                                  .fft_length = 400,
                                  .window = WindowFunction::periodic_hann,
                                  .output = Spectrum::power});
  return cs::mel_filters(powers, {.bands = 32,
                                  .sample_rate = 16000,
                                  .low = 0,
                                  .high = 8000,
                                  .scale = cs::MelScale::htk,
                                  .triangles = cs::Triangles::unit_peak});
}

constexpr Tensor librosa_powers(Tensor clip, int length, int step) {
  return cs::stft(clip, cs::LibrosaCenter{},
                  {.length = length,
                   .step = step,
                   .fft_length = length,
                   .window = WindowFunction::periodic_hann,
                   .output = Spectrum::power});
}

constexpr Tensor cepstrum(Tensor mel, int coefficients) {
  return cs::mfcc(cs::decibels(mel, {.range = 80}), {.coefficients = coefficients, .dct = cs::Dct::orthonormal});
}

}  // namespace audio
