#pragma once

// Reads a float layer's tensors under a framework's names, and puts them in the library's order.

#include <constshape/weights/failure.hpp>
#include <constshape/weights/saved_projection.hpp>
#include <constshape/weights/saved_recurrent.hpp>
#include <constshape/weights/source.hpp>
#include <constshape/weights/tensor_reader.hpp>
#include <constshape/weights/trained_order.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace constshape::detail {

class FrameworkReader {
 public:
  FrameworkReader(const GraphView& graph, TensorReader& file, Source source, const SourceOptions& options)
      : graph_(graph), file_(file), source_(source), options_(options), trained_(graph, source, options) {}

  Status read(int id, Role role, std::span<float> values) const {
    const Node& node = graph_[id];
    if (is<ProjectionOp>(node)) return read_projection(id, role, values);
    if (is<RecurrentOp>(node)) return read_recurrent(id, role, values);
    const std::vector<std::string> endings = suffixes(source_, node, role);
    const Entry* entry = nullptr;
    for (std::size_t i = 0; entry == nullptr && i < endings.size(); ++i) entry = file_.find(name_of(node, endings[i]));
    const std::optional<Arrangement> expected =
        arrangement(id, role, entry != nullptr ? entry->second.shape : Extents{});
    if (!expected) return failure({"its weights fit with their channels first or last. ", how_to_tell});
    if (entry == nullptr) return file_.missing(name_of(node, endings[0]), expected->shape);
    if (!fits(node, role, entry->second.shape, expected->shape))
      return TensorReader::misshapen(*entry, expected->shape, source_);
    if (Status status = check_order(id, role, *entry); !status) return status;
    if (node.shares) return check_shared(id, role, *entry, *expected);

    if (Status status = file_.read_finite(*entry, expected->shape, values, may_be_infinite(node, role)); !status)
      return status;
    if (source_ == Source::caffe && node.op->roles[slot_of(node, role)].use == RoleFacts::Use::statistic)
      if (Status status = apply_scale_factor(node, values); !status) return status;
    if (Status status = TensorReader::check_statistics(*entry, graph_, node, role, values); !status) return status;
    expected->rearrange(values);
    feature_order(id, role).apply(values,
                                  is_dense(node) ? static_cast<std::size_t>(node.shape[first_of(node.axes)]) : 1);
    return {};
  }

 private:
  using Entry = TensorReader::Entry;
  using Extents = TensorReader::Extents;

  static constexpr const char* how_to_tell =
      "The layers do not tell where the source had the channels. "
      "Set .channels_first, or put to_layout where the source transposes";

  Status read_projection(int id, Role role, std::span<float> values) const {
    const Node& node = graph_[id];
    const SavedProjection saved({graph_, node}, role, source_, file_);
    if (Status status = saved.read(values); !status) return status;
    if (node.shares) file_.note_shared(*saved.entry());
    if (role == Role::weight) Arrangement::of(node.op->saved_order({graph_, node}, role, source_)).rearrange(values);
    return check_order(id, role, *saved.entry());
  }

  Status read_recurrent(int id, Role role, std::span<float> values) const {
    const Node& node = graph_[id];
    const SavedRecurrent saved({graph_, node}, role, source_, file_);
    if (Status status = saved.read(values); !status) return status;
    if (Status status = check_order(id, role, *saved.entry()); !status) return status;
    feature_order(id, role).apply(values, static_cast<std::size_t>(native_shape(graph_, node, role).back()));
    if (node.shares) file_.note_shared(*saved.entry());
    return !node.shares || feature_order(node.owner, role) == feature_order(id, role) ? Status() : uses_differ(id);
  }

  SavedOrder saved_order(const Node& node, Role role) const {
    return node.op->saved_order({graph_, node}, role, is_matmul(node) ? Source::keras : source_);
  }

  std::optional<Arrangement> arrangement(int id, Role role, const Extents& saved) const {
    const Node& node = graph_[id];
    if (const SavedOrder order = saved_order(node, role); order.loop_count > 0) return Arrangement::of(order);
    return trained_.channels().arrangement(id, node.shape, node.axes, saved);
  }

  bool fits(const Node& node, Role role, const Extents& saved, const Extents& expected) const {
    const ShapeValue other = saved_order(node, role).other_shape;
    return shapes_agree(node, role, saved, expected) ||
           (other.rank() > 0 && saved == Extents(other.extents().begin(), other.extents().end()));
  }

  /// Caffe saves sums, and what to divide them by.
  Status apply_scale_factor(const Node& node, std::span<float> values) const {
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

  /// That of the features which a tensor has values for.
  FeatureOrder feature_order(int id, Role role) const {
    const Node& node = graph_[id];
    // A user's layer may apply its weights to any of its inputs, in any way.
    if (node.op->listed) return {{}, trained_.dropped_by(node)};
    // A recurrent layer's first states must be in the order of its units.
    if (is<RecurrentOp>(node) && role != Role::weight) return {{}, trained_.dropped_by(node, 1)};
    const FeatureOrder& order = trained_.features(weighs_features(node) ? graph_.input_of(node) : id);
    const bool reads_features = weighs_features(node) ? role == Role::weight : has(node.axes, 1);
    return reads_features ? order : FeatureOrder{{}, order.lost};
  }

  bool is_matmul(const Node& node) const {
    const auto& matmuls = options_.matmul_layers;
    return std::find(matmuls.begin(), matmuls.end(), graph_.name(node)) != matmuls.end();
  }

  /// ONNX has dense layers in either order. A name that is still PyTorch's tells which, and so does an oblong shape.
  bool may_be_matmul(const Node& node, Role role, const Entry& entry) const {
    const Extents& shape = entry.second.shape;
    return source_ == Source::onnx && is_dense(node) && role == Role::weight && shape[0] == shape[1] && shape[0] > 1 &&
           !entry.first.ends_with("weight") && !is_matmul(node);
  }

  Status check_order(int id, Role role, const Entry& entry) const {
    const Node& node = graph_[id];
    if (may_be_matmul(node, role, entry))
      return failure({"tensor ", printable_name(entry.first),
                      " is square, so its shape does not tell its order. If it is "
                      "inputs x units, as for MatMul, list the layer in .matmul_layers; if not, name Source::pytorch"});
    if (slides_filters(node) && trained_.channels().reads_foreign_reshape(node))
      return Status::error(
          "its input was reshaped to another layout than the source convolves in. Reshape as the source does, and call "
          "to_layout after that");
    const Lost lost = feature_order(id, role).lost;
    if (lost == Lost::no) return {};
    if (lost == Lost::unknown)
      return failure({"its weights depend on the order of a flatten before it. ", how_to_tell});
    return Status::error(
        "it follows a flatten in another layout than the source's, through layers that cannot be "
        "reordered. Call to_layout before the flatten");
  }

  /// One copy of the weights serves every use of a layer, so all must want them in the same order.
  Status check_shared(int id, Role role, const Entry& entry, const Arrangement& expected) const {
    file_.note_shared(entry);
    const int owner = graph_[id].owner;
    if (arrangement(owner, role, entry.second.shape).value_or(Arrangement{}).loops == expected.loops &&
        feature_order(owner, role) == feature_order(id, role))
      return {};
    return uses_differ(id);
  }

  Status uses_differ(int id) const {
    return failure({"its uses on lines ", graph_[graph_[id].owner].where.line, " and ", graph_[id].where.line,
                    " need its weights in different orders. Before each, call to_layout with the source's layout"});
  }

  std::string name_of(const Node& node, std::string_view suffix) const { return compose({graph_.name(node), suffix}); }

  GraphView graph_;
  TensorReader& file_;
  Source source_;
  const SourceOptions& options_;
  TrainedOrder trained_;
};

}  // namespace constshape::detail
