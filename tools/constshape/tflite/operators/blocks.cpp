// Padding, and the operators that move blocks of pixels to the channels or the batch.

#include <algorithm>

#include "tflite/operators.hpp"
#include "tflite/operators/sliding.hpp"

namespace constshape::tool::tflite {
namespace {

Value padded(const Node& node, std::string_view name, const Extents& before, const Extents& after,
             PadMode mode = PadMode::constant, float value = 0) {
  const Extents nothing(before.size());
  const Value x = node.is_constant(0) ? node.reals(0) : node.value(0);
  return before == nothing && after == nothing ? x : node.builder().pad(name, x, before, after, mode, value);
}

Results pad(const Node& node) {
  const auto [before, after] = read_pairs(node, 1, node.extents(0).size());
  if (node.code() != Code::MIRROR_PAD)
    return padded(node, node.name(), before, after, PadMode::constant, pad_value(node));
  const schema::MirrorMode mode = node.options<schema::MirrorPadOptions>().mode();
  if (mode != schema::MirrorMode::REFLECT && mode != schema::MirrorMode::SYMMETRIC)
    throw Refusal("its mode is unknown");
  return padded(node, node.name(), before, after,
                mode == schema::MirrorMode::REFLECT ? PadMode::reflect : PadMode::symmetric);
}

Results depth_to_space(const Node& node) {
  return node.builder().depth_to_space(node.name(), node.value(0),
                                       node.options<schema::DepthToSpaceOptions>().block_size(), BlockOrder::dcr);
}

Results space_to_depth(const Node& node) {
  return node.builder().space_to_depth(node.name(), node.value(0),
                                       node.options<schema::SpaceToDepthOptions>().block_size(), BlockOrder::dcr);
}

/// Height and width. An image with one spatial axis has a width of 1.
Extents block_of(const Node& node) {
  Extents block = node.integers(1);
  if (block.empty() || block.size() > 2 || block.size() + 2 != node.extents(0).size() || count_of(block) == 0)
    throw Refusal("it has blocks of " + describe(block) + " for an input of " + describe(node.extents(0)));
  block.resize(2, 1);
  return block;
}

Extents as_image(const Extents& extents) { return extents.size() == 4 ? extents : with_axis(extents, 2); }
Extents with_rank(const Extents& image, std::size_t rank) { return rank == 4 ? image : without_axis(image, 2); }

Results space_to_batch(const Node& node) {
  const Extents block = block_of(node);
  const std::size_t rank = node.extents(0).size();
  const auto [before, after] = read_pairs(node, 2, rank - 2);
  const auto for_all_axes = [&](const Extents& pads) { return with_axis(with_axis(pads, 0, 0), rank - 1, 0); };
  const Value x = padded(node, {}, for_all_axes(before), for_all_axes(after));
  const Extents in = as_image(node.extents(x));
  if (in[1] % block[0] != 0 || in[2] % block[1] != 0)
    fault(node, x,
          "with the pads that the model fixes, it does not divide into blocks of " + describe(node.integers(1)) +
              ". Use the size that it was converted for");
  const Operand split = reshaped(node, x, {in[0], in[1] / block[0], block[0], in[2] / block[1], block[1], in[3]});
  const Extents out{detail::checked_mul(in[0], count_of(block)), in[1] / block[0], in[2] / block[1], in[3]};
  return node.value(reshaped(node, transposed(node, split, {2, 4, 0, 1, 3, 5}), with_rank(out, rank), node.name()));
}

Results batch_to_space(const Node& node) {
  const Extents block = block_of(node);
  if (std::optional<Operand> matched = match_dilated_convolution(node)) return *matched;
  const std::size_t rank = node.extents(0).size();
  const Extents in = as_image(node.extents(0));
  if (in[0] % count_of(block) != 0) fault(node, node.operand(0), "its batch is not a multiple of its block");
  const std::int64_t batch = in[0] / count_of(block);
  const Operand split = reshaped(node, node.operand(0), {block[0], block[1], batch, in[1], in[2], in[3]});
  const Extents whole = with_rank({batch, in[1] * block[0], in[2] * block[1], in[3]}, rank);

  const auto [before, after] = read_pairs(node, 2, rank - 2);
  std::vector<Span> spans{{0, batch}};
  for (std::size_t i = 0; i < before.size(); ++i)
    spans.push_back({before[i], std::max<std::int64_t>(whole[i + 1] - before[i] - after[i], 0)});
  spans.push_back({0, in[3]});
  return sliced(node, reshaped(node, transposed(node, split, {2, 3, 0, 4, 1, 5}), whole), spans, node.name());
}

}  // namespace

Translators block_translators() {
  static constexpr Translator all[] = {
      {Code::PAD, pad},
      {Code::PADV2, pad},
      {Code::MIRROR_PAD, pad},
      {Code::DEPTH_TO_SPACE, depth_to_space},
      {Code::SPACE_TO_DEPTH, space_to_depth},
      {Code::SPACE_TO_BATCH_ND, space_to_batch},
      {Code::BATCH_TO_SPACE_ND, batch_to_space},
  };
  return all;
}

}  // namespace constshape::tool::tflite
