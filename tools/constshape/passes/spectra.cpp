// What comes before a Fourier transform, and the absolute value after it, become part of its layer.

#include <algorithm>
#include <cmath>

#include "passes/match.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// What `x` is a reshape of, if that has the same rows. Otherwise `x`.
Tensor same_rows(Tensor x) {
  const Tensor source = unshaped(x);
  return source->rank() > 0 && source->extent(-1) == x->extent(-1) ? source : x;
}

/// Exporters cut off the samples that are left over after the last frame. The layer passes over them itself.
Tensor frames_of_whole_clip(const Node& node, const Frame& op) {
  const Tensor clip = node.inputs[0];
  if (!clip->is<Slice>() || op.step < 1 || clip->extent(-1) < op.length) return {};
  const Tensor whole = clip->inputs[0];
  Runs start = all_of(whole->extents);
  start.back().count = clip->extent(-1);
  const auto steps_in = [&](Tensor x) { return (x->extent(-1) - op.length) / op.step; };
  return clip->as<Slice>()->runs == start && steps_in(clip) == steps_in(whole) ? make(op, {whole}, node.label)
                                                                               : Tensor();
}

Tensor without_trailing_zeros(Tensor x) {
  const auto* op = x->as<Pad>();
  const bool fills_rows = op != nullptr && op->mode == PadMode::constant && op->value.real == 0 &&
                          all_equal(op->before, 0) && all_equal(without_axis(op->after, x->position(-1)), 0);
  return fills_rows ? same_rows(x->inputs[0]) : x;
}

constexpr double window_rounding = 5e-7;

/// The library's window of this length that lies in the middle of these values, but for their rounding in float.
std::optional<Taper> window_of_length(const std::vector<float>& values, int length) {
  const auto size = static_cast<int>(values.size());
  for (int kind = 0; kind <= static_cast<int>(WindowFunction::symmetric_root_hann); ++kind) {
    const Taper taper{static_cast<WindowFunction>(kind), length, (size - length) / 2};
    int n = 0;
    while (n < size && std::abs(double{at(values, n)} - taper(n)) <= window_rounding) ++n;
    if (n == size) return taper;
  }
  return std::nullopt;
}

/// A shorter window is found by the zeros before it, of which the last may be its own.
std::optional<Taper> window_in(Tensor constant, bool may_be_shorter) {
  constant->graph->budget.read(constant->array());
  const std::vector<float> values = constant->array().floats();
  const auto size = static_cast<int>(values.size());
  const auto is_zero = [](float value) { return std::abs(double{value}) <= window_rounding; };
  const auto zeros = static_cast<int>(std::ranges::find_if_not(values, is_zero) - values.begin());
  std::optional<Taper> found = window_of_length(values, size);
  for (int length = std::max(1, size - 2 * zeros - 1);
       may_be_shorter && !found && length <= std::min(size, size - 2 * zeros + 2); ++length)
    found = window_of_length(values, length);
  return found;
}

/// `rows` are frames, perhaps multiplied by a window.
Tensor short_time_transform(const Node& node, Tensor rows) {
  const auto transform = [&](Tensor frames, const Taper& taper) {
    Fourier op = *node.as<Fourier>();
    op.frames = *frames->as<Frame>();
    op.taper = taper;
    return make(op, frames->inputs, node.label);
  };
  const std::int64_t length = node.as<Fourier>()->length;
  if (rows->extent(-1) > length || length > longest_table) return {};
  if (rows->is<Frame>()) return transform(rows, {WindowFunction::rectangular, static_cast<int>(rows->extent(-1))});
  return either_way(rows, F::mul, [&](Tensor x, Tensor window) {
    const bool is_window = same_rows(x)->is<Frame>() && x->extents == rows->extents && has_values(window) &&
                           window->size() == x->extent(-1) && window->rank() > 0 &&
                           window->extent(-1) == window->size();
    const std::optional<Taper> taper = is_window ? window_in(window, window->size() == length) : std::nullopt;
    return taper ? transform(same_rows(x), *taper) : Tensor();
  });
}

Tensor with_earlier_steps(const Node& node) {
  const Fourier& op = *node.as<Fourier>();
  if (op.frames || op.output != Spectrum::complex) return {};
  const Tensor rows = without_trailing_zeros(same_rows(node.inputs[0]));
  Tensor y = short_time_transform(node, rows);
  if (!y && rows != node.inputs[0]) y = make(op, {rows}, node.label);
  return y ? reshape(y,
                     chained(without_axis(node.inputs[0]->extents, node.inputs[0]->position(-1)), {y->extent(-2), 2}))
           : Tensor();
}

/// A transform's result, and the reshapes and transpositions that lead on from it.
struct MovedSpectrum {
  Tensor transform;
  Tensors moves;
};

/// The parts of a complex one must stay last.
std::optional<MovedSpectrum> spectrum_behind(Tensor x, Spectrum wanted) {
  constexpr std::size_t most_moves = 4;
  Tensors moves;
  for (; x->is<Reshape, Transpose>() && moves.size() < most_moves; x = x->inputs[0]) {
    const auto* turn = x->as<Transpose>();
    const bool keeps_parts =
        x->rank() > 0 && x->extent(-1) == 2 && (turn == nullptr || turn->order.back() == x->rank() - 1);
    if (wanted == Spectrum::complex && !keeps_parts) return std::nullopt;
    moves.insert(moves.begin(), x);
  }
  if (!x->is<Fourier>() || x->as<Fourier>()->output != wanted) return std::nullopt;
  return MovedSpectrum{x, moves};
}

/// `x` as it would be, were it moved from a transform that gave `output` in place of `from`.
Tensor with_output(Tensor x, Spectrum from, Spectrum output) {
  const std::optional<MovedSpectrum> found = spectrum_behind(x, from);
  if (!found) return {};
  Fourier op = *found->transform->as<Fourier>();
  op.output = output;
  Tensor y = make(op, found->transform->inputs, found->transform->label);
  const auto without_parts = [&](auto list) {
    if (from == Spectrum::complex) list.pop_back();
    return list;
  };
  for (const Tensor move : found->moves) {
    const auto* turn = move->as<Transpose>();
    y = turn ? transpose(y, without_parts(turn->order)) : reshape(y, without_parts(move->extents));
  }
  return y;
}

Tensor base_of_square(Tensor square) {
  if (const WithNumber found = with_number(square, F::pow); found && found.number == 2) return found.x;
  return square->is(F::mul) && square->inputs[0] == square->inputs[1] ? square->inputs[0] : Tensor();
}

Tensor power_spectrum(const Node& node, const Reduce& op) {
  const Tensor z = base_of_square(node.inputs[0]);
  if (!z || op.reduction != Reduction::sum || op.axes != Positions{z->rank() - 1}) return {};
  if (z->shared && !node.inputs[0]->is(F::mul)) return {};  // Something else needs the parts.
  const Tensor y = with_output(z, Spectrum::complex, Spectrum::power);
  return y ? reshape(y, reduced_extents(z->extents, op.axes, op.keep_axes)) : Tensor();
}

}  // namespace

Tensor fuse_spectrum(const Node& node) {
  if (const auto* op = node.as<Frame>()) return frames_of_whole_clip(node, *op);
  if (node.is<Fourier>()) return with_earlier_steps(node);
  if (const auto* op = node.as<Reduce>()) return power_spectrum(node, *op);
  if (!node.is<Elementwise>() || node.inputs[0]->shared) return {};
  if (node.is(F::sqrt)) return with_output(node.inputs[0], Spectrum::power, Spectrum::magnitude);
  const Tensor base = base_of_square(Tensor(node));
  return base ? with_output(base, Spectrum::magnitude, Spectrum::power) : Tensor();
}

}  // namespace constshape::tool::ir
