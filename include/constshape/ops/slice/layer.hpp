#pragma once

// Layers that take part of a tensor. A position outside it is a fault, where Python would clamp.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/queries.hpp>
#include <constshape/ops/common/agreement.hpp>
#include <constshape/ops/common/per_axis.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace constshape {

/// Python's `begin:end:step` along one axis. A negative position counts from the end.
struct Range {
  Axis axis{};                 ///< Required.
  std::int64_t begin = unset;  ///< The first position. Left out, it is the end that the step starts from.
  std::int64_t end = unset;    ///< The position at which it stops. Left out, it runs to the other end.
  std::int64_t step = 1;       ///< Negative to go backwards.
};

/// For `crop`.
struct CropOptions {
  PerAxis before = 0;  ///< Elements to remove at the start of each axis.
  PerAxis after = 0;   ///< Elements to remove at its end.
};

/// For `crop_like`.
struct CropLikeOptions {
  PerAxis offset{};  ///< The first position that is kept. Required.
};

namespace detail {

struct SliceOp : MoveOp {
  static constexpr OperatorId id = operator_id("slice");
  static constexpr Traits traits{.restrides = true, .rescales = true, .walk = Walk::by_element};

  /// By position.
  struct Options {
    std::int64_t first[max_rank]{};
    std::int64_t step[max_rank]{1, 1, 1, 1, 1, 1};
  };

  static constexpr AxisMap reads(const LayerView& layer, int position) {
    const auto o = layer.options<Options>();
    return sliding(position, o.step[position], 1, o.first[position], o.first[position]);
  }

  static constexpr auto same_options = reads_alike;
};

/// Turns a range into its first position and its length.
constexpr bool resolve(Draft& layer, const Range& range, std::int64_t& first) {
  const std::int64_t extent = layer.in.extent(range.axis);
  if (range.step == unset) return layer.refuse_missing("step");
  if (range.step == 0)
    return layer.refuse(FaultKind::bad_option,
                        {".", say("step", Label::option), " is 0 along ", say(range.axis), ". Use another."});
  const bool forwards = range.step > 0;
  const auto position = [&](std::int64_t given, std::int64_t otherwise) {
    return given == unset ? otherwise : given + (given < 0 ? extent : 0);
  };
  first = position(range.begin, forwards ? 0 : extent - 1);
  const std::int64_t end = position(range.end, forwards ? extent : -1);
  if (first < 0 || first >= extent || end < -1 || end > extent || (forwards ? end <= first : end >= first))
    return layer.refuse(
        FaultKind::out_of_range,
        {"the range from ", say(first, Label::first), " to ", say(end, Label::second), " along ", say(range.axis),
         " is empty or leaves ", say(layer.in), ". Keep it within 0 and ", say(extent, Label::limit), "."});
  layer.node.shape[layer.in.position(range.axis)] =
      forwards ? divide_up(end - first, range.step) : divide_up(first - end, -range.step);
  return true;
}

constexpr Tensor slice(Draft& layer, const auto& ranges) {
  SliceOp::Options o;
  for (const Range& range : ranges) {
    if (!layer.select(range.axis)) return layer.input();
    const int i = layer.in.position(range.axis);
    if (!resolve(layer, range, o.first[i])) return layer.input();
    o.step[i] = layer.node.shape[i] == 1 ? 1 : range.step;
  }
  if (!layer.needs_axes()) return layer.input();
  layer.add_options(o);
  return layer.commit();
}

/// Takes `size(position, i)` elements from `offset` on, along each spatial axis.
constexpr Tensor crop(Draft& layer, const PerAxis& offset, const auto& size) {
  List<Range> ranges;
  for (int i = 0; i < layer.layout.spatial_rank; ++i) {
    const int position = layer.layout.first_spatial + i;
    const std::int64_t end = checked_add(offset.values[i], larger(0, size(position, i)));
    ranges.push_back({layer.in.axis_at(position), offset.values[i], end});
  }
  return slice(layer, ranges);
}

}  // namespace detail

/// Takes a range along each axis that is named: `slice(x, {{Axis::H, 1, 8, 3}, {Axis::W, -7}})`
constexpr Tensor slice(const LayerName& name, Tensor x, std::initializer_list<Range> ranges) {
  detail::Draft layer(name, "slice", detail::operator_of<detail::SliceOp>, x);
  return detail::slice(layer, ranges);
}

/// Removes elements from both ends of each spatial axis.
constexpr Tensor crop(const LayerName& name, Tensor x, const CropOptions& o) {
  detail::Draft layer(name, "crop", detail::operator_of<detail::SliceOp>, x);
  if (!layer.needs_image() || !at_least(layer, 0, "before", o.before) || !at_least(layer, 0, "after", o.after))
    return x;
  return detail::crop(layer, o.before, [&](int position, int i) {
    return layer.in[position] - detail::checked_add(o.before.values[i], o.after.values[i]);
  });
}

/// Crops to the spatial size of `like`, as Caffe's Crop does.
constexpr Tensor crop_like(const LayerName& name, Tensor x, Tensor like, const CropLikeOptions& options) {
  detail::Draft layer(name, "crop_like", detail::operator_of<detail::SliceOp>, x);
  const ShapeValue target = detail::shape_in(like);
  if (!layer.needs_tensor(like) || !layer.needs_image() || !at_least(layer, 0, "offset", options.offset)) return x;
  if (!layer.in.same_axes(target)) return detail::refuse_layouts(layer, target);
  return detail::crop(layer, options.offset, [&](int position, int /*i*/) { return target[position]; });
}

/// Parts of the given sizes, named "name.0", "name.1"...: `auto [a, b] = split(x, Axis::C, {8, 24})`.
template <std::size_t Parts>
[[nodiscard]] constexpr std::array<Tensor, Parts> split(const LayerName& name, Tensor x, Axis axis,
                                                        const std::int64_t (&sizes)[Parts]) {
  std::array<Tensor, Parts> parts;
  parts.fill(x);
  detail::Draft whole(name, "split", detail::operator_of<detail::SliceOp>, x);
  std::int64_t total = 0;
  for (const std::int64_t size : sizes) total = whole.at_least(1, "sizes", size) ? detail::checked_add(total, size) : 0;
  if (whole.select(axis) && total != whole.in.extent(axis))
    whole.refuse(FaultKind::out_of_range, {"the sizes add up to ", detail::say(total, detail::Label::got), " along ",
                                           detail::say(axis), " of ", detail::say(whole.in), ". Make them add up to ",
                                           detail::say(whole.in.extent(axis), detail::Label::limit), "."});
  std::int64_t begin = 0;
  for (std::size_t i = 0; i < Parts && !whole.follows_fault(); begin += sizes[i++]) {
    const LayerName part_name(name.view().empty() ? Name() : name / i, name.where);
    detail::Draft layer(part_name, "split", detail::operator_of<detail::SliceOp>, x);
    const Range range[] = {{axis, begin, begin + sizes[i]}};
    parts[i] = detail::slice(layer, range);
  }
  return parts;
}

/// Equal parts: `auto [a, b] = split<2>(x, Axis::C)`.
template <std::size_t Parts>
[[nodiscard]] constexpr std::array<Tensor, Parts> split(const LayerName& name, Tensor x, Axis axis) {
  detail::Draft whole(name, "split", detail::operator_of<detail::SliceOp>, x);
  if (whole.select(axis)) whole.divides(to_text(axis), whole.in.extent(axis), "the parts", Parts);
  std::int64_t sizes[Parts]{};
  for (std::int64_t& size : sizes) size = whole.in.extent(axis) / std::int64_t{Parts};
  return split(name, x, axis, sizes);
}

// The same, with no name.
constexpr Tensor slice(Tensor x, std::initializer_list<Range> ranges, SourceLine at = SourceLine::here()) {
  return slice(at, x, ranges);
}
constexpr Tensor crop(Tensor x, const CropOptions& options, SourceLine at = SourceLine::here()) {
  return crop(at, x, options);
}
constexpr Tensor crop_like(Tensor x, Tensor like, const CropLikeOptions& options, SourceLine at = SourceLine::here()) {
  return crop_like(at, x, like, options);
}
template <std::size_t Parts>
[[nodiscard]] constexpr auto split(Tensor x, Axis axis, const std::int64_t (&sizes)[Parts],
                                   SourceLine at = SourceLine::here()) {
  return split(at, x, axis, sizes);
}
template <std::size_t Parts>
[[nodiscard]] constexpr auto split(Tensor x, Axis axis, SourceLine at = SourceLine::here()) {
  return split<Parts>(at, x, axis);
}

template <std::size_t Parts>
constexpr auto split(Tensor x, std::integral auto /*number*/, SourceLine at = SourceLine::here()) {
  return split<Parts>(x, detail::bare_number, at);  // A fault, which says what to write.
}

}  // namespace constshape
