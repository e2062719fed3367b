#include "audio/front_ends.hpp"
#include "shapes/refusal.hpp"

namespace audio {
namespace {

constexpr cs::ShapeValue second = cs::Nc<1, 100>::value;
constexpr auto hann = WindowFunction::periodic_hann;
constexpr auto htk = cs::MelScale::htk;
constexpr auto peak = cs::Triangles::unit_peak;

static_assert(cs::TfNoPadEnd{}.frames(16000, 400, 160) == 98 && cs::TfPadEnd{}.frames(16000, 400, 160) == 100);
static_assert(cs::TorchCenter{}.frames(16000, 400, 160) == 101 && cs::TorchNoCenter{}.frames(399, 400, 160) == 0);

}  // namespace

TEST_CASE("framing refuses what it cannot cut") {
  CHECK_REFUSED(cs::frame("f", x, {.length = 8, .step = 4}), no_policy, "f", "it needs a framing policy", second);
  CHECK_REFUSED(cs::frame("f", x, cs::TfSame{}, {8, 4}), no_policy, "f", "it needs a framing policy", second);
  CHECK_REFUSED(cs::frame("f", x, cs::TfPadEnd{}, {8, 4}), wrong_layout, "f", "its input, NWC 1x100x2, is not a clip",
                cs::Nwc<1, 100, 2>::value);
  CHECK_REFUSED(cs::frame("f", x, cs::TfPadEnd{}, {8, 0}), bad_option, "f", ".step is 0", second);
  CHECK_REFUSED(cs::frame("f", x, cs::TfNoPadEnd{}, {101, 4}), window_too_large, "f",
                "a frame has 101 samples, and the clip only 100", second);
  CHECK_REFUSED(cs::frame("f", x, cs::TorchCenter{}, {200, 4}), window_too_large, "f", "it mirrors 100 samples",
                second);
}

TEST_CASE("transforms refuse what the frameworks disagree on, and what is too long") {
  const cs::ShapeValue long_row = cs::Nc<1, 8194>::value;
  CHECK_REFUSED(cs::stft("s", x, cs::TfPadEnd{}, {.length = 40, .step = 4}), missing_option, "s",
                "the option .fft_length", second);
  CHECK_REFUSED(cs::stft("s", x, cs::TfPadEnd{}, {.length = 32, .step = 4}), missing_option, "s", "the option .window",
                second);
  CHECK_REFUSED(cs::stft("s", x, cs::TfPadEnd{}, {32, 4, 32, hann}), missing_option, "s", "the option .output", second);
  CHECK_REFUSED(cs::stft("s", x, cs::TfPadEnd{}, {32, 4, 16, hann, Spectrum::power}), bad_option, "s",
                ".fft_length is 16. Make it at least 32", second);
  CHECK_REFUSED(cs::rfft("r", x, {.output = Spectrum::power}), out_of_range, "r", "the transform has 8194", long_row);
  CHECK_REFUSED(cs::rfft("r", x, {4097, Spectrum::power}), out_of_range, "r", "the transform has 4097", second);
  CHECK_REFUSED(cs::rfft("r", x, {.output = Spectrum::complex}), wrong_layout, "r", "a complex result", test::planar);
  CHECK_REFUSED(cs::apply_window("w", x, hann), out_of_range, "w", "a frame has 8194 samples", long_row);
}

TEST_CASE("mel filters and what follows them refuse options that are missing or out of range") {
  CHECK_REFUSED(cs::mel_filters("m", x, {8, 8000, 0, 4000}), missing_option, "m", "the option .scale", second);
  CHECK_REFUSED(cs::mel_filters("m", x, {8, 8000, 0, 4000, htk}), missing_option, "m", "the option .triangles", second);
  CHECK_REFUSED(cs::mel_filters("m", x, {8, 8000, 0, 4001, htk, peak}), bad_option, "m", ".low and .high", second);
  CHECK_REFUSED(cs::mel_filters("m", x, {8, 8000, 90, 90, htk, peak}), bad_option, "m", ".low and .high", second);
  CHECK_REFUSED(cs::mel_filters("m", x, {8, 8000, 0, 4000, htk, peak, 200}), bad_option, "m", ".fft_length is 200",
                second);
  CHECK_REFUSED(cs::mel_filters("m", x, {8, 8000, 0, 4000, htk, peak}), wrong_layout, "m", "it takes 3 to",
                cs::Nc<1, 1>::value);
  CHECK_REFUSED(cs::mfcc("c", x, {.coefficients = 13}), missing_option, "c", "the option .dct", second);
  CHECK_REFUSED(cs::mfcc("c", x, {101, cs::Dct::htk}), bad_option, "c", ".coefficients is 101", second);
  CHECK_REFUSED(cs::decibels("d", x, {.floor = 0}), bad_option, "d", ".floor must be above 0", second);
}

}  // namespace audio

namespace {

constexpr cs::Tensor power_of_row(cs::Tensor x) { return cs::rfft(x, {.output = cs::Spectrum::power}); }

static_assert(cs::fault<power_of_row, cs::Nwc<1, 512, 1>>.message.contains("Call frame first"));

// A budget counts the room that the transform works in.
static_assert(cs::Network<power_of_row, cs::Nc<1, 512>>::arena_bytes == (512 + 257) * 4 + 4096);

}  // namespace
