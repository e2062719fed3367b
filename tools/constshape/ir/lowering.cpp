#include "ir/lowering.hpp"

#include <algorithm>

#include "ir/bounds.hpp"

namespace constshape::tool::ir {
namespace {

template <class Options>
Options options_of(const Sliding& window) {
  Options o;
  o.kernel = per_axis(window.kernel);
  o.stride = per_axis(window.stride);
  o.dilation = per_axis(window.dilation);
  o.pad_before = per_axis(window.before);
  o.pad_after = per_axis(window.after);
  return o;
}

class Lowering {
 public:
  explicit Lowering(const Node& node) : node_(node), builder_(node.graph->builder), name_(node.label.name) {}

  /// An input, a constant or a sequence has no layer.
  Value operator()(const auto& /*op*/) const { return node_.value; }

  Value operator()(const Elementwise& op) const { return lower_elementwise(node_, op); }
  Value operator()(const Cast& op) const { return builder_.cast(name_, data(), element_for(op.to, *node_.graph)); }
  Value operator()(const Reshape& op) const { return builder_.reshape(name_, data(), op.target); }
  Value operator()(const Transpose& op) const { return builder_.transpose(data(), op.order); }
  Value operator()(const Broadcast& op) const { return builder_.broadcast(name_, data(), op.target); }
  Value operator()(const ArgMax& op) const { return builder_.argmax(name_, reals(), op.axis, op.options); }
  Value operator()(const Softmax& op) const { return builder_.along(name_, reals(), softmax, op.axis); }
  Value operator()(const GlobalPool& op) const { return builder_.global_pool(name_, reals(), op.reduction); }
  Value operator()(const Prelu& op) const { return builder_.prelu(name_, reals(), op.axes, weights(1)); }
  Value operator()(const LrnOptions& op) const { return builder_.lrn(name_, reals(), op); }
  Value operator()(const ChannelShuffle& op) const { return builder_.channel_shuffle(name_, data(), op.groups); }

  Value operator()(const PixelShuffle& op) const {
    return op.to_space ? builder_.depth_to_space(name_, data(), op.block, op.order)
                       : builder_.space_to_depth(name_, data(), op.block, op.order);
  }

  /// Along an axis of 1 it is a broadcast. Along another, it is a broadcast of a new axis before that one.
  Value operator()(const Tile& op) const {
    Value y = data();
    Extents extents = node_.inputs[0]->extents;
    for (int axis = 0; axis < std::ssize(extents); ++axis) {
      const std::int64_t copies = at(op.repeats, axis);
      if (copies == 1) continue;
      const std::string name = count_of(op.repeats, axis + 1, std::ssize(extents)) == 1 ? name_ : "";
      const std::int64_t rows = count_of(extents, 0, axis);
      const std::int64_t columns = count_of(extents, axis, std::ssize(extents));
      if ((at(extents, axis) *= copies) == copies) {
        y = builder_.broadcast(name, y, extents);
      } else {
        y = builder_.broadcast({}, builder_.reshape({}, y, {rows, 1, columns}), {rows, copies, columns});
        y = builder_.reshape(name, y, extents);
      }
    }
    return y;
  }

  Value operator()(const Slice& op) const {
    std::vector<Interval> intervals;
    for (const Run& run : op.runs) {
      const std::int64_t end = run.last() + (run.step > 0 ? 1 : -1);
      intervals.push_back({static_cast<int>(intervals.size()), run.first, end < 0 ? unset : end, run.step});
    }
    return builder_.slice(name_, data(), intervals);
  }

  Value operator()(const Concat& op) const {
    std::vector<Value> parts(node_.inputs.size());
    std::ranges::transform(node_.inputs, parts.begin(), value_of);
    return builder_.concat(name_, parts, op.axis);
  }

  Value operator()(const Pad& op) const {
    return builder_.pad(name_, data(), op.before, op.after, op.mode, static_cast<float>(op.value.real));
  }

  Value operator()(const Reduce& op) const {
    return builder_.reduce(name_, reals(), op.reduction, op.axes, op.keep_axes);
  }

  Value operator()(const Conv& op) const {
    const auto complete = [&](auto options) {
      options.filters = op.filters;
      options.groups = op.groups;
      options.bias = node_.inputs.size() > 2;
      return options;
    };
    const Sliding& window = op.window;
    if (!op.transposed)
      return builder_.conv(name_, reals(), window.policy, complete(options_of<ConvOptions>(window)), kernel(op.order));
    auto options = complete(options_of<ConvTransposeOptions>(window));
    if (!window.output_padding.empty()) options.output_padding = per_axis(window.output_padding);
    return builder_.conv_transpose(name_, reals(), window.policy, options, kernel(op.order));
  }

  Value operator()(const Pool& op) const {
    const Sliding& window = op.window;
    if (op.reduction == Reduction::max)
      return builder_.max_pool(name_, reals(), window.policy, options_of<MaxPoolOptions>(window));
    auto options = options_of<AvgPoolOptions>(window);
    if (window.policy.divisor == Divisor::as_told && (window.is_padded() || !window.policy.takes_pads))
      options.count_include_pad = op.counts_pad;
    return builder_.avg_pool(name_, reals(), window.policy, options);
  }

  Value operator()(const Dense& op) const {
    return builder_.dense(name_, reals(), {op.units, node_.inputs.size() > 2}, kernel(op.order));
  }

  Value operator()(const BatchNorm& op) const {
    Affine tensors = affine(op.options);
    tensors.mean = weights(1);
    tensors.variance = weights(2);
    return builder_.batch_norm(name_, reals(), op.axis, op.options, tensors);
  }

  Value operator()(const Scale& op) const {
    return builder_.scale(name_, reals(), op.axis, op.options, affine(op.options));
  }

  Value operator()(const LayerNorm& op) const {
    return builder_.layer_norm(name_, reals(), op.axes, op.options, affine(op.options));
  }

  /// The library resizes the spatial axes of an image, so two axes that stay serve as its batch and its channels.
  Value operator()(Resize op) const {
    const Extents result = op.target;
    Extents extents = node_.inputs[0]->extents;
    const auto stays = [&](int axis) { return axis < std::ssize(extents) && at(extents, axis) == at(op.target, axis); };
    while (std::ranges::count_if(positions_from(0, max_rank), stays) < 2) {
      for (Extents* list : {&extents, &op.target}) list->insert(list->begin(), 1);
      if (!op.factors.empty()) op.factors.insert(op.factors.begin(), 1);
    }
    const int rank = static_cast<int>(extents.size());
    if (rank > 5) throw Refusal("it resizes more than three axes");
    const bool first = node_.graph->dialect.channels == Channels::first;
    Positions order;
    for (const int axis : {0, first ? 1 : rank - 1, rank - 1, 1, 2, 3})
      if (order.size() < 2 && stays(axis) && std::ranges::count(order, axis) == 0) order.push_back(axis);
    Extents sizes;
    std::vector<double> by;
    for (const int axis : positions_from(0, rank)) {
      if (axis == order[0] || axis == order[1]) continue;
      order.push_back(axis);
      sizes.push_back(at(op.target, axis));
      if (!op.factors.empty()) by.push_back(at(op.factors, axis));
    }
    if (!first) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    const PerAxis size = by.empty() ? per_axis(sizes) : PerAxis{};
    const Factors factor = by.empty() ? Factors{} : factors(by);
    const Value image = builder_.transpose(builder_.reshape({}, op.linear ? reals() : data(), extents), order);
    const Value y = op.linear ? builder_.resize_bilinear(name_, image, {size, factor, {}, op.coordinates})
                              : builder_.resize_nearest(name_, image, {size, factor, {}, op.coordinates, op.rounding});
    return builder_.reshape({}, builder_.transpose(y, inverse(order)), result);
  }

  /// For a channels-last image. One with a single spatial axis is given a width of 1.
  Value operator()(const BatchShuffle& op) const {
    const auto for_all_axes = [](Extents spatial) {
      spatial.insert(spatial.begin(), 0);
      spatial.push_back(0);
      return spatial;
    };
    const bool flat = op.block.size() == 1;
    const Extents block{op.block[0], flat ? 1 : op.block[1]};
    const Value x = op.to_space ? data() : builder_.pad({}, data(), for_all_axes(op.before), for_all_axes(op.after));
    const Extents in = flat ? with_unit_axes(builder_.extents(x), {2}) : builder_.extents(x);
    const auto shuffled = [&](const Extents& split, const Positions& order, const Extents& out, Builder::Name name) {
      return builder_.reshape(name, builder_.transpose(builder_.reshape({}, x, split), order),
                              flat ? without_axis(out, 2) : out);
    };
    const std::string& owner = node_.origin->fallback;
    if (!op.to_space) {
      if (in[1] % block[0] != 0 || in[2] % block[1] != 0)
        builder_.fault(owner, x,
                       "with the pads that the model fixes, it does not divide into blocks of " + text_of(op.block) +
                           ". Use the size that it was converted for");
      return shuffled({in[0], in[1] / block[0], block[0], in[2] / block[1], block[1], in[3]}, {2, 4, 0, 1, 3, 5},
                      {count_of({in[0], block[0], block[1]}), in[1] / block[0], in[2] / block[1], in[3]}, name_);
    }
    if (in[0] % count_of(block) != 0) builder_.fault(owner, x, "its batch is not a multiple of its block");
    const Extents whole{in[0] / count_of(block), in[1] * block[0], in[2] * block[1], in[3]};
    std::vector<Interval> kept;
    for (int i = 0; i < std::ssize(op.block); ++i) kept.push_back({i + 1, at(op.before, i), at(whole, i + 1) - at(op.after, i)});
    return builder_.slice(name_, shuffled({block[0], block[1], whole[0], in[1], in[2], in[3]}, {2, 3, 0, 4, 1, 5}, whole, {}), kept);
  }

 private:
  Value data() const { return value_of(node_.inputs[0]); }
  Value reals() const { return reals_of(node_.inputs[0]); }
  Stored weights(std::size_t input) const { return node_.graph->budget.weights(node_.inputs[input]->array()); }
  Kernel kernel(KernelOrder order) const { return {order, weights(1), node_.inputs.size() > 2 ? weights(2) : Stored{}}; }

  /// The scale and the bias are the last inputs.
  Affine affine(const auto& options) const {
    const std::size_t last = node_.inputs.size() - 1;
    return {options.scale ? weights(options.bias ? last - 1 : last) : Stored{}, options.bias ? weights(last) : Stored{}};
  }

  const Node& node_;
  Builder& builder_;
  const std::string& name_;
};

}  // namespace

Value lower(const Node& node) {
  const Value y = std::visit(Lowering(node), node.op);
  if (node.label.quantization) node.graph->builder.set_quantization(y, *node.label.quantization);
  return y;
}

Element element_for(Type type, Graph& graph) {
  const std::optional<Element> element = facts_of(type).element;
  if (!element) throw Refusal("a network cannot hold a tensor of " + name_of(type));
  if (is_real(type) && type != Type::float32)
    graph.warnings.insert("what the model computes in " + name_of(type) + " is computed in float32");
  return *element;
}

Value value_of(Tensor x) {
  if (!x->is_constant()) return x->value;
  if (x->size() == 0) throw Refusal("a network cannot hold the empty tensor " + text_of(x->extents));
  Graph& graph = *x->graph;
  const std::string& own_name = x->array().elements->name;
  const Value made = graph.builder.constant(own_name.empty() ? graph.origin().fallback + ".constant" : own_name,
                                            graph.budget.weights(x->array()));
  if (!is_whole(x->type)) return made;
  if (!bounds_of(x).within({-0x1p24, 0x1p24})) throw Refusal("a constant has an integer above 2^24, which a network cannot hold");
  return graph.builder.cast({}, made, element_for(x->type, graph));
}

Value reals_of(Tensor x) {
  if (is_whole(x->type)) throw Refusal("it works on " + name_of(x->type) + ", and only floats are supported");
  return value_of(x);
}

}  // namespace constshape::tool::ir
