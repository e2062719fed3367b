#pragma once

#include <constshape/ops/audio/layer.hpp>
#include <constshape/ops/common/reference.hpp>

#include <cmath>
#include <cstddef>
#include <vector>

namespace constshape::reference::detail {

/// A sample of the frame that `at` lies in.
inline double sample_of_frame(const Call& call, Index at, std::int64_t sample) {
  const ShapeValue& clip = call.in().shape;
  at[samples_position(clip)] = at[frames_position(clip)] * call.options<Frames>().step + sample;
  return call.in()[at];  // It passes over the coordinate along a single channel.
}

inline void cut_frames(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return sample_of_frame(call, at, at[out.shape.rank() - 1]); });
}

inline void taper_frames(const Call& call, Array& out) {
  const auto taper = call.options<Taper>();
  out.fill([&](const Index& at) { return call.in()[at] * taper(static_cast<int>(at[first_of(call.node.axes)])); });
}

/// By the definition. The bins lie along `along`, and `sample(index, n)` is the nth value of the frame at an index.
template <class Sample>
void transform_frames(const Call& call, Array& out, int along, const Sample& sample) {
  const auto o = call.options<Transform>();
  const auto points = static_cast<std::size_t>(o.fft_length);
  std::vector<double> cosines;
  std::vector<double> sines;
  for (int n = 0; n < o.fft_length; ++n) {
    cosines.push_back(std::cos(6.283185307179586 * n / o.fft_length));
    sines.push_back(std::sin(6.283185307179586 * n / o.fft_length));
  }
  const AxisSet within_frame = only(along) | (o.output == Spectrum::complex ? only(along + 1) : 0);
  for_each_index(keep_only(out.shape, ~within_frame), [&](Index at) {
    std::vector<double> values;
    values.reserve(points);
    for (int n = 0; n < o.frames.length; ++n) values.push_back(sample(at, n) * o.taper(n));
    for (; at[along] < o.bins(); ++at[along]) {
      double real = 0;
      double imaginary = 0;
      for (std::size_t n = 0, turn = 0; n < values.size();
           ++n, turn = (turn + static_cast<std::size_t>(at[along])) % points) {
        real += values[n] * cosines[turn];
        imaginary -= values[n] * sines[turn];
      }
      const double power = real * real + imaginary * imaginary;
      out[at] = o.output == Spectrum::complex ? real : (o.output == Spectrum::power ? power : std::sqrt(power));
      if (o.output == Spectrum::complex) out.values[flat(out.shape, at) + 1] = imaginary;
    }
  });
}

inline void transform_rows(const Call& call, Array& out) {
  const int along = first_of(call.node.axes);
  transform_frames(call, out, along, [&](Index at, int n) {
    at[along] = n;
    return call.in()[at];
  });
}

inline void transform_clip(const Call& call, Array& out) {
  transform_frames(call, out, frames_position(call.in().shape) + 1,
                   [&](const Index& at, int n) { return sample_of_frame(call, at, n); });
}

template <class Matrix>
void multiply_rows(const Call& call, Array& out) {
  const auto matrix = call.options<Matrix>();
  const int along = first_of(call.node.axes);
  std::vector<double> weights;
  for (int i = 0; i < matrix.rows; ++i) {
    const auto row = matrix.row(i);
    for (int column = 0; column < matrix.columns; ++column) weights.push_back(matrix.weight(row, column));
  }
  for_each_row(call, [&](Index at, const std::vector<double>& values) {
    for (const double* weight = weights.data(); at[along] < matrix.rows; ++at[along]) {
      double sum = 0;
      for (const double value : values) sum += value * *weight++;
      out[at] = sum;
    }
  });
}

inline const Reference frame_reference{FrameOp::id, cut_frames};
inline const Reference taper_reference{TaperOp::id, taper_frames};
inline const Reference rfft_reference{RfftOp::id, transform_rows};
inline const Reference stft_reference{StftOp::id, transform_clip};
inline const Reference mel_reference{MelOp::id, multiply_rows<MelBank>};
inline const Reference mfcc_reference{MfccOp::id, multiply_rows<CosineBasis>};

}  // namespace constshape::reference::detail
