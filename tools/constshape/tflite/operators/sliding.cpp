#include "tflite/operators/sliding.hpp"

#include <constshape/padding/policies.hpp>

#include <algorithm>

#include "tflite/moves.hpp"

namespace constshape::tool::tflite {
namespace {

/// The origin of an input, if what it made has these extents, so that the reshapes between them undo each other.
std::optional<Node> origin_of_shape(const Node& node, std::size_t input, const Extents& extents) {
  const std::optional<Node> origin = node.origin(input);
  return origin && node.extents(origin->result()) == extents ? origin : std::nullopt;
}

bool is_pool(Code code) { return code == Code::MAX_POOL_2D || code == Code::AVERAGE_POOL_2D; }

/// The converter gives the input of a 1-D layer a height of 1. Older ones give that of a pool a width of 1.
std::optional<std::size_t> added_axis(const Node& node, const Operand& x, const Extents& kernel) {
  const Extents extents = node.extents(x);
  if (!x.unshaped || kernel.size() != 2) return std::nullopt;
  if (kernel[0] == 1 && extents[1] == 1 && (extents[2] > 1 || narrowed(node, x))) return 1;
  if (kernel[1] == 1 && extents[2] == 1 && is_pool(node.code()) && narrowed(node, x)) return 2;
  return std::nullopt;
}

}  // namespace

bool Sliding::is_padded() const {
  const auto positive = [](std::int64_t pad) { return pad > 0; };
  return std::ranges::any_of(before, positive) || std::ranges::any_of(after, positive);
}

AnyPolicy Sliding::policy(const Node& node) const {
  if (same) return TfSame{};
  if (!is_padded()) return TfValid{};
  const bool causal = kernel.size() == 1 && after[0] == 0 && before[0] == along(node, 0).extent() - 1;
  return causal && !is_pool(node.code()) ? AnyPolicy(Causal{}) : AnyPolicy(TorchDown{});
}

PerAxis Sliding::given(const Node& node, const Extents& pads) const {
  return policy(node).takes_pads ? per_axis(pads) : PerAxis(0);
}

Window Sliding::along(const Node& node, std::size_t axis) const {
  return {node.builder().extents(x)[axis + 1], kernel[axis], stride[axis], dilation[axis]};
}

Sliding slide_over(const Node& node, std::size_t input, schema::Padding padding, const Extents& kernel,
                   const Extents& stride, const Extents& dilation, bool may_drop) {
  if (padding != schema::Padding::SAME && padding != schema::Padding::VALID) throw Refusal("its padding is unknown");
  for (const Extents* list : {&kernel, &stride, &dilation})
    if (std::ranges::min(*list) < 1) throw Refusal("it has a kernel, a stride or a dilation of " + describe(*list));
  Sliding window{node.reals(input), {}, padding == schema::Padding::SAME, kernel, stride, dilation};
  const Operand& x = node.operand(input);
  const Extents extents = node.extents(x);
  if (extents.size() != kernel.size() + 2)
    fault(node, x, "it needs an input with " + std::to_string(kernel.size() + 2) + " axes");

  if (const std::optional<std::size_t> added = may_drop ? added_axis(node, x, kernel) : std::nullopt) {
    window.x = node.value(reshaped(node, x, without_axis(extents, *added)));
    window.dropped = added;
    for (Extents* list : {&window.kernel, &window.stride, &window.dilation}) *list = without_axis(*list, *added - 1);
  }
  window.before = window.after = Extents(window.kernel.size());
  window.origin = origin_of_shape(node, input, node.builder().extents(window.x));
  return window;
}

void absorb_pad(Sliding& window, bool (*neutral)(float)) {
  if (window.same || window.is_padded() || !window.origin) return;
  const Node pad = *window.origin;
  if ((pad.code() != Code::PAD && pad.code() != Code::PADV2) || !neutral(pad_value(pad))) return;
  const auto [before, after] = read_pairs(pad, 1, window.kernel.size() + 2);
  if (before.front() + after.front() + before.back() + after.back() > 0) return;
  window.x = pad.value(0);
  window.origin = pad.producer(0);
  window.before.assign(before.begin() + 1, before.end() - 1);
  window.after.assign(after.begin() + 1, after.end() - 1);
}

Operand restored(const Node& node, const Sliding& window, Value result) {
  if (!window.dropped) return result;
  return reshaped(node, result, with_axis(node.builder().extents(result), *window.dropped));
}

Operand with_open_bias(const Node& node, const Sliding& window, std::function<Value(const Stored&)> build) {
  Operand result = restored(node, window, build({}));
  result.with_bias = std::move(build);
  return result;
}

Extents kernel_extents(const Node& node, std::size_t rank) {
  Extents extents = node.extents(1);
  if (extents.size() != rank || count_of(extents) == 0) throw Refusal("its kernel has the shape " + describe(extents));
  return extents;
}

std::pair<Extents, Extents> read_pairs(const Node& node, std::size_t input, std::size_t axes) {
  const Extents list = node.integers(input);
  if (list.size() != 2 * axes) throw Refusal(quote(node.tensor(input).name) + " does not have a pair for each axis");
  std::pair<Extents, Extents> pairs;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] < 0) throw Refusal(quote(node.tensor(input).name) + " has a negative number");
    (i % 2 == 0 ? pairs.first : pairs.second).push_back(list[i]);
  }
  return pairs;
}

float pad_value(const Node& node) {
  if (!node.has(2)) return 0;
  const std::optional<float> value = node.number(2);
  if (!value) throw Refusal("the value that it pads with is not one constant");
  return *value;
}

}  // namespace constshape::tool::tflite
