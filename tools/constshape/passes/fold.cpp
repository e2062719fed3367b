#include <algorithm>
#include <cmath>

#include "ir/bounds.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

class Folder {
 public:
  explicit Folder(const Node& node) : node_(node), budget_(node.graph->budget), x_(node.inputs[0]->array()) {}

  /// Any other layer runs on its constant in the network.
  std::optional<Array> operator()(const auto& /*op*/) const { return std::nullopt; }

  std::optional<Array> operator()(const Reshape& op) const {
    if (count_of(op.target) != count_of(x_.extents))
      throw Refusal(text_of(x_.extents) + " cannot be reshaped to " + text_of(op.target));
    return Array{x_.type, op.target, x_.elements, x_.quantization};
  }

  std::optional<Array> operator()(const Transpose& op) const { return transposed(op.order); }
  std::optional<Array> operator()(const Broadcast& op) const { return spread(x_, op.target); }

  std::optional<Array> operator()(const Slice& op) const {
    Extents extents;
    Extents strides = strides_of(x_.extents);
    std::int64_t first = 0;
    for (std::size_t i = 0; const Run& run : op.runs) {
      if (std::min(run.first, run.last()) < 0 || std::max(run.first, run.last()) >= x_.extents[i])
        throw Refusal("its range leaves the constant of " + text_of(x_.extents));
      extents.push_back(run.count);
      first += run.first * strides[i];
      strides[i++] *= run.step;
    }
    return view(x_, extents, first, strides);
  }

  /// Each row of the result is a row of each part in turn.
  std::optional<Array> operator()(const Concat& op) const {
    Extents extents = x_.extents;
    at(extents, op.axis) = 0;
    std::vector<Array> parts;
    Extents starts{0};
    for (const Tensor part : node_.inputs) {
      if (part->extents.size() != extents.size() ||
          without_axis(part->extents, op.axis) != without_axis(extents, op.axis))
        throw Refusal(text_of(x_.extents) + " and " + text_of(part->extents) + " cannot be joined");
      parts.push_back(part->array());
      at(extents, op.axis) += part->extent(op.axis);
      starts.push_back(count_of(extents, op.axis, part->rank()));
    }
    return budget_.derive(x_.type, extents, parts, [parts, starts](std::int64_t index) {
      const std::int64_t column = index % starts.back();
      const auto i = static_cast<std::size_t>(std::ranges::upper_bound(starts, column) - starts.begin() - 1);
      return parts[i].at(index / starts.back() * (starts[i + 1] - starts[i]) + column - starts[i]);
    });
  }

  std::optional<Array> operator()(const Cast& op) const {
    return budget_.derive(op.to, x_.extents, {x_},
                          [x = x_, op](std::int64_t i) { return converted(x.at(i), x.type, op.to); });
  }

  std::optional<Array> operator()(const Elementwise& op) const {
    Extents extents;
    for (const Tensor x : node_.inputs) {
      const std::optional<Extents> common = common_extents(extents, x->extents);
      if (!common) throw Refusal(text_of(extents) + " and " + text_of(x->extents) + " cannot be broadcast together");
      extents = *common;
    }
    std::vector<Array> in;
    for (const Tensor x : node_.inputs) in.push_back(spread(x->array(), extents));
    if (op.function == F::select)
      return budget_.derive(node_.type, extents, in,
                            [in](std::int64_t i) { return in[in[0].at(i).integer != 0 ? 1 : 2].at(i); });
    return budget_.derive(node_.type, extents, in, [in, op, type = node_.type](std::int64_t i) {
      return held_as(working_type(type), evaluate(op, in[0].type, in[0].at(i), in.size() > 1 ? in[1].at(i) : Number()));
    });
  }

  std::optional<Array> operator()(const Reduce& op) const {
    const auto [rows, count] = rows_along(op.axes);
    const Reduction kind = op.reduction;
    const Function step = step_of(kind);
    const Bounds limits = bounds_of(x_.type);
    const Number if_empty = step == F::max ? limits.low : (step == F::min ? limits.high : (step == F::mul ? 1 : 0));
    const auto element = [=, rows = rows, count = count](std::int64_t row) {
      Number total = count > 0 ? rows.at(row * count) : if_empty;
      for (std::int64_t i = 1; i < count; ++i) total = evaluate(step, rows.type, total, rows.at(row * count + i));
      return held_as(working_type(rows.type),
                     kind == Reduction::mean ? evaluate(F::div, rows.type, total, count) : total);
    };
    return budget_.derive(x_.type, reduced_extents(x_.extents, op.axes, op.keep_axes), {rows}, element, count);
  }

  std::optional<Array> operator()(const ArgMax& op) const {
    const auto [rows, count] = rows_along({op.axis});
    const auto element = [op, rows = rows, count = count](std::int64_t row) {
      std::int64_t best = 0;
      for (std::int64_t i = 1; i < count; ++i) {
        const Number leader = rows.at(row * count + best);
        const Number x = rows.at(row * count + i);
        const bool nan_leads = op.options.nan_wins && std::isnan(x.real) && !std::isnan(leader.real);
        if (nan_leads || evaluate(F::greater, rows.type, x, leader).integer != 0) best = i;
      }
      return Number(best);
    };
    return budget_.derive(node_.type, reduced_extents(x_.extents, {op.axis}, op.options.keep_axes), {rows}, element,
                          2 * count);
  }

  std::optional<Array> operator()(const OneHot& op) const {
    Extents extents = x_.extents;
    extents.push_back(op.depth);
    return budget_.derive(node_.type, extents, {x_}, [x = x_, op](std::int64_t i) {
      const std::int64_t index = x.at(i / op.depth).integer;
      return Number(index == i % op.depth || (op.from_end && index == i % op.depth - op.depth));
    });
  }

 private:
  /// Element (i, j, ...) of the result is element `first + i * strides[0] + j * strides[1] + ...` of `x`.
  Array view(const Array& x, const Extents& extents, std::int64_t first, const Extents& strides) const {
    return budget_.derive(x.type, extents, {x}, [from = x.elements, extents, first, strides](std::int64_t index) {
      std::int64_t source = first;
      for (std::size_t i = extents.size(); i-- > 0; index /= extents[i]) source += index % extents[i] * strides[i];
      return from->at(source);
    });
  }

  Array spread(const Array& x, const Extents& target) const {
    if (count_of(x.extents) == count_of(target)) return {x.type, target, x.elements};
    return view(x, target, 0, broadcast_strides(x.extents, target));
  }

  Array transposed(const Positions& order) const {
    return view(x_, permuted(x_.extents, order), 0, permuted(strides_of(x_.extents), order));
  }

  /// With these axes moved to the end, and the length of the rows that they make.
  std::pair<Array, std::int64_t> rows_along(const Positions& axes) const {
    Positions order = in_order(x_.extents.size());
    std::ranges::sort(order, {}, [&](int axis) { return std::pair(std::ranges::count(axes, axis), axis); });
    const Array rows = transposed(order);
    return {rows, count_of(rows.extents, std::ssize(order) - std::ssize(axes), std::ssize(order))};
  }

  const Node& node_;
  Budget& budget_;
  const Array& x_;
};

}  // namespace

Tensor fold_constants(const Node& node) {
  // An int8 layer rounds in its own way, which only the library knows.
  const auto is_known = [&](Tensor x) {
    return x->is_constant() && (x->type != Type::quantized || node.as<Reshape>());
  };
  if (!std::ranges::all_of(node.inputs, is_known) || node.is(F::quantize)) return {};
  const std::optional<Array> folded = std::visit(Folder(node), node.op);
  return folded ? node.graph->constant(*folded) : Tensor();
}

}  // namespace constshape::tool::ir
