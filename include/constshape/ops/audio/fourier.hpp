#pragma once

// The Fourier transform of real values: of rows, or of a clip's frames, which are then never stored.

#include <constshape/graph/draft.hpp>
#include <constshape/ops/audio/features.hpp>
#include <constshape/ops/audio/frame.hpp>
#include <constshape/ops/audio/window.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/primitives/spectrum.hpp>

#include <cstdint>

namespace constshape {

/// For `rfft`.
struct RfftOptions {
  std::int64_t fft_length = unset;      ///< Zeros fill a row up to this. Left out, it is the row's length.
  detail::Optional<Spectrum> output{};  ///< What it gives for each bin. Required.
};

/// For `stft`.
struct StftOptions {
  std::int64_t length = unset;  ///< Of the window: TensorFlow's frame_length, PyTorch's win_length. Required.
  std::int64_t step = unset;    ///< TensorFlow's frame_step, PyTorch's hop_length. Required.
  /// PyTorch's n_fft. Left out, it is `length` if that is a power of two, where the frameworks agree.
  std::int64_t fft_length = unset;
  detail::Optional<WindowFunction> window{};  ///< Required.
  detail::Optional<Spectrum> output{};        ///< What it gives for each bin. Required.
};

namespace detail {

/// The options of both operators. For `rfft` a frame is a row.
struct Transform {
  Frames frames;
  Taper taper;
  int fft_length = 1;
  Spectrum output = Spectrum::complex;

  constexpr int bins() const { return fft_length / 2 + 1; }

  /// About as many as a transform of radix 2 has.
  constexpr std::int64_t macs() const {
    std::int64_t count = 0;
    for (int span = 1; span < fft_length; span *= 2) count += fft_length;
    return count;
  }
};

struct RfftOp : RowOp {
  static constexpr OperatorId id = operator_id("rfft");
};

struct StftOp : OperatorDefaults {
  static constexpr OperatorId id = operator_id("stft");
  static constexpr auto reads = FrameOp::reads;
};

/// An odd length cannot be halved, so it takes twice the memory.
constexpr std::int64_t longest_fft(std::int64_t length) { return length % 2 == 0 ? longest_table : longest_table / 2; }

constexpr bool can_transform(const Draft& check, std::int64_t length, std::int64_t fft_length,
                             const Optional<Spectrum>& output) {
  if (!output)
    return check.refuse_missing("output", " It is Spectrum::power, Spectrum::magnitude or Spectrum::complex.");
  if (!check.at_least(length, "fft_length", fft_length)) return false;
  return fft_length <= longest_fft(fft_length) ||
         check.refuse(FaultKind::out_of_range,
                      {"the transform has ", say(fft_length, Label::got), " points, and can have ", say(longest_fft(0)),
                       ", or an odd number below ", say(longest_fft(1)), ". Use shorter frames."});
}

/// Adds the axis of a complex result's two parts. It becomes C, and the axes before it take the names of an image's.
constexpr bool add_complex_axis(Draft& layer) {
  ShapeValue& shape = layer.node.shape;
  const Layout from = shape.layout();
  if (shape.rank() == max_rank || (from != Layout::none && from != Layout::nc && from != Layout::nwc))
    return layer.refuse(FaultKind::wrong_layout,
                        {"a complex result has one more axis, which ", say(shape), " has no name or room for. ",
                         "Give it NC, NWC or fewer numbered axes, or ask for the magnitude or the power."});
  ShapeValue numbered(Layout::none, shape.extents());
  numbered.append(axis(0), 2);
  shape = {from == Layout::none ? from : (from == Layout::nc ? Layout::nwc : Layout::nhwc), numbered.extents()};
  return true;
}

constexpr Tensor commit_transform(Draft& layer, const Transform& transform) {
  layer.node.macs = checked_mul(layer.node.shape.size() / transform.bins(), transform.macs());
  if (transform.output == Spectrum::complex && !add_complex_axis(layer)) return layer.input();
  layer.node.work_bytes = fft_work_floats(transform.fft_length) * std::int64_t{sizeof(float)};
  layer.add_options(transform);
  return layer.commit();
}

constexpr bool has_stft_options(const Draft& check, const StftOptions& o) {
  if (o.fft_length == unset && (o.length & (o.length - 1)) != 0)
    return check.refuse_missing("fft_length",
                                " TensorFlow's default is the next power of two; PyTorch calls it n_fft.");
  return o.window || check.refuse_missing("window", " It is often WindowFunction::periodic_hann.");
}

}  // namespace detail

/// The discrete Fourier transform of each row, which lies along C, or along the last axis if there is no C. It gives
/// the first fft_length / 2 + 1 bins, and does not scale them.
constexpr Tensor rfft(const LayerName& name, Tensor x, const RfftOptions& options) {
  detail::Draft layer(name, "rfft", detail::operator_of<detail::RfftOp>, x);
  if (!detail::select_features(layer) || !detail::has_frames(layer)) return x;
  const std::int64_t row = detail::feature_count(layer);
  const std::int64_t fft_length = options.fft_length == unset ? row : options.fft_length;
  if (!detail::can_transform(layer, row, fft_length, options.output)) return x;
  const auto length = static_cast<int>(row);
  const detail::Transform transform{{length, length},
                                    {WindowFunction::rectangular, length},
                                    static_cast<int>(fft_length),
                                    options.output.value_or(Spectrum::complex)};
  layer.node.shape[detail::first_of(layer.node.axes)] = transform.bins();
  return detail::commit_transform(layer, transform);
}

/// The short-time Fourier transform: `frame`, `apply_window` and `rfft` in one layer. It takes a clip as `frame` does,
/// and gives Nwc<batch, frames, bins> or, if the result is complex, Nhwc<batch, frames, bins, 2>.
constexpr Tensor stft(const LayerName& name, Tensor x, const detail::AnyFraming& policy, const StftOptions& options) {
  const detail::Draft check(name, "stft", detail::operator_of<detail::InputOp>, x);
  const std::int64_t points = options.fft_length == unset ? options.length : options.fft_length;
  if (check.follows_fault() || !detail::can_frame(check, policy, {options.length, options.step}) ||
      !detail::has_stft_options(check, options) ||
      !detail::can_transform(check, options.length, points, options.output))
    return x;
  const auto length = static_cast<int>(options.length);
  const auto fft_length = static_cast<int>(points);
  const detail::Frames frames{policy.centres_window ? fft_length : length, static_cast<int>(options.step)};
  if (!detail::holds_a_frame(check, policy, frames)) return x;

  const detail::Taper taper{options.window.value_or(WindowFunction::rectangular), length, (frames.length - length) / 2};
  const detail::Transform transform{frames, taper, fft_length, options.output.value_or(Spectrum::complex)};
  detail::Draft layer(name, "stft", detail::operator_of<detail::StftOp>, detail::padded_clip(check, policy, frames));
  detail::set_frames(layer, frames, transform.bins());
  return detail::commit_transform(layer, transform);
}

// The same, with no name.
constexpr Tensor rfft(Tensor x, const RfftOptions& options, SourceLine at = SourceLine::here()) {
  return rfft(at, x, options);
}
constexpr Tensor stft(Tensor x, const detail::AnyFraming& policy, const StftOptions& options,
                      SourceLine at = SourceLine::here()) {
  return stft(at, x, policy, options);
}

// With no policy it is a fault, which says what to write.
constexpr Tensor stft(const LayerName& name, Tensor x, const StftOptions& options) {
  return stft(name, x, detail::AnyFraming(), options);
}
constexpr Tensor stft(Tensor x, const StftOptions& options, SourceLine at = SourceLine::here()) {
  return stft(LayerName(at), x, options);
}

CONSTSHAPE_DETAIL_SLIPS(rfft, .example = "rfft(x, {.output = Spectrum::power})")
CONSTSHAPE_DETAIL_SLIPS(stft, .example = "stft(x, TorchCenter{}, {.length, .step, .fft_length, .window, .output})")

}  // namespace constshape
