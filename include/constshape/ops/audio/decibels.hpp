#pragma once

#include <constshape/graph/draft.hpp>
#include <constshape/ops/activation/math.hpp>
#include <constshape/ops/arithmetic/layer.hpp>
#include <constshape/ops/broadcast/layer.hpp>
#include <constshape/ops/common/optional.hpp>
#include <constshape/ops/reduce/layer.hpp>

namespace constshape {

/// For `decibels`.
struct DecibelOptions {
  float floor = 1e-10F;  ///< A smaller power counts as this. librosa calls it amin.
  /// No result lies further than this below the largest of its clip. It is called top_db, and is 80 by default in
  /// librosa and in torchaudio's MFCC. Left out, there is no such limit.
  detail::Optional<float> range{};
};

/// 10 log10 of each power.
constexpr Tensor decibels(const LayerName& name, Tensor x, const DecibelOptions& options = {}) {
  const detail::Draft check(name, "decibels", detail::operator_of<detail::InputOp>, x);
  const float range = options.range.value_or(1);
  if (!check.finite("floor", options.floor) || !check.finite("range", range)) return x;
  if (options.floor <= 0 || range <= 0)
    return check.refuse(FaultKind::bad_option,
                        {".", detail::say(range <= 0 ? "range" : "floor", detail::Label::option), " must be above 0."});
  const SourceLine at = name.where;
  constexpr float per_natural_unit = 4.34294482F;
  const Tensor logarithm = log(max(x, options.floor, at), at);
  if (!options.range) return mul(name, logarithm, per_natural_unit);

  // Two numbered axes are the frames and the bands of one clip.
  const int batch = check.in.layout() == Layout::none && check.in.rank() > 2 ? 0 : check.in.position(Axis::N);
  Axes clip;
  for (int i = 0; i < check.in.rank(); ++i)
    if (i != batch) clip.push_back(check.in.axis_at(i));
  const Tensor level = mul(logarithm, per_natural_unit, at);
  const Tensor lowest = sub(reduce_max(level, clip, {}, at), range, at);
  return max(name, level, broadcast_like(lowest, level, at));
}

// The same, with no name.
constexpr Tensor decibels(Tensor x, const DecibelOptions& options = {}, SourceLine at = SourceLine::here()) {
  return decibels(at, x, options);
}

}  // namespace constshape
