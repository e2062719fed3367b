// Operators that take parts of a tensor.

#include <algorithm>
#include <bit>

#include "tflite/operators.hpp"

namespace constshape::tool::tflite {
namespace {

/// Each becomes a layer.
constexpr std::size_t max_gathered_runs = 1024;

/// Python's rule: an end that is left out or lies outside the axis is that of the axis.
Span clamped(std::int64_t extent, std::optional<std::int64_t> begin, std::optional<std::int64_t> end,
             std::int64_t step) {
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = extent + low;
  const auto within = [&](std::int64_t at) { return std::clamp(at < 0 ? at + extent : at, low, high); };
  const std::int64_t first = begin ? within(*begin) : (step > 0 ? low : high);
  const std::int64_t last = end ? within(*end) : (step > 0 ? high : low);
  const std::int64_t count = step > 0 ? detail::divide_up(last - first, step) : detail::divide_up(first - last, -step);
  return count > 0 ? Span{first, count, step} : Span{};
}

std::int64_t index_within(const Node& node, std::size_t axis, std::int64_t index) {
  if (index < 0 || index >= node.extents(0)[axis])
    fault(node, node.operand(0),
          "it takes position " + std::to_string(index) + " along axis " + std::to_string(axis) +
              ", which is outside the tensor");
  return index;
}

Span one_position(const Node& node, std::size_t axis, std::int64_t index) {
  return {index_within(node, axis, index < 0 ? index + node.extents(0)[axis] : index), 1};
}

Results strided_slice(const Node& node) {
  const auto& o = node.options<schema::StridedSliceOptions>();
  const Extents extents = node.extents(0);
  const Extents begin = node.integers(1);
  const Extents end = node.integers(2);
  const Extents step = node.integers(3);
  if (end.size() != begin.size() || step.size() != begin.size() || begin.size() > 16 || std::ranges::count(step, 0) > 0)
    throw Refusal("its lists do not agree, or a step is 0");
  const auto listed = [&](std::int32_t mask) { return static_cast<unsigned>(mask) & ((1U << begin.size()) - 1); };
  const auto named = static_cast<std::size_t>(std::popcount(listed(~o.ellipsis_mask() & ~o.new_axis_mask())));
  if (named > extents.size() || std::popcount(listed(o.ellipsis_mask())) > 1) throw Refusal("it names too many axes");

  std::vector<Span> spans;
  Extents result;
  const auto take = [&](Span span) {
    spans.push_back(span);
    result.push_back(span.count);
  };
  for (std::size_t i = 0; i < begin.size(); ++i) {
    const auto in = [&](std::int32_t mask) { return (listed(mask) >> i & 1U) != 0; };
    const auto first = in(o.begin_mask()) ? std::nullopt : std::optional(begin[i]);
    if (in(o.ellipsis_mask())) {
      for (std::size_t skipped = named; skipped < extents.size(); ++skipped) take({0, extents[spans.size()]});
    } else if (in(o.new_axis_mask())) {
      result.push_back(1);
    } else if (const std::int64_t extent = extents[spans.size()]; in(o.shrink_axis_mask())) {
      spans.push_back(one_position(node, spans.size(), first.value_or(0)));
    } else {
      // With `offset`, the end counts from the beginning.

      const std::int64_t last = end[i] + (o.offset() ? clamped(extent, first, {}, step[i]).first : 0);
      take(clamped(extent, first, in(o.end_mask()) ? std::nullopt : std::optional(last), step[i]));
    }
  }
  while (spans.size() < extents.size()) take({0, extents[spans.size()]});
  return reshaped(node, sliced(node, node.operand(0), spans, node.name()), result);
}

Results slice(const Node& node) {
  const Extents extents = node.extents(0);
  const Extents begin = node.integers(1);
  const Extents size = node.integers(2);
  if (begin.size() != extents.size() || size.size() != extents.size()) throw Refusal("it does not list each axis once");
  std::vector<Span> spans;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    spans.push_back({begin[i], size[i] == -1 ? extents[i] - begin[i] : size[i]});
    if (begin[i] < 0 || spans[i].count < 0 || begin[i] + spans[i].count > extents[i])
      fault(node, node.operand(0),
            "its range along axis " + std::to_string(i) + " leaves the tensor. Use a larger input");
  }
  return sliced(node, node.operand(0), spans, node.name());
}

std::vector<Operand> parts_of(const Node& node, const Operand& x, std::size_t axis, const Extents& sizes) {
  std::int64_t total = 0;
  for (const std::int64_t size : sizes) total += size < 0 ? max_elements + 1 : size;
  if (const std::int64_t extent = node.extents(x)[axis]; total != extent)
    fault(node, x,
          "it cannot split the " + std::to_string(extent) + " positions along axis " + std::to_string(axis) +
              " into its " + std::to_string(sizes.size()) + " parts");
  std::vector<Operand> parts;
  std::int64_t first = 0;
  for (const std::int64_t size : sizes) {
    const std::string name = node.name().empty() ? "" : std::string(node.name()) + "." + std::to_string(parts.size());
    parts.push_back(sliced(node, x, axis, {std::exchange(first, first + size), size}, name));
  }
  return parts;
}

Results split(const Node& node) {
  const std::size_t axis = position_in(node.extents(1).size(), node.integer(0));
  const std::size_t parts = node.op().outputs.size();
  return parts_of(node, node.operand(1), axis,
                  Extents(parts, node.extents(1)[axis] / static_cast<std::int64_t>(parts)));
}

Results split_by_sizes(const Node& node) {
  const std::size_t axis = position_in(node.extents(0).size(), node.integer(2));
  Extents sizes = node.integers(1);
  if (sizes.size() != node.op().outputs.size()) throw Refusal("it does not have a size for each output");
  std::int64_t rest = node.extents(0)[axis];
  for (const std::int64_t size : sizes) rest -= std::max<std::int64_t>(size, 0);
  if (const auto open = std::ranges::find(sizes, -1); open != sizes.end()) *open = rest;
  return parts_of(node, node.operand(0), axis, sizes);
}

Results unpack(const Node& node) {
  const Extents extents = node.extents(0);
  const std::size_t axis = position_in(extents.size(), node.options<schema::UnpackOptions>().axis());
  std::vector<Operand> parts = parts_of(node, node.operand(0), axis, Extents(node.op().outputs.size(), 1));
  for (Operand& part : parts) part = reshaped(node, part, without_axis(extents, axis));
  return parts;
}

Results reverse(const Node& node) {
  std::vector<Span> spans;
  for (const std::int64_t extent : node.extents(0)) spans.push_back({0, extent});
  for (const std::int64_t axis : node.integers(1)) {
    Span& span = spans[position_in(spans.size(), axis)];
    span = {span.count - 1, span.count, -1};
  }
  return sliced(node, node.operand(0), spans, node.name());
}

/// With constant indices it is a slice for each run of them that is evenly spaced.
Results gather(const Node& node) {
  const auto& options = node.options<schema::GatherOptions>();
  if (options.batch_dims() != 0) throw Refusal("it has batch_dims");
  const std::size_t axis = position_in(node.extents(0).size(), options.axis());
  std::vector<Span> runs;
  for (const std::int64_t index : node.integers(1)) {
    index_within(node, axis, index);
    if (!runs.empty() && runs.back().count == 1 && index != runs.back().first)
      runs.back().step = index - runs.back().first;
    if (runs.empty() || index != runs.back().first + runs.back().count * runs.back().step) runs.push_back({index, 0});
    ++runs.back().count;
  }
  if (runs.size() > max_gathered_runs) throw Refusal("its indices are too many and too irregular");
  if (runs.empty()) runs.emplace_back();

  std::vector<Operand> parts;
  parts.reserve(runs.size());
  for (const Span run : runs)
    parts.push_back(sliced(node, node.operand(0), axis, run, runs.size() == 1 ? node.name() : ""));
  Extents result = without_axis(node.extents(0), axis);
  const Extents indices = node.extents(1);
  result.insert(result.begin() + static_cast<std::ptrdiff_t>(axis), indices.begin(), indices.end());
  return reshaped(node, joined(node, parts, axis, node.name()), result);
}

}  // namespace

Translators slice_translators() {
  static constexpr Translator all[] = {
      {Code::STRIDED_SLICE, strided_slice},
      {Code::SLICE, slice},
      {Code::SPLIT, split},
      {Code::SPLIT_V, split_by_sizes},
      {Code::UNPACK, unpack},
      {Code::REVERSE_V2, reverse},
      {Code::GATHER, gather},
  };
  return all;
}

}  // namespace constshape::tool::tflite
