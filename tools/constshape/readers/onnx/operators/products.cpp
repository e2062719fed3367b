// Einstein sums, and attention.

#include <algorithm>
#include <cctype>
#include <cmath>

#include "readers/onnx/operators/operators.hpp"

namespace constshape::tool::onnx {
namespace {

/// A letter is its own index. The axes of an ellipsis are those below 0, and are matched from the last.
Indices indices_of(std::string_view term, int ellipsis_rank) {
  const std::size_t dots = term.find("...");
  Indices indices;
  for (std::size_t i = 0; i < term.size(); i += i == dots ? 3 : 1) {
    if (i != dots && std::isalpha(static_cast<unsigned char>(term[i])) == 0)
      throw Refusal("the term " + quote(term) + " of its equation must be letters, and at most one ellipsis");
    indices = chained(indices, i == dots ? positions_from(-ellipsis_rank, 0) : Indices{term[i]});
  }
  return indices;
}

/// The ellipsis, and then the letters that come once, in alphabetical order.
Indices implicit_result(const Indices& all, int ellipsis_rank) {
  Indices once = all;
  std::erase_if(once, [&](int index) { return index < 0 || std::ranges::count(all, index) > 1; });
  std::ranges::sort(once);
  return chained(positions_from(-ellipsis_rank, 0), once);
}

Tensor einsum_op(Call& call) {
  auto equation = call.required<std::string>("equation");
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  std::string_view terms = std::string_view(equation).substr(0, arrow);
  if (std::ranges::count(terms, ',') + 1 != static_cast<std::ptrdiff_t>(call.input_count()))
    throw Refusal("its equation " + quote(equation) + " does not have a term for each input");
  std::vector<Indexed> factors;
  Indices all;
  int ellipsis_rank = 0;
  for (const Tensor x : call.inputs()) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    const int spare = std::max(0, x->rank() - static_cast<int>(indices_of(term, 0).size()));
    factors.push_back({x, indices_of(term, spare)});
    if (std::ssize(factors.back().indices) != x->rank())
      fault(x, "the term " + quote(term) + " does not have a letter for each axis of " + text_of(x->extents));
    all = chained(all, factors.back().indices);
    ellipsis_rank = std::max(ellipsis_rank, spare);
  }
  const Indices result = arrow == std::string::npos ? implicit_result(all, ellipsis_rank)
                                                    : indices_of(equation.substr(arrow + 2), ellipsis_rank);
  if (std::ranges::any_of(result, [&](int i) { return std::ranges::count(result, i) > 1 || among(all, {i}).empty(); }))
    throw Refusal("the result of its equation " + quote(equation) + " repeats a letter, or has one that no input has");
  return einsum(factors, result, call.name);
}

/// As a batch, heads, positions and features.
Tensor with_head_axis(Call& call, std::size_t input, std::string_view attribute) {
  const std::optional<std::int64_t> heads = call.attribute<std::int64_t>(attribute);
  const Tensor x = call.input(input);
  if (x->rank() == 4) return x;
  if (x->rank() != 3 || heads.value_or(0) < 1 || x->extent(2) % heads.value_or(1) != 0)
    fault(x, text_of(x->extents) + " must have 4 axes, or else 3 of which " + std::string(attribute) +
                 " divides the last");
  return transpose(reshape(x, {x->extent(0), x->extent(1), heads.value_or(1), -1}), {0, 2, 1, 3});
}

/// Repeats each head of keys or values for its group of the queries' heads.
Tensor for_each_head(Tensor x, std::int64_t heads) {
  if (x->extent(1) == heads) return x;
  if (x->extent(1) == 0 || heads % x->extent(1) != 0)
    fault(x, "the heads of " + text_of(x->extents) + " do not divide the " + std::to_string(heads) + " of the queries");
  Extents extents = with_unit_axes(x->extents, {2});
  const Tensor single = reshape(x, extents);
  extents[2] = heads / x->extent(1);
  return reshape(broadcast(single, extents), {x->extent(0), heads, x->extent(2), x->extent(3)});
}

/// A mask is broadcast. From opset 24 it may also be short, and then hides the keys that it leaves out.
Tensor mask_for(Call& call, std::int64_t keys, Type type) {
  const Tensor mask = cast(with_rank(call.input(3), std::max(1, call.input(3)->rank())), type);
  const std::int64_t given = mask->extent(-1);
  const bool may_be_short = call.node.opset >= 24;
  if (given == keys || (given == 1 && !may_be_short)) return mask;
  if (given > keys || !may_be_short)
    fault(mask->is_constant() ? call.input(1) : mask, "its mask of " + text_of(mask->extents) +
                                                          " does not have an entry for each of " +
                                                          std::to_string(keys) + " keys");
  if (given == 1)
    throw Refusal(
        "its mask of " + text_of(mask->extents) + " has one entry for " + std::to_string(keys) +
        " keys, which from opset 24 may stand for them all or for the first alone. Expand or pad it in the model");
  Pad border{Extents(mask->extents.size()), Extents(mask->extents.size()), PadMode::constant,
             type == Type::boolean ? 0 : -HUGE_VAL};
  border.after.back() = keys - given;
  return pad(mask, border);
}

/// Applies the mask, the causal rule, the window and the count of real keys. `past` keys come from a cache.
Tensor masked_scores(Call& call, Tensor scores, std::int64_t past) {
  const std::int64_t queries = scores->extent(2);
  const std::int64_t keys = scores->extent(3);
  const auto count_from = [&](std::int64_t first, std::int64_t count) {
    return range(call.scalar(Type::int32, first), call.scalar(Type::int32, first + count), call.scalar(Type::int32, 1));
  };
  const auto keep = [&](Tensor allowed) { scores = select(allowed, scores, -HUGE_VAL); };
  if (call.has(3) && call.input(3)->type == Type::boolean)
    keep(mask_for(call, keys, Type::boolean));
  else if (call.has(3))
    scores = scores + mask_for(call, keys, scores->type);
  const Tensor key = count_from(0, keys);
  const Tensor real_keys = call.has(6) ? reshape(cast(call.input(6), Type::int32), {-1, 1, 1, 1}) : Tensor();
  if (real_keys) keep(binary(F::less, key, real_keys));
  // The key that lies so far after each query's own. The last query's own is the last real key.
  const auto key_at = [&](std::int64_t distance) {
    const Tensor places = reshape(count_from(distance + (real_keys ? -queries : past), queries), {queries, 1});
    return real_keys ? places + real_keys : places;
  };
  const auto window = [&](std::string_view side) { return std::min(call.integer(side, -1), queries + keys); };
  if (call.flag("is_causal")) keep(binary(F::less_equal, key, key_at(0)));
  if (const std::int64_t left = window("left_window_size"); left >= 0)
    keep(binary(F::greater_equal, key, key_at(-left)));
  if (const std::int64_t right = window("right_window_size"); right >= 0)
    keep(binary(F::less_equal, key, key_at(right)));
  return scores;
}

/// It is spelled out, and a pass makes the library's layer of it unless it has a cap or gives its weights.
Tensors attention_op(Call& call) {
  call.ignore({"softmax_precision"});
  const std::int64_t stage = call.integer("qk_matmul_output_mode", 0);
  const double cap = call.real("softcap", 0);
  if (stage < 0 || stage > 3) throw Refusal("qk_matmul_output_mode is " + std::to_string(stage) + ", not 0 to 3");
  if (call.has(4) != call.has(5) || (call.has(4) && call.has(6)))
    throw Refusal("it needs both past_key and past_value or neither, and with them no nonpad_kv_seqlen");
  const Tensor q = with_head_axis(call, 0, "q_num_heads");
  const auto present = [&](std::size_t input) {
    const Tensor x = with_head_axis(call, input, "kv_num_heads");
    return call.has(input + 3) ? concat({call.input(input + 3), x}, 2) : x;
  };
  const Tensor k = present(1);
  const Tensor v = present(2);
  const std::optional<float> scale = call.attribute<float>("scale");

  const Tensor scaled = matmul(q, swap_last_two(for_each_head(k, q->extent(1))), {}) *
                        (scale ? double{*scale} : 1 / std::sqrt(static_cast<double>(q->extent(3))));
  const Tensor capped = cap > 0 ? unary(F::tanh, scaled / cap) * cap : scaled;
  const Tensor scores = masked_scores(call, capped, call.has(4) ? call.input(4)->extent(2) : 0);
  Tensor weights = make(Softmax{3}, {scores});
  if (scores != capped) weights = select(binary(F::equal, reduce(scores, Reduction::max, {3}), -HUGE_VAL), 0, weights);
  weights->shared = call.wants(3) && stage == 3;
  Tensor y = cast(matmul(weights, for_each_head(v, q->extent(1)), call.name), q->type);
  if (call.input(0)->rank() == 3) y = reshape(transpose(y, {0, 2, 1, 3}), {y->extent(0), y->extent(2), -1});
  return {y, k, v, at(Tensors{scaled, capped, scores, weights}, stage)};
}

}  // namespace

Operators products() { return {{"Attention", attention_op}, {"Einsum", einsum_op}}; }

}  // namespace constshape::tool::onnx
