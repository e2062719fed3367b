// The reference against what record.py recorded. The graphs are traced at run time, which builds quickly.

#include <constshape/io.hpp>
#include <constshape/reference.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "audio/front_ends.hpp"

namespace audio {
namespace {

using Array = cs::reference::detail::Array;

Array recorded(const std::string& name) {
  cs::SavedTensors tensors;
  REQUIRE(cs::read_safetensors(CONSTSHAPE_SOURCE_DIR "/tests/audio/recorded.safetensors", tensors).ok());
  std::vector<float> values;
  REQUIRE(cs::to_floats(tensors.at(name), values).ok());
  Array array(cs::ShapeValue(cs::Layout::none, tensors.at(name).shape));
  array.values.assign(values.begin(), values.end());
  return array;
}

Array result_of(const std::function<Tensor(Tensor)>& function, const Array& input) {
  cs::detail::Graph graph;
  graph.set_outputs({function(graph.input(input.shape))});
  REQUIRE_MESSAGE(!graph.fault(), std::string(graph.fault().message.view()));
  cs::reference::detail::Interpreter interpreter(graph.view(), {});
  interpreter[0] = input;
  interpreter.run();
  return interpreter[graph.view().output(0)];
}

/// The frameworks work in float, so their errors grow with the largest value.
void check_recorded(const std::string& name, const std::function<Tensor(Tensor)>& function, double tolerance = 2e-6) {
  INFO(name);
  const Array expected = recorded(name);
  const Array got = result_of(function, recorded("clip"));
  REQUIRE(got.shape == expected.shape);
  double error = 0;
  double largest = 0;
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    const double difference = std::abs(got.values[i] - expected.values[i]);
    if (std::isnan(difference) || difference > error) error = difference;
    largest = std::max(largest, std::abs(expected.values[i]));
  }
  CHECK(error <= tolerance * largest);
}

}  // namespace

TEST_CASE("the front end gives tf.signal's values") {
  check_recorded("tf_frames", [](Tensor x) { return cs::frame(x, cs::TfPadEnd{}, {.length = 7, .step = 100}); }, 0);
  check_recorded("tf_log_mel", tensorflow_log_mel, 1e-5);
  check_recorded("tf_mfcc", [](Tensor x) { return cs::mfcc(tensorflow_log_mel(x), {13, cs::Dct::htk}); }, 1e-5);
  check_recorded(
      "tf_cosines", [](Tensor x) { return cs::mfcc(tensorflow_log_mel(x), {5, cs::Dct::unnormalised}); }, 1e-5);
  check_recorded("tf_padded", [](Tensor x) {
    return cs::stft(x, cs::TfPadEnd{}, {50, 150, 60, WindowFunction::periodic_hamming, Spectrum::complex});
  });
  check_recorded("tf_odd_window", [](Tensor x) {
    return cs::stft(x, cs::TfNoPadEnd{}, {21, 300, 32, WindowFunction::symmetric_hann, Spectrum::magnitude});
  });
}

TEST_CASE("the front end gives the values of PyTorch and torchaudio") {
  check_recorded("torch_centred", [](Tensor x) {
    return cs::stft(x, cs::TorchCenter{}, {31, 125, 48, WindowFunction::periodic_hann, Spectrum::complex});
  });
  check_recorded("torch_plain", [](Tensor x) {
    return cs::stft(x, cs::TorchNoCenter{}, {20, 239, 45, WindowFunction::periodic_blackman, Spectrum::magnitude});
  });
  check_recorded("torch_mel", torchaudio_mel, 1e-5);
  check_recorded("torch_mfcc", [](Tensor x) { return cepstrum(torchaudio_mel(x), 13); });
}

TEST_CASE("the front end gives librosa's values") {
  const auto mel = [](Tensor x) {
    return cs::mel_filters(librosa_powers(x, 320, 200),
                           {24, 16000, 60, 7800, cs::MelScale::slaney, cs::Triangles::unit_area});
  };
  check_recorded("librosa_mel", mel);
  check_recorded("librosa_mfcc", [&](Tensor x) { return cepstrum(mel(x), 12); });
  check_recorded("librosa_odd", [](Tensor x) {
    return cs::mel_filters(librosa_powers(x, 143, 250),
                           {10, 16000, 0, 8000, cs::MelScale::htk, cs::Triangles::unit_area, 143});
  });
}

TEST_CASE("the range of decibels is measured within each clip of a batch") {
  for (const cs::ShapeValue& shape : {cs::Nwc<2, 2, 1>::value, cs::Shape<2, 2, 1>::value}) {
    Array powers(shape);
    powers.values = {1000, 1, 10, 0};
    const Array levels = result_of([](Tensor x) { return cs::decibels(x, {.range = 15}); }, powers);
    for (std::size_t i = 0; const double level : {30, 15, 10, -5}) CHECK(std::abs(levels.values[i++] - level) < 1e-5);
  }
}

TEST_CASE("the windows are SciPy's") {
  const Array expected = recorded("windows");
  Array ones({cs::Layout::none, {10}});
  ones.values.assign(10, 1);
  for (int kind = 0; kind < expected.shape[0]; ++kind) {
    const Array got = result_of([&](Tensor x) { return cs::apply_window(x, WindowFunction{kind}); }, ones);
    for (int n = 0; n < 10; ++n) CHECK(std::abs(got[{{n}}] - expected[{{kind, n}}]) < 1e-7);
  }
}

TEST_CASE("a clip has the same frames in each layout") {
  const auto spectra = [](Tensor x) { return librosa_powers(x, 12, 50); };
  Array clips({cs::Layout::none, {2, 300}});
  std::copy_n(recorded("clip").values.begin(), 600, clips.values.begin());
  const Array numbered = result_of(spectra, clips);
  for (const cs::ShapeValue& shape : {cs::Nc<2, 300>::value, cs::Ncw<2, 1, 300>::value, cs::Nwc<2, 300, 1>::value}) {
    clips.shape = shape;
    const Array named = result_of(spectra, clips);
    CHECK(named.shape == cs::Nwc<2, 7, 7>::value);
    CHECK(named.values == numbered.values);
  }
}

}  // namespace audio
