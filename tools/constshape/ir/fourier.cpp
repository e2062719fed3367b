// The library transforms real rows. Every other transform is spelled out in those.

#include "ir/fourier.hpp"

#include <algorithm>

namespace constshape::tool::ir {
namespace {

struct Parts {
  Tensor real;
  Tensor imaginary;
};

/// The bins that `rfft` leaves out are the conjugates of those that it gives, backwards.
Parts whole_spectrum(Tensor x, int axis, std::int64_t length, const Label& label) {
  const Tensor half = rfft(x, axis, length, label);
  const Parts first{complex_part(half, 0), complex_part(half, 1)};
  if (length < 3) return first;
  const Run mirrored{(length - 1) / 2, (length - 1) / 2, -1};
  return {concat({first.real, slice(first.real, axis, mirrored)}, axis),
          concat({first.imaginary, slice(first.imaginary, axis, mirrored) * -1}, axis)};
}

/// Of a + ib it is A + iB. The inverse has their conjugates in their places.
Parts transformed(Tensor z, int axis, std::int64_t length, bool inverse, const Label& label) {
  const double scale = inverse ? 1 / static_cast<double>(length) : 1;
  const double sign = inverse ? -1 : 1;
  const Parts a = whole_spectrum(complex_part(z, 0), axis, length, label);
  if (z->extent(-1) == 1) return {a.real * scale, a.imaginary * (sign * scale)};
  const Parts b = whole_spectrum(complex_part(z, 1), axis, length, label);
  return {binary(inverse ? F::add : F::sub, a.real, b.imaginary) * scale,
          binary(inverse ? F::sub : F::add, b.real, a.imaginary) * scale};
}

}  // namespace

Tensor complex_part(Tensor z, int part, const Label& label) {
  const int last = z->position(-1);
  return reshape(slice(z, last, {part}, label), without_axis(z->extents, last));
}

Tensor absolute_value(Tensor z, const Label& label) {
  return unary(F::sqrt, reduce(power(z, 2), Reduction::sum, {z->position(-1)}, false), label);
}

Tensor rfft(Tensor x, int axis, std::int64_t length, const Label& label) {
  if (length < 1) throw Refusal("its length must be at least 1");
  const Positions to_last = chained(except(in_order(x->extents.size()), {axis}), {axis});
  const Tensor rows = transpose(slice(x, axis, {0, std::min(length, x->extent(axis))}), to_last);
  return transpose(make(Fourier{length}, {rows}, label), chained(inverse(to_last), {x->rank()}));
}

Tensor dft(Tensor z, int axis, std::int64_t length, bool inverse, const Label& label) {
  const Parts bins = transformed(z, axis, length, inverse, label);
  return stack({bins.real, bins.imaginary}, -1);
}

/// A bin and its missing conjugate add up to twice its real part.
Tensor inverse_rfft(Tensor z, int axis, std::int64_t length, const Label& label) {
  z = slice(z, axis, {0, std::min(length / 2 + 1, z->extent(axis))});
  Extents along(z->extents.size(), 1);
  at(along, axis) = z->extent(axis);
  const auto copies = [length](std::int64_t bin) { return Number(bin == 0 || 2 * bin == length ? 1.0 : 2.0); };
  const Tensor weights = z->graph->constant(z->graph->budget.derive(z->type, along, {}, copies));
  return transformed(z * weights, axis, length, true, label).real;
}

}  // namespace constshape::tool::ir
