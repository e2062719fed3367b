// Faults in an audio front end. ../cases.py has the format.

#include <constshape/constshape.hpp>

namespace cs = constshape;

using Clip = cs::Nwc<1, 320, 1>;

// no_policy: frames | "it needs a framing policy" "TfPadEnd{}" "TorchCenter{}"
namespace frames_with_no_policy {
constexpr cs::Tensor net(cs::Tensor clip) {
  return cs::frame("frames", clip, cs::TfPadEnd{}, {.length = 400, .step = 160});  // faulty line: cs::TfPadEnd{}, =>
}
using Net = cs::Network<net, Clip>;
#include "use_network.inc"
}  // namespace frames_with_no_policy

// window_too_large: spectra 512 320 | "a frame has 512 samples, and the clip only 320"
namespace clip_shorter_than_a_frame {
constexpr cs::Tensor net(cs::Tensor clip) {
  constexpr cs::StftOptions options{.length = 256, .step = 128, .fft_length = 512,
                                    .window = cs::WindowFunction::periodic_hann, .output = cs::Spectrum::power};
  return cs::stft("spectra", clip, cs::TfNoPadEnd{}, options);  // faulty line: TfNoPadEnd => TorchNoCenter
}
using Net = cs::Network<net, Clip>;
#include "use_network.inc"
}  // namespace clip_shorter_than_a_frame

// missing_option: mel scale | "MelScale::htk" "MelScale::slaney"
namespace mel_filters_with_no_scale {
constexpr cs::Tensor net(cs::Tensor powers) {
  return cs::mel_filters("mel", powers, {.bands = 40, .sample_rate = 16000, .low = 0, .high = 8000, .scale = cs::MelScale::htk, .triangles = cs::Triangles::unit_peak});  // faulty line: .scale = cs::MelScale::htk, =>
}
using Net = cs::Network<net, cs::Nwc<1, 98, 257>>;
#include "use_network.inc"
}  // namespace mel_filters_with_no_scale
