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
      return apply(x);
  }

 private:
  /// Left to the compiler to inline, so that an exponential is not repeated for every register.
  static V apply(V x) { return activated<f.kind>(x, f.alpha, f.beta); }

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

 private:
  const float* residual_;
  float* output_;
  Activator<g, Vector> activate_{};
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
