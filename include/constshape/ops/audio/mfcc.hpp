#pragma once

// Cepstral coefficients: the discrete cosine transform, of type II, of the logarithms of mel bands.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/audio/features.hpp>
#include <constshape/ops/audio/mel.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/primitives/constant_math.hpp>

#include <cstdint>

namespace constshape {

/// What each sum of cosines is multiplied by, for n bands.
enum class Dct : std::int32_t {  // NOLINT(performance-enum-size): part of a geometry
  orthonormal,                   ///< sqrt(2 / n), and sqrt(1 / n) for the first: librosa's and torchaudio's default.
  htk,                           ///< sqrt(2 / n), as in TensorFlow.
  unnormalised,                  ///< 2, as with norm=None.
};

/// For `mfcc`.
struct MfccOptions {
  std::int64_t coefficients = unset;  ///< How many are kept, from the first. Required.
  detail::Optional<Dct> dct{};        ///< How they are scaled. Required.
};

namespace detail {

/// A matrix with a row for each coefficient, and a column for each band.
struct CosineBasis {
  int rows = 1;
  int columns = 1;
  Dct dct = Dct::orthonormal;

  struct Row {
    int first;
    int end;
    int frequency;
    double scale;
  };

  constexpr Row row(int index) const {
    const double energy = dct == Dct::orthonormal && index == 0 ? 1 : 2;
    return {0, columns, index, dct == Dct::unnormalised ? 2 : constant_sqrt(energy / columns)};
  }

  constexpr double weight(const Row& wave, int band) const {
    return wave.scale * cos_of_turns(wave.frequency * (2 * band + 1), 4 * columns);
  }
};

/// Its options are a `CosineBasis`.
struct MfccOp : RowOp {
  static constexpr OperatorId id = operator_id("mfcc");
};

inline constexpr std::int64_t most_cosines = 128 * 128;

}  // namespace detail

/// The first coefficients of the cosine transform along C, or along the last axis if there is no C. Its input is the
/// `log` or the `decibels` of mel bands.
constexpr Tensor mfcc(const LayerName& name, Tensor x, const MfccOptions& o) {
  detail::Draft layer(name, "mfcc", detail::operator_of<detail::MfccOp>, x);
  if (!detail::select_features(layer) || !layer.at_least(1, "coefficients", o.coefficients)) return x;
  if (!o.dct) return layer.refuse_missing("dct", " TensorFlow has Dct::htk, and the others Dct::orthonormal.");
  const std::int64_t bands = detail::feature_count(layer);
  if (bands > detail::most_mel_bands)
    return layer.refuse(FaultKind::wrong_layout,
                        {"it takes at most ", detail::say(detail::most_mel_bands, detail::Label::limit), " bands, and ",
                         detail::say(layer.in), " has more. Call mel_filters first."});
  if (!layer.at_most(detail::smaller(bands, detail::most_cosines / detail::larger(1, bands)), "coefficients",
                     o.coefficients))
    return x;
  layer.add_options(detail::CosineBasis{static_cast<int>(o.coefficients), static_cast<int>(bands), *o.dct});
  detail::set_features(layer, o.coefficients, o.coefficients * bands);
  return layer.commit();
}

// The same, with no name.
constexpr Tensor mfcc(Tensor x, const MfccOptions& options, SourceLine at = SourceLine::here()) {
  return mfcc(at, x, options);
}

CONSTSHAPE_DETAIL_SLIPS(mfcc, .example = "mfcc(x, {.coefficients = 13, .dct = Dct::orthonormal})")

}  // namespace constshape
