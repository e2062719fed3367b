#pragma once

// Triangular filters that are evenly spaced in pitch.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/audio/features.hpp>
#include <constshape/ops/audio/window.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/primitives/constant_math.hpp>

#include <cstdint>

namespace constshape {

// NOLINTBEGIN(performance-enum-size): they are part of a geometry
/// How pitch follows from frequency.
enum class MelScale : std::int32_t {
  htk,     ///< As log(1 + f / 700). TensorFlow has it, and it is torchaudio's default.
  slaney,  ///< Linear up to 1 kHz, and logarithmic above. It is librosa's default.
};

/// The shape of each mel filter.
enum class Triangles : std::int32_t {
  unit_peak,        ///< Straight sides over hertz, and a peak of 1: norm=None, which is torchaudio's default.
  unit_area,        ///< The same with an area of 1: norm="slaney", which is librosa's default.
  straight_in_mel,  ///< Straight sides over mels, and a peak of 1, as in TensorFlow.
};
// NOLINTEND(performance-enum-size)

/// For `mel_filters`.
struct MelOptions {
  std::int64_t bands = unset;               ///< How many filters there are. Required.
  detail::Optional<float> sample_rate{};    ///< In hertz. Required.
  detail::Optional<float> low{};            ///< Where the first filter starts, in hertz. Required.
  detail::Optional<float> high{};           ///< Where the last one ends. Required.
  detail::Optional<MelScale> scale{};       ///< Required.
  detail::Optional<Triangles> triangles{};  ///< Required.
  /// Left out, the last bin lies at half the sample rate. Only librosa puts it elsewhere, when this is odd.
  std::int64_t fft_length = unset;
};

namespace detail {

/// A matrix with a row for each band, and a column for each bin.
struct MelBank {
  int rows = 1;
  int columns = 2;
  int fft_length = 2;
  float sample_rate = 0;
  float low = 0;
  float high = 0;
  MelScale scale = MelScale::htk;
  Triangles triangles = Triangles::unit_peak;

  /// A filter. It is 0 outside the bins from `first` to `end - 1`.
  struct Row {
    int first;
    int end;
    double corners[3];  ///< In the unit over which its sides are straight.
    double peak;
  };

  constexpr Row row(int band) const {
    const double lowest = to_mel(double{low});
    const double spacing = (to_mel(double{high}) - lowest) / (rows + 1);
    const double mels[] = {lowest + band * spacing, lowest + (band + 1) * spacing, lowest + (band + 2) * spacing};
    const double hertz[] = {to_hertz(mels[0]), to_hertz(mels[1]), to_hertz(mels[2])};
    const double* corners = triangles == Triangles::straight_in_mel ? mels : hertz;
    return {bin_above(hertz[0]),
            bin_above(hertz[2]),
            {corners[0], corners[1], corners[2]},
            triangles == Triangles::unit_area ? 2 / (hertz[2] - hertz[0]) : 1};
  }

  constexpr double weight(const Row& filter, int bin) const {
    const double hertz = bin * bin_width();
    const double at = triangles == Triangles::straight_in_mel ? to_mel(hertz) : hertz;
    const double foot = filter.corners[at < filter.corners[1] ? 0 : 2];
    const double height = (at - foot) / (filter.corners[1] - foot);
    return height > 0 ? filter.peak * height : 0;
  }

 private:
  /// Above 1 kHz, 27 of Slaney's mels multiply the frequency by 6.4. The unit of a mel does not affect the filters.
  static constexpr double slaney_growth = constant_log(6.4) * 15 / 27;

  constexpr double to_mel(double hertz) const {
    if (scale == MelScale::htk) return constant_log(1 + hertz / 700);
    return hertz < 1000 ? hertz / 1000 : 1 + constant_log(hertz / 1000) / slaney_growth;
  }

  constexpr double to_hertz(double mel) const {
    if (scale == MelScale::htk) return 700 * (constant_exp(mel) - 1);
    return 1000 * (mel < 1 ? mel : constant_exp((mel - 1) * slaney_growth));
  }

  constexpr double bin_width() const { return double{sample_rate} / fft_length; }
  constexpr int bin_above(double hertz) const {
    return static_cast<int>(smaller(columns, static_cast<std::int64_t>(hertz / bin_width()) + 1));
  }
};

/// Its options are a `MelBank`.
struct MelOp : RowOp {
  static constexpr OperatorId id = operator_id("mel_filters");
};

inline constexpr std::int64_t most_mel_bands = 512;

constexpr bool has_mel_range(const Draft& layer, const MelOptions& o) {
  if (!o.sample_rate) return layer.refuse_missing("sample_rate");
  if (!o.low) return layer.refuse_missing("low", " By default TensorFlow has 125 Hz, and the others 0.");
  if (!o.high) return layer.refuse_missing("high", " By default TensorFlow has 3800 Hz, and the others half the rate.");
  if (!layer.finite("sample_rate", *o.sample_rate) || !layer.finite("low", *o.low) || !layer.finite("high", *o.high))
    return false;
  return (*o.low >= 0 && *o.high - *o.low >= 1 && *o.high <= *o.sample_rate / 2) ||
         layer.refuse(FaultKind::bad_option, {".", say("low", Label::option), " and .high are in hertz. Keep them in ",
                                              "that order, 1 or more apart, and within 0 and half of .sample_rate."});
}

constexpr bool has_mel_convention(const Draft& layer, const MelOptions& o) {
  if (!o.scale)
    return layer.refuse_missing("scale",
                                " TensorFlow and torchaudio have MelScale::htk, and librosa MelScale::slaney.");
  return o.triangles ||
         layer.refuse_missing(
             "triangles", " TensorFlow has Triangles::straight_in_mel, torchaudio unit_peak, and librosa unit_area.");
}

constexpr bool has_bins(const Draft& layer, std::int64_t fft_length) {
  const std::int64_t bins = feature_count(layer);
  // Two are the parts of a complex number.
  if (bins < 3 || bins > longest_table / 2 + 1)
    return layer.refuse(FaultKind::wrong_layout,
                        {"it takes 3 to ", say(longest_table / 2 + 1, Label::limit), " bins, and ", say(layer.in),
                         " has ", say(bins, Label::got), ". Give it the magnitudes or the powers from stft."});
  return fft_length == unset || fft_length / 2 + 1 == bins ||
         layer.refuse(FaultKind::bad_option,
                      {".", say("fft_length", Label::option), " is ", say(fft_length, Label::value),
                       ", which does not give ", say(bins, Label::got), " bins. Leave it out."});
}

}  // namespace detail

/// Sums the magnitudes or powers of a spectrum into mel bands. The bins lie along C, or along the last axis if there is
/// no C.
constexpr Tensor mel_filters(const LayerName& name, Tensor x, const MelOptions& o) {
  detail::Draft layer(name, "mel_filters", detail::operator_of<detail::MelOp>, x);
  if (!detail::select_features(layer) || !layer.at_least(1, "bands", o.bands) ||
      !layer.at_most(detail::most_mel_bands, "bands", o.bands) || !detail::has_mel_range(layer, o) ||
      !detail::has_mel_convention(layer, o) || !detail::has_bins(layer, o.fft_length))
    return x;
  const auto bins = static_cast<int>(detail::feature_count(layer));
  const int fft_length = o.fft_length == unset ? 2 * (bins - 1) : static_cast<int>(o.fft_length);
  layer.add_options(detail::MelBank{static_cast<int>(o.bands), bins, fft_length, o.sample_rate.value_or(0),
                                    o.low.value_or(0), o.high.value_or(0), o.scale.value_or(MelScale::htk),
                                    o.triangles.value_or(Triangles::unit_peak)});
  detail::set_features(layer, o.bands, 2 * bins);  // No bin is in more than two filters.
  return layer.commit();
}

// The same, with no name.
constexpr Tensor mel_filters(Tensor x, const MelOptions& options, SourceLine at = SourceLine::here()) {
  return mel_filters(at, x, options);
}

CONSTSHAPE_DETAIL_SLIPS(mel_filters,
                        .example = "mel_filters(x, {.bands, .sample_rate, .low, .high, .scale, .triangles})")

}  // namespace constshape
