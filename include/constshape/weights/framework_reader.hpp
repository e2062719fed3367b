#pragma once

// Reads a float layer's tensors under a framework's names, and puts them in the library's order.

#include <constshape/weights/failure.hpp>
#include <constshape/weights/source.hpp>
#include <constshape/weights/tensor_reader.hpp>
#include <constshape/weights/trained_order.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::detail {

class FrameworkReader {
 public:
  FrameworkReader(const GraphView& graph, TensorReader& file, Source source, const SourceOptions& options)
      : graph_(graph), file_(file), source_(source), options_(options), trained_(graph, source, options) {}

  Status read(int id, Role role, std::span<float> ours) const {
    const Node& node = graph_[id];
    const Arrangement expected = arrangement(id, role);
    const std::vector<std::string> endings = suffixes(source_, node, role);
    const Entry* entry = nullptr;
    for (std::size_t i = 0; entry == nullptr && i < endings.size(); ++i) entry = file_.find(name_of(node, endings[i]));
    if (entry == nullptr) return file_.missing(name_of(node, endings[0]), expected.shape);
    if (!fits(node, role, entry->second.shape, expected.shape))
      return TensorReader::misshapen(*entry, expected.shape, source_);

    std::vector<float> values(ours.size());
    if (Status status = file_.read_finite(*entry, expected.shape, values); !status) return status;
    if (source_ == Source::caffe && role >= Role::mean)
      if (Status status = apply_scale_factor(node, values); !status) return status;
    if (Status status = TensorReader::check_statistics(*entry, node, role, values); !status) return status;
    values = expected.rearranged(values);
    if (Status status = reorder_features(id, role, values); !status) return status;
    std::copy(values.begin(), values.end(), ours.begin());
    return {};
  }

 private:
  using Entry = TensorReader::Entry;
  using Extents = TensorReader::Extents;

  Arrangement arrangement(int id, Role role) const {
    const Node& node = graph_[id];
    if (!is_kernel(node, role)) return arrange_image(node.shape, node.axes, trained_.channels_first(id));
    const auto& matmuls = options_.matmul_layers;
    return arrange_kernel(node, source_ == Source::keras ||
                                    std::find(matmuls.begin(), matmuls.end(), graph_.name(node)) != matmuls.end());
  }

  bool fits(const Node& node, Role role, const Extents& saved, const Extents& expected) const {
    if (shapes_agree(node, role, saved, expected)) return true;
    if (!is_kernel(node, role)) return false;
    if (source_ == Source::caffe && node.op == Op::dense) return saved == Extents{1, 1, expected[0], expected[1]};
    // With a group for each channel, Keras's Conv2D and DepthwiseConv2D hold the same values under different shapes.
    Node twin = node;
    twin.depthwise = !node.depthwise;
    return source_ == Source::keras && node.op == Op::conv && node.groups == graph_.input_shape(node).extent(Axis::C) &&
           saved == arrange_kernel(twin, true).shape;
  }

  /// Caffe saves sums, and what to divide them by.
  Status apply_scale_factor(const Node& node, std::vector<float>& values) const {
    const std::string name = name_of(node, caffe_scale_factor);
    const Entry* entry = file_.find(name);
    if (entry == nullptr) return file_.missing(name, {1});
    if (!without_ones(entry->second.shape).empty())
      return failure({"tensor ", printable_name(entry->first), " is ", shape_text(entry->second.shape),
                      " in the file, and the network needs 1"});
    float factor = 0;
    if (Status status = file_.read_finite(*entry, {1}, {&factor, 1}); !status) return status;
    for (float& value : values) value = factor == 0 ? 0 : value / factor;
    if (check_finite(values)) return {};
    return failure({"tensor ", printable_name(entry->first), " is so small that the statistics are not finite"});
  }

  Status reorder_features(int id, Role role, std::vector<float>& values) const {
    const Node& node = graph_[id];
    const FeatureOrder& order = trained_.features(node.op == Op::dense ? graph_.input_of(node) : id);
    if (order.lost)
      return Status::error(
          "it follows a flatten in another layout than the source's, through layers that cannot be "
          "reordered. Call to_layout before the flatten");
    const bool reads_features = node.op == Op::dense ? role == Role::weight : has(node.axes, 1);
    if (reads_features)
      order.apply(values, node.op == Op::dense ? static_cast<std::size_t>(node.shape[first_of(node.axes)]) : 1);
    return {};
  }

  std::string name_of(const Node& node, std::string_view suffix) const { return compose({graph_.name(node), suffix}); }

  GraphView graph_;
  TensorReader& file_;
  Source source_;
  const SourceOptions& options_;
  TrainedOrder trained_;
};

}  // namespace constshape::detail
