#pragma once

// The Fourier transform of real frames. An even number of samples is transformed as half as many complex values, and
// the result is untangled. Stockham's passes go back and forth between two buffers, so nothing needs sorting, and every
// pass reads whole vectors. A buffer holds the real parts, and then the imaginary ones.

#include <constshape/primitives/butterflies.hpp>
#include <constshape/primitives/functions.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/math.hpp>
#include <constshape/primitives/shuffles.hpp>
#include <constshape/primitives/spectrum.hpp>

#include <type_traits>

namespace constshape::detail {

/// Its space is the frames. A back end gives each team `work_floats` of memory, and calls `Fft::run`.
struct FftGeometry : Loops {
  int samples = 1;  ///< In a frame. Zeros fill it up to `length`.
  int length = 1;
  int in_step = 1;
  int out_step = 1;
  Spectrum output = Spectrum::complex;

  /// How many complex values are transformed.
  constexpr int points() const { return fft_points(length); }
  constexpr int work_floats() const { return fft_work_floats(length); }
  constexpr int tasks() const { return volume(space); }
  constexpr int width() const { return (points() + 3) / 4; }
};

/// `Window` is the `WindowValues` that a frame is multiplied by, or void.
template <class Window>
struct RealFft : FftGeometry {
  using Values = Window;
};

/// Fours and twos come first, since only their results can be interleaved within vectors.
constexpr int next_radix(int remaining) {
  if (remaining % 4 == 0) return 4;
  int factor = remaining == 1 ? 1 : 2;
  while (remaining % factor != 0) ++factor;
  return factor;
}

struct NoVectors {
  static constexpr int lanes = 1;
  template <int>
  using Of = float;

  CONSTSHAPE_DETAIL_FORMULA static float root(float x) { return square_root(x); }
};

/// `Vectors` has the most `lanes` that a vector can have, `Of<lanes>`, and the square `root` of one.
template <class K, class Vectors = NoVectors>
class Fft {
  using Window = typename K::Geometry::Values;
  static constexpr int length = K::value().length;
  static constexpr int points = K::value().points();

  /// The widest vector that so many values fill.
  template <int Count, int Widest = (Count >= 16 ? 16 : (Count >= 8 ? 8 : (Count >= 4 ? 4 : 1)))>
  using Filled = typename Vectors::template Of<(Widest < Vectors::lanes ? Widest : Vectors::lanes)>;

  template <int Radix, int Done>
  static constexpr bool interleaves = Radix % 2 == 0 && Done < lanes_of<Filled<points / Radix>>;

  template <int Done>
  static constexpr int radix_after = next_radix(points / Done);

 public:
  template <class Team>
  CONSTSHAPE_DETAIL_FORMULA static void run(Team team, int frame, const Operands& io, float* work) {
    constexpr auto g = K::value();
    const Point at = point_at(g.space, frame);
    read_frame(team, io.in() + dot(at, g.a), work);
    transform<1>(team, work, work + 2 * points, io.out() + dot(at, g.out));
  }

 private:
  /// A phase that calls `turn(group, first)` for vectors that cover `Count` values in each group. The last may overlap
  /// the one before it, which does no harm since no phase writes what it reads.
  template <class V, int Count, int Groups = 1, class Team, class Turn>
  CONSTSHAPE_DETAIL_FORMULA static void cover(Team team, const Turn& turn) {
    constexpr int lanes = lanes_of<V>;
    constexpr unsigned vectors = (Count + lanes - 1) / lanes;
    if constexpr (Count > 0)
      team.each(Groups * static_cast<int>(vectors), [&](int i) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        const int first = (Groups == 1 ? i : static_cast<int>(static_cast<unsigned>(i) % vectors)) * lanes;
        turn(Groups == 1 ? 0 : static_cast<int>(static_cast<unsigned>(i) / vectors),
             Count % lanes != 0 && first > Count - lanes ? Count - lanes : first);
      });
  }

  template <class Team>
  CONSTSHAPE_DETAIL_FORMULA static void read_frame(Team team, const float* from, float* to) {
    constexpr int samples = K::value().samples;
    constexpr int step = K::value().in_step;
    using V = Filled<samples>;
    cover<V, samples>(team, [&](int /*group*/, int n) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      if constexpr (std::is_void_v<Window>)
        store<1>(to + n, load<V, step>(from + n * step));
      else
        store<1>(to + n, load<V, step>(from + n * step) * Window::template at<V>(n));
    });
    using Zeros = Filled<length - samples>;
    cover<Zeros, length - samples>(
        team, [&](int /*group*/, int n) CONSTSHAPE_DETAIL_INLINE_LAMBDA { store<1>(to + (samples + n), Zeros{}); });
  }

  /// Before the first pass, a buffer holds the frame as it is.
  template <class V, bool IsFrame = false>
  CONSTSHAPE_DETAIL_FORMULA static Complex<V> value_at(const float* buffer, int i) {
    if constexpr (!IsFrame) {
      return {load<V>(buffer + i), load<V>(buffer + (points + i))};
    } else if constexpr (points == length) {
      return {load<V>(buffer + i), V{}};
    } else {
      const V low = load<V>(buffer + 2 * i);
      const V high = load<V>(buffer + (2 * i + lanes_of<V>));
      return {every_other<0>(low, high, LaneNumbers<V>{}), every_other<1>(low, high, LaneNumbers<V>{})};
    }
  }

  template <class V>
  CONSTSHAPE_DETAIL_FORMULA static void put(float* buffer, int i, const Complex<V>& z) {
    store<1>(buffer + i, z.re);
    store<1>(buffer + (points + i), z.im);
  }

  /// `from` holds transforms of `Done` points each, one after another. A pass joins them into longer ones.
  template <int Done, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void transform(Team team, float* from, float* to, float* out) {
    constexpr int radix = radix_after<Done>;
    if constexpr (radix > largest_butterfly)
      direct_pass<radix, Done>(team, from, to);
    else if constexpr (interleaves<radix, Done>)
      interleaving_pass<radix, Done>(team, from, to);
    else
      pass<radix, Done>(team, from, to);

    if constexpr (Done * radix < points)
      transform<Done * radix>(team, to, from, out);
    else if constexpr (points < length)
      untangle(team, to, out);
    else
      write_first_half(team, to, out);
  }

  /// The butterflies from the `i`th on, which is at `place` in its short transform.
  template <int Radix, int Done, class V>
  CONSTSHAPE_DETAIL_FORMULA static void join(Complex<V>* x, const float* from, int i, [[maybe_unused]] int place) {
    constexpr bool is_frame = Done == 1;
    from += is_frame && points < length ? 2 * i : i;  // Once, so that each load's offset is a constant.
    CONSTSHAPE_DETAIL_UNROLL
    for (int j = 0; j < Radix; ++j) {
      x[j] = value_at<V, is_frame>(from, j * (points / Radix));
      if constexpr (Done > 1)
        if (j > 0) x[j] = x[j] * Roots<Radix * Done, Done, Radix - 1>::template at<V>(place, j);
    }
    butterfly<Radix>(x);
  }

  template <int Radix, int Done, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void pass(Team team, const float* from, float* to) {
    using V = Filled<Done>;
    cover<V, Done, points / (Radix * Done)>(team, [&](int group, int place) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      Complex<V> x[largest_butterfly];
      join<Radix, Done>(x, from, group * Done + place, place);
      float* first = to + (group * Radix * Done + place);
      CONSTSHAPE_DETAIL_UNROLL
      for (int k = 0; k < Radix; ++k) put(first, k * Done, x[k]);
    });
  }

  /// For transforms so short that a vector holds several.
  template <int Radix, int Done, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void interleaving_pass(Team team, const float* from, float* to) {
    using V = Filled<points / Radix>;
    cover<V, points / Radix>(team, [&](int /*group*/, int i) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      Complex<V> x[4];
      join<Radix, Done>(x, from, i, 0);
      if constexpr (Radix == 2) {
        store_interleaved<Done>(to + 2 * i, x[0].re, x[1].re);
        store_interleaved<Done>(to + (points + 2 * i), x[0].im, x[1].im);
      } else {
        store_interleaved<Done>(to + 4 * i, x[0].re, x[1].re, x[2].re, x[3].re);
        store_interleaved<Done>(to + (points + 4 * i), x[0].im, x[1].im, x[2].im, x[3].im);
      }
    });
  }

  /// For a large prime factor: each result is a sum of that many terms.
  template <int Radix, int Done, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void direct_pass(Team team, const float* from, float* to) {
    constexpr int joined = Radix * Done;
    constexpr bool is_frame = Done == 1;
    cover<float, joined, points / joined>(team, [&](int group, int k) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const int first = group * Done + k % Done;
      Complex<float> sum{};
      for (int j = 0, turn = 0; j < Radix; ++j, turn += turn + k < joined ? k : k - joined) {
        const Complex<float> root = Roots<joined, joined>::template at<float>(turn);
        sum = sum + root * value_at<float, is_frame>(from, first + j * (points / Radix));
      }
      put(to, group * joined + k, sum);
    });
  }

  template <class V>
  CONSTSHAPE_DETAIL_FORMULA static Complex<V> backwards(const Complex<V>& z) {
    return {reversed(z.re, LaneNumbers<V>{}), reversed(z.im, LaneNumbers<V>{})};
  }

  /// A value and its mirror image give the transforms of the even and of the odd samples, and those give two bins.
  template <class Team>
  CONSTSHAPE_DETAIL_FORMULA static void untangle(Team team, const float* from, float* out) {
    using V = Filled<points / 2>;
    cover<V, points / 2>(team, [&](int /*group*/, int i) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      const int bin = 1 + i;
      const int mirror = points - i - lanes_of<V>;
      const Complex<V> z = value_at<V>(from, bin);
      const Complex<V> image = backwards(value_at<V>(from, mirror)).conjugate();
      const Complex<V> even = z + image;
      const Complex<V> odd = (z - image).over_i() * Roots<length, points / 2 + 1>::template at<V>(bin);
      write(out, bin, (even + odd) * 0.5F);
      write(out, mirror, backwards((even - odd) * 0.5F).conjugate());
    });
    team.each(1, [&](int /*turn*/) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      write(out, 0, Complex<float>{from[0] + from[points], 0});
      write(out, points, Complex<float>{from[0] - from[points], 0});
    });
  }

  template <class Team>
  CONSTSHAPE_DETAIL_FORMULA static void write_first_half(Team team, const float* from, float* out) {
    using V = Filled<length / 2 + 1>;
    cover<V, length / 2 + 1>(
        team, [&](int /*group*/, int bin) CONSTSHAPE_DETAIL_INLINE_LAMBDA { write(out, bin, value_at<V>(from, bin)); });
  }

  template <class V>
  CONSTSHAPE_DETAIL_FORMULA static void write(float* out, int bin, const Complex<V>& z) {
    constexpr auto g = K::value();
    if constexpr (g.output == Spectrum::complex)
      store_interleaved<1>(out + 2 * bin, z.re, z.im);
    else if constexpr (g.output == Spectrum::power)
      store<g.out_step>(out + bin * g.out_step, z.re * z.re + z.im * z.im);
    else
      store<g.out_step>(out + bin * g.out_step, Vectors::root(z.re * z.re + z.im * z.im));
  }
};

}  // namespace constshape::detail
