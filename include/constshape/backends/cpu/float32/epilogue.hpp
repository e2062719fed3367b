#pragma once

// The way from a sum to an output: the residual, the activation and the store.

#include <constshape/backends/cpu/float32/register_tile.hpp>
#include <constshape/backends/cpu/register_hints.hpp>
#include <constshape/primitives/conv.hpp>

#include <cstddef>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// The activation of `g`. Make it when the sums are complete, since its bounds take registers.
template <const auto& g, class V>
class Activator {
  static constexpr Activation f = g.activation;
  static constexpr float bounds[] = {f.kind == ActivationKind::clip ? f.alpha : 0, f.beta};

 public:
  // g++ makes one x86 instruction of a maximum only if it does not know the bound.
  CONSTSHAPE_DETAIL_INLINE explicit Activator(const float* unknown = afresh(bounds))
      : low_(splat<V>(unknown[0])), high_(splat<V>(unknown[1])) {}

  CONSTSHAPE_DETAIL_INLINE V operator()(V x) const {
    if constexpr (f.kind == ActivationKind::relu)
      return greater_of(low_, x);
    else if constexpr (f.kind == ActivationKind::clip)
      return lesser_of(high_, greater_of(low_, x));
    else
      return activated<f.kind>(x, f.alpha, f.beta);
  }

  /// Whether it is worth repeating for each register of a tile.
  static constexpr bool is_short = f.kind == ActivationKind::identity || f.kind == ActivationKind::relu ||
                                   f.kind == ActivationKind::clip || f.kind == ActivationKind::leaky_relu;

 private:
  V low_;
  V high_;
};

/// For a block of filters, at some pixels of a row. `first` is the first of them all.
template <const Conv& g, int Filters>
class Epilogue {
  using Block = FilterBlock<Filters>;

 public:
  CONSTSHAPE_DETAIL_INLINE Epilogue(const Operands& io, const Point& first)
      : residual_(g.residual != 0 ? afresh(io.in(1) + dot(first, g.b)) : nullptr),
        output_(afresh(io.out() + dot(first, g.out))) {}

  CONSTSHAPE_DETAIL_INLINE void operator()(Vector sum, std::ptrdiff_t pixel, int v, std::ptrdiff_t row = 0) const {
    const auto offset = [&](const Point& strides) {
      return row * strides[loop::height] + pixel * strides[loop::width];
    };
    if constexpr (g.residual != 0) sum += Block::template read<g.b[inner]>(residual_ + offset(g.b), v);
    Block::template write<g.out[inner]>(output_ + offset(g.out), v, activate_(sum));
  }

  /// For all of a tile. A long activation is written once, in a loop over its pixels.
  template <class Tile>
  CONSTSHAPE_DETAIL_INLINE void finish(Tile& tile) const {
    if constexpr (Activator<g, Vector>::is_short) {
      tile.for_each(*this);
    } else {
      Vector sums[Tile::pixels][Block::vectors];
      tile.for_each([&](Vector& sum, int p, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA { sums[p][v] = sum; });
      finish_rows(*this, sums, Tile::pixels);
    }
  }

 private:
  CONSTSHAPE_DETAIL_NOINLINE static void finish_rows(const Epilogue& shared, const Vector (*sums)[Block::vectors],
                                                     int pixels) {
    const Epilogue finish = shared;
    for (int p = 0; p < pixels; ++p) {
      CONSTSHAPE_DETAIL_UNROLL
      for (int v = 0; v < Block::vectors; ++v) finish(sums[p][v], p, v);
    }
  }

  const float* residual_;
  float* output_;
  Activator<g, Vector> activate_{};
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
