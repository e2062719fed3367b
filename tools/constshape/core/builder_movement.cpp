// The builder's layers that move, drop or reduce elements.

#include <constshape/ops/layers.hpp>
#include <constshape/weights/saved_tensor.hpp>

#include <algorithm>
#include <cstddef>

#include "core/builder.hpp"
#include "core/recording.hpp"
#include "core/spelling.hpp"

namespace constshape::tool {
namespace {

bool are_spatial(const Operand& x, const Positions& axes) {
  detail::AxisSet places = 0;
  for (const int axis : axes) places |= detail::only(x.place(axis));
  return places != 0 && places == detail::spatial_axes(x.shape());
}

/// Where the axes of `x` lie once some are dropped.
Positions order_without(const Operand& x, const Positions& dropped) {
  Positions order;
  for (const int axis : in_order(x.order.size()))
    if (std::ranges::count(dropped, axis) == 0)
      order.push_back(x.place(axis) - static_cast<int>(std::ranges::count_if(
                                          dropped, [&](int other) { return x.place(other) < x.place(axis); })));
  return order;
}

Tensor reduced(const LayerName& name, Tensor x, Reduction reduction, const Axes& axes, ReduceOptions options) {
  switch (reduction) {
    case Reduction::sum: return reduce_sum(name, x, axes, options);
    case Reduction::mean: return reduce_mean(name, x, axes, options);
    case Reduction::max: return reduce_max(name, x, axes, options);
    case Reduction::min: return reduce_min(name, x, axes, options);
    default: return reduce_prod(name, x, axes, options);
  }
}

std::string spell_range(const Range& range) {
  std::vector<std::string> parts{spell(range.axis), spell(range.begin), spell(range.end), spell(range.step)};
  if (range.step == 1) parts.resize(range.end == unset ? 2 : 3);
  return "{" + joined(parts) + "}";
}

/// Converters write a change of layout as a reshape if it moves no element. Empty if this is none.
Positions layout_change(const Extents& from, const Extents& to) {
  if (from.size() < 3 || from.size() != to.size()) return {};
  for (const bool to_first : {true, false}) {
    Positions order = in_order(from.size());
    std::rotate(order.begin() + 1, to_first ? order.end() - 1 : order.begin() + 2, order.end());
    const auto moved = [&](int axis) { return from[static_cast<std::size_t>(axis)]; };
    if (std::ranges::equal(order, to, {}, moved) && detail::without_ones(from) == detail::without_ones(to) &&
        ((to_first ? from.back() : from[1]) == 1 || detail::without_ones({from.begin() + 1, from.end()}).size() < 2))
      return order;
  }
  return {};
}

}  // namespace

Value Builder::reduce(Name name, Value x, Reduction reduction, const Positions& axes, bool keep_axes) {
  if (axes.empty()) return x;
  return recording_.add(x, [=, name = std::string(name), at = positions(x, axes)](Tracer& tracer, const Operand& in) {
    const bool pools = are_spatial(in, at) && (reduction == Reduction::mean || reduction == Reduction::max);
    const auto layer = [&](const LayerName& own) {
      if (!pools) return reduced(own, in.tensor, reduction, in.axes(at), {keep_axes});
      return reduction == Reduction::max ? global_max_pool(own, in.tensor, {keep_axes})
                                         : global_avg_pool(own, in.tensor, {keep_axes});
    };
    Operand y = tracer.call(
        name, in, {in.result, pools ? "" : spell(in.axes(at)), keep_axes ? "" : "{.keep_axes = false}"}, layer);
    if (!keep_axes) y.order = order_without(in, at);
    return y;
  });
}

Value Builder::argmax(Name name, Value x, int axis, ArgmaxOptions options) {
  return recording_.add(x, [=, name = std::string(name), at = position(x, axis)](Tracer& tracer, const Operand& in) {
    const std::string spelled =
        Designated(options)("keep_axes", &ArgmaxOptions::keep_axes)("nan_wins", &ArgmaxOptions::nan_wins).text();
    Operand y = tracer.call(name, in, {in.result, spell(in.axis(at)), spelled}, [&](const LayerName& own) {
      return constshape::argmax(own, in.tensor, in.axis(at), options);
    });
    if (!options.keep_axes) y.order = order_without(in, {at});
    return y;
  });
}

Value Builder::reshape(Name name, Value x, Extents target) {
  if (std::ssize(target) > max_rank) throw too_many_axes(target);
  const Extents from = extents(x);
  // The library would refuse a -1 that changes the batch, which a model is free to do.
  const auto size = detail::checked_size(from, 1);
  if (const auto open = std::ranges::find(target, -1); open != target.end()) {
    *open = 1;
    const std::uint64_t rest = detail::checked_size(target, 1).value_or(0);
    *open = size && rest > 0 && *size % rest == 0 ? static_cast<std::int64_t>(*size / rest) : -1;
  }
  if (target == from) return x;

  const Step step = recording_[x];
  if (size && size == detail::checked_size(target, 1)) {
    if (step.constant) return constant(step.name, {target, step.constant->read, nullptr, step.constant->quantization});
    if (const Positions order = layout_change(from, target); !order.empty()) return transpose(x, order);
    if (step.reshapes) x = step.inputs[0];
    if (target == extents(x)) return x;
  }
  const std::string own_name = name_or(name, step.reshapes ? step.name : "");
  const auto trace = [own_name, target](Tracer& tracer, const Operands& in) {
    const Extents source = in[0].extents();
    const bool features = target.size() == 2 && !source.empty() && source[0] == target[0];
    const ShapeValue shape = tracer.chosen_shape(target, features ? Layout::nc : Layout::none);
    return tracer.originate(tracer.reshaped(own_name, tracer.unscrambled(in[0]), shape));
  };
  return recording_.add({.inputs = {x}, .trace = trace, .name = own_name, .reshapes = true});
}

Value Builder::with_rank(Value x, int rank) {
  Extents padded = extents(x);
  if (rank <= std::ssize(padded)) return x;
  padded.insert(padded.begin(), static_cast<std::size_t>(rank) - padded.size(), 1);
  return reshape("", x, padded);
}

Value Builder::transpose(Value x, const Positions& order) {
  if (positions(x, order) != in_order(extents(x).size())) throw Refusal("a transposition must list every axis");
  Positions axes;
  for (const int axis : order) axes.push_back(position(x, axis));
  return recording_.add(x, [axes](Tracer& /*unused*/, const Operand& in) {
    Operand y = in;
    std::ranges::transform(axes, y.order.begin(), [&](int axis) { return in.place(axis); });
    return y;
  });
}

Value Builder::slice(Name name, Value x, const std::vector<Interval>& intervals) {
  std::vector<Interval> cuts;
  for (Interval cut : intervals) {
    cut.axis = position(x, cut.axis);
    if (cut.step > 0 && cut.begin == unset) cut.begin = 0;
    const bool to_end = cut.end == unset || cut.end == extents(x)[static_cast<std::size_t>(cut.axis)];
    if (cut.step != 1 || cut.begin != 0 || !to_end) cuts.push_back(cut);
  }
  if (cuts.empty()) return x;
  return recording_.add(x, [cuts, name = std::string(name)](Tracer& tracer, const Operand& in) {
    std::vector<Range> ranges;
    std::vector<std::string> texts;
    texts.reserve(cuts.size());
    for (const Interval& cut : cuts)
      texts.push_back(spell_range(ranges.emplace_back(Range{in.axis(cut.axis), cut.begin, cut.end, cut.step})));
    return tracer.call(name, in, {in.result, "{" + joined(texts) + "}"}, [&](const LayerName& own) {
      detail::Draft layer(own, "slice", detail::operator_of<detail::SliceOp>,
                          in.tensor);  // The public function takes no run-time list.
      return detail::slice(layer, ranges);
    });
  });
}

Value Builder::pad(Name name, Value x, const Extents& before, const Extents& after, PadMode mode, float value) {
  if (std::ssize(before) != rank(x) || std::ssize(after) != rank(x)) throw Refusal("the pads do not list every axis");
  Positions padded;
  for (std::size_t i = 0; i < before.size(); ++i)
    if (before[i] != 0 || after[i] != 0) padded.push_back(static_cast<int>(i));
  if (padded.empty()) return x;
  return recording_.add(x, [=, name = std::string(name)](Tracer& tracer, const Operand& in) {
    using O = PadOptions;
    O o{{}, {}, mode, value, in.axes(padded)};
    for (const Axis axis : o.axes) {
      const auto i =
          static_cast<std::size_t>(std::ranges::find(in.order, in.shape().position(axis)) - in.order.begin());
      o.before.values[o.before.count++] = before[i];
      o.after.values[o.after.count++] = after[i];
    }
    if (are_spatial(in, padded)) o.axes = {};
    Designated text(o);
    text("before", &O::before)("after", &O::after)("mode", &O::mode)("value", &O::value)("axes", &O::axes);
    return tracer.call(name, in, {in.result, text.text()},
                       [&](const LayerName& own) { return constshape::pad(own, in.tensor, o); });
  });
}

Value Builder::concat(Name name, const std::vector<Value>& parts, int axis) {
  if (parts.empty()) throw Refusal("there is nothing to concatenate");
  const int at = position(parts[0], axis);
  if (parts.size() == 1) return parts[0];
  if (parts.size() > max_layers) throw Refusal("more than " + std::to_string(max_layers) + " tensors are concatenated");
  return recording_.add({parts, [at, name = std::string(name)](Tracer& tracer, const Operands& given) {
                           const Operands in = tracer.alike(given);
                           Tensors tensors;
                           std::vector<Result> results;
                           for (const Operand& part : in) {
                             tensors.push_back(part.tensor);
                             results.push_back(part.result);
                           }
                           return tracer.call(name, in[0], {results, spell(in[0].axis(at))}, [&](const LayerName& own) {
                             return constshape::concat(own, tensors, in[0].axis(at));
                           });
                         }});
}

}  // namespace constshape::tool
