#pragma once

// The functions that taper a frame towards its ends.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/audio/features.hpp>
#include <constshape/ops/common/slips.hpp>
#include <constshape/primitives/constant_math.hpp>

#include <cstdint>

namespace constshape {

/// A periodic window is a symmetric one that is a sample longer, without its last sample. PyTorch's and librosa's are
/// periodic by default, and NumPy's are symmetric. TensorFlow's are periodic at even lengths and symmetric at odd ones.
enum class WindowFunction : std::int32_t {  // NOLINT(performance-enum-size): part of a geometry
  rectangular,                              ///< All ones.
  periodic_hann,                            ///< 0.5 - 0.5 cos t, where t goes once around the circle.
  symmetric_hann,                           ///< The same, ending on 0.
  periodic_hamming,                         ///< 0.54 - 0.46 cos t
  symmetric_hamming,                        ///< The same, ending on 0.08.
  periodic_blackman,                        ///< 0.42 - 0.5 cos t + 0.08 cos 2t
  symmetric_blackman,                       ///< The same, ending on 0.
  periodic_root_hann,                       ///< The square root of the Hann window.
  symmetric_root_hann,                      ///< The same, ending on 0.
};

namespace detail {

/// A window, and where it starts in its frame. The rest of the frame is multiplied by 0.
struct Taper {
  WindowFunction function = WindowFunction::rectangular;
  int length = 1;
  int start = 0;

  constexpr double operator()(int sample) const {
    using W = WindowFunction;
    const int i = sample - start;
    if (i < 0 || i >= length) return 0;
    if (function == W::rectangular || length == 1) return 1;
    const bool periodic = function == W::periodic_hann || function == W::periodic_hamming ||
                          function == W::periodic_blackman || function == W::periodic_root_hann;
    const int period = periodic ? length : length - 1;
    if (function >= W::periodic_root_hann) return sin_of_turns(i, 2 * period);
    const double cosine = cos_of_turns(i, period);
    if (function >= W::periodic_blackman) return (1 - cosine) * (0.34 - 0.16 * cosine);
    return function >= W::periodic_hamming ? 0.54 - 0.46 * cosine : 0.5 - 0.5 * cosine;
  }
};

/// The compiler works out each table, and would give up on a much longer one.
inline constexpr std::int64_t longest_table = 8192;

/// Its options are a `Taper`.
struct TaperOp : RowOp {
  static constexpr OperatorId id = operator_id("apply_window");
  static constexpr Traits traits{.in_place = true};
};

}  // namespace detail

/// Multiplies each frame by a window of its length. A frame lies along C, or along the last axis if there is no C.
constexpr Tensor apply_window(const LayerName& name, Tensor x, WindowFunction function) {
  detail::Draft layer(name, "apply_window", detail::operator_of<detail::TaperOp>, x);
  if (!detail::select_features(layer) || !detail::has_frames(layer)) return x;
  const std::int64_t length = detail::feature_count(layer);
  if (length > detail::longest_table)
    return layer.refuse(FaultKind::out_of_range,
                        {"a frame has ", detail::say(length, detail::Label::got), " samples, and a window at most ",
                         detail::say(detail::longest_table, detail::Label::limit), ". Call frame first."});
  layer.add_options(detail::Taper{function, static_cast<int>(length)});
  return layer.commit();
}

// The same, with no name.
constexpr Tensor apply_window(Tensor x, WindowFunction function, SourceLine at = SourceLine::here()) {
  return apply_window(at, x, function);
}

CONSTSHAPE_DETAIL_SLIPS(apply_window, .example = "apply_window(x, WindowFunction::periodic_hann)")

}  // namespace constshape
