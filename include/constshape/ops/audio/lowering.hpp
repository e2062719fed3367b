#pragma once

#include <constshape/ops/audio/layer.hpp>
#include <constshape/ops/common/lowering.hpp>
#include <constshape/primitives/banded.hpp>
#include <constshape/primitives/fft.hpp>
#include <constshape/primitives/taper.hpp>

#include <type_traits>

namespace constshape::detail {

/// A loop for each of a clip's frames, and for each axis before those.
constexpr LoopNest frame_loops(const Site& s) {
  const int frames = frames_position(s.in.shape());
  const int step = s.layer().options<Frames>().step * s.in.stride_at(samples_position(s.in.shape()));
  LoopNest nest;
  for (int i = 0; i <= frames; ++i) nest.add({s.extent(i), s.out.stride_at(i), i < frames ? s.in.stride_at(i) : step});
  return nest;
}

/// The loops over a layer's rows, and within them one over the results of a row.
constexpr Loops along_features(const Site& s, int in_step) {
  const int along = first_of(s.node().axes);
  const Rows rows = s.rows();
  Loops g;
  for (int i = 0; i < inner; ++i) {
    g.space[i] = rows.space[i + 1];
    g.out[i] = rows.out[i + 1];
    g.a[i] = rows.a[i + 1];
  }
  g.space[inner] = s.extent(along);
  g.out[inner] = s.out.stride_at(along);
  g.a[inner] = in_step;
  return g;
}

constexpr int feature_step(const Site& s) { return s.in.stride_at(first_of(s.node().axes)); }

/// `out_axis` is the position of the bins.
constexpr FftGeometry fft_geometry(const Site& s, const Loops& frames, int out_axis) {
  const auto o = s.layer().options<Transform>();
  return {frames, o.frames.length, o.fft_length, feature_step(s), s.out.stride_at(out_axis), o.output};
}

/// For `Fix`. Layers with equal options get one type, and so share their tables.
template <class S, class Options>
struct OptionsAt {
  static constexpr Options geometry() { return S::site.layer().template options<Options>(); }
};

template <class S>
struct TaperAt {
  static constexpr Taper geometry() { return OptionsAt<S, Transform>::geometry().taper; }
};

template <>
struct Lowering<FrameOp::id> {
  template <class S>
  static constexpr auto geometry() {
    const Site& s = S::site;
    const int last = s.node().shape.rank() - 1;
    LoopNest nest = frame_loops(s);
    nest.add({s.extent(last), s.out.stride_at(last), feature_step(s)});
    return copy_of<S>(nest);
  }
};

template <>
struct Lowering<TaperOp::id> {
  template <class S>
  static constexpr auto geometry() {
    using Values = WindowValues<typename Fix<OptionsAt<S, Taper>>::Type, OptionsAt<S, Taper>::geometry().length>;
    return Tapering<Values>{along_features(S::site, feature_step(S::site))};
  }
};

template <>
struct Lowering<RfftOp::id> {
  template <class S>
  static constexpr auto geometry() {
    return RealFft<void>{fft_geometry(S::site, S::site.rows(), first_of(S::site.node().axes))};
  }
};

template <>
struct Lowering<StftOp::id> {
  template <class S>
  static constexpr auto geometry() {
    constexpr Transform o = OptionsAt<S, Transform>::geometry();
    constexpr bool plain = o.taper.function == WindowFunction::rectangular && o.taper.length == o.frames.length;
    using Values = std::conditional_t<plain, void, WindowValues<typename Fix<TaperAt<S>>::Type, o.frames.length>>;
    const Site& s = S::site;
    return RealFft<Values>{fft_geometry(s, frame_loops(s).merge().loops(), frames_position(s.in.shape()) + 1)};
  }
};

template <class Matrix>
struct BandedLowering {
  template <class S>
  static constexpr auto geometry() {
    return BandedProduct<typename Fix<OptionsAt<S, Matrix>>::Type>{along_features(S::site, 0), feature_step(S::site)};
  }
};

template <>
struct Lowering<MelOp::id> : BandedLowering<MelBank> {};

template <>
struct Lowering<MfccOp::id> : BandedLowering<CosineBasis> {};

}  // namespace constshape::detail
