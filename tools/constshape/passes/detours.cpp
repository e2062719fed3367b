// Chains of reshapes and transpositions that cancel, or that move the elements more often than they need to.

#include <algorithm>

#include "ir/view.hpp"
#include "passes/passes.hpp"

namespace constshape::tool::ir {
namespace {

/// The reshapes and transpositions that end in a node, back to a tensor that something else reads too.
struct Chain {
  View view;
  Extents extents;
  int turns = 0;  ///< Transpositions.
  int moves = 0;  ///< The same, with those in a row as one.
};

std::optional<Chain> chain_of(const Node& node) {
  Chain chain{view_of(node.inputs[0]), {}};
  View& view = chain.view;
  bool turning = node.is<Transpose>();
  if (turning) {
    const Positions& order = node.as<Transpose>()->order;
    view.axes = permuted(view.axes, order);
    chain = {view, permuted(view.base->extents, order), 1, 1};
  } else {
    chain.extents = node.as<Reshape>()->target;
    if (std::ranges::count(chain.extents, -1) > 0 || count_of(chain.extents) != view.base->size()) return std::nullopt;
  }
  while (view.base->is<Reshape, Transpose>() && !view.base->shared) {
    const auto* turn = view.base->as<Transpose>();
    if (turn && turn->ends_chain) break;
    if (turn) ++chain.turns;
    if (!std::exchange(turning, turn != nullptr) && turning) ++chain.moves;
    const std::optional<View> source = source_of(view);
    if (!source) return std::nullopt;
    view = *source;
  }
  return chain;
}

/// Whether it comes from a convolution or a pool, and keeps its axes.
bool is_image(Tensor x) {
  for (int depth = 0; depth < 8 && x->is<Elementwise, BatchNorm, Scale, Prelu, Concat>(); ++depth)
    x = *std::ranges::max_element(x->inputs, {}, &Node::size);
  return x->window() != nullptr;
}

// An engine holds images channels-last. Between those and tokens whose features are the channels, it then moves whole
// pixels, or nothing.

Tensor image_to_tokens(const Chain& chain) {
  const Tensor image = chain.view.base;
  const Loops loops = flattened(chain.view);
  if (image->rank() != 4 || !is_image(image) || chain.extents.size() < 3 || chain.extents.back() != image->extent(1) ||
      loops.empty() || loops.back() != view_of(image).axes[1][0])
    return {};
  const Tensor pixels = make(Transpose{{0, 2, 3, 1}, true}, {image});
  const std::optional<View> view =
      view_through(chain.view, pixels, permuted(strides_of(pixels->extents), {0, 3, 1, 2}));
  return view ? tensor_from_base(*view, chain.extents) : Tensor();
}

Tensor tokens_to_image(const Chain& chain) {
  const Tensor tokens = chain.view.base;
  if (chain.extents.size() != 4 || tokens->rank() != 3) return {};
  const std::optional<std::vector<Loops>> axes = divided(flattened(chain.view), chain.extents);
  if (!axes || (*axes)[1] != view_of(tokens).axes.back()) return {};
  const Positions to_last{0, 2, 3, 1};
  const Tensor pixels = tensor_from_base({tokens, permuted(*axes, to_last)}, permuted(chain.extents, to_last));
  return pixels ? transpose(pixels, inverse(to_last)) : Tensor();
}

}  // namespace

Tensor drop_detours(const Node& node) {
  if (!node.is<Reshape, Transpose>() || node.inputs[0]->is_constant()) return {};
  const std::optional<Chain> chain = chain_of(node);
  if (!chain || chain->moves == 0) return {};
  const Tensor start = chain->view.base;
  if (flattened(chain->view).size() <= 1 &&
      (start->is<Attention>() || (start->is<Dense, Recurrent>() && chain->extents == start->extents)))
    return reshape(start, chain->extents);
  // A transposition moves nothing until a reshape follows it.
  const bool ends_in_reshape = node.is<Reshape>();
  if (node.graph->dialect.channels == Channels::first) {
    const bool merged_first = ends_in_reshape ? chain->moves > 1 : node.inputs[0]->is<Reshape>();
    if (const Tensor y = merged_first ? image_to_tokens(*chain) : Tensor()) return y;
    if (const Tensor y = ends_in_reshape ? tokens_to_image(*chain) : Tensor()) return y;
  }
  const int steps = start->is<Attention>() ? chain->turns : chain->moves;  // Its heads need not be split at all.
  return ends_in_reshape && steps > 1 ? tensor_from_base(chain->view, chain->extents) : Tensor();
}

}  // namespace constshape::tool::ir
