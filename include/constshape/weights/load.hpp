#pragma once

#include <constshape/diagnostics/printable.hpp>
#include <constshape/graph/lookup.hpp>
#include <constshape/weights/int8_saved.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/soundness.hpp>
#include <constshape/weights/source.hpp>
#include <constshape/weights/status.hpp>
#include <constshape/weights/trained_order.hpp>
#include <constshape/weights/weights.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape {

/// The functions that return it are [[nodiscard]]. If it were itself, nvcc would warn of an assignment to it.
struct LoadStatus : Status {
  /// After a success, the tensors that no layer took. They often show a layer or a bias that was left out.
  std::vector<std::string> unused{};
};

namespace detail {

class Loader {
 public:
  Loader(const GraphView& graph, const SavedTensors& file, Source source, const SourceOptions& options)
      : graph_(graph), file_(file), source_(source), options_(options), trained_(graph, source, options) {}

  /// Writes to `weights` only once every tensor has been found and checked.
  LoadStatus load(std::span<float> weights) {
    for (const std::string& layer : options_.matmul_layers)
      if (const int id = graph_.find(layer); id < 0 || graph_[id].op != Op::dense)
        return {Status::error("matmul_layers lists " + printable_name(layer) +
                              ", which is not a dense layer of the network")};

    std::vector<float> loaded(weights.size());
    for (int id = 0; id < graph_.size(); ++id) {
      for (const Role role : roles) {
        if (count_of(graph_[id], role) == 0 || graph_[id].shares || graph_[id].element == Element::int8) continue;
        std::vector<float> values;
        if (const Status status = read(id, role, values); !status)
          return {Status::error(graph_[id].sort + (" " + printable_name(graph_.name(graph_[id]))) + ": " +
                                status.message())};
        std::copy(values.begin(), values.end(), loaded.data() + offset_of(graph_[id], role));
      }
    }
    std::copy(loaded.begin(), loaded.end(), weights.begin());
    return {{}, unused()};
  }

 private:
  using Entry = SavedTensors::value_type;

  Status read(int id, Role role, std::vector<float>& values) {
    const Node& node = graph_[id];
    const Arrangement expected = arrangement(id, role);
    const std::vector<std::string> endings = suffixes(source_, node, role);
    const Entry* entry = find(node, endings);
    if (entry == nullptr) return missing(name_of(node, endings[0]), expected.shape);
    if (!fits(node, role, entry->second.shape, expected.shape))
      return Status::error("tensor " + printable_name(entry->first) + " is " + shape_text(entry->second.shape) +
                           " in the file, and the network needs " + shape_text(expected.shape) + " (in " +
                           std::string(source_names[static_cast<int>(source_)]) + "'s order)");
    if (Status status = decode(*entry, expected.shape, values); !status) return status;
    if (source_ == Source::caffe && role >= Role::mean)
      if (Status status = apply_scale_factor(node, values); !status) return status;
    if (const Status status = check_variance(node, role, values); !status)
      return Status::error("tensor " + printable_name(entry->first) + " " + status.message());
    if (source_ == Source::constshape) return {};
    values = expected.rearranged(values);
    return reorder_features(id, role, values);
  }

  Arrangement arrangement(int id, Role role) const {
    const Node& node = graph_[id];
    if (source_ == Source::constshape) return unchanged(parameter_shape(node, role));
    if (!is_kernel(node, role)) return arrange_image(node.shape, node.axes, trained_.channels_first(id));
    const auto& matmuls = options_.matmul_layers;
    return arrange_kernel(node, source_ == Source::keras ||
                                    std::find(matmuls.begin(), matmuls.end(), graph_.name(node)) != matmuls.end());
  }

  bool fits(const Node& node, Role role, const std::vector<std::int64_t>& saved,
            const std::vector<std::int64_t>& expected) const {
    if (saved == expected) return true;
    // Frameworks give these extra axes of 1, to broadcast them.
    if (!is_kernel(node, role)) return without_ones(saved) == without_ones(expected);
    if (source_ == Source::caffe && node.op == Op::dense)
      return saved == std::vector<std::int64_t>{1, 1, expected[0], expected[1]};
    // With a group for each channel, Keras's Conv2D and DepthwiseConv2D hold the same values under different shapes.
    Node twin = node;
    twin.depthwise = !node.depthwise;
    return source_ == Source::keras && node.op == Op::conv && node.groups == graph_.input_shape(node).extent(Axis::C) &&
           saved == arrange_kernel(twin, true).shape;
  }

  static Status decode(const Entry& entry, const std::vector<std::int64_t>& expected, std::vector<float>& values) {
    const std::string tensor = "tensor " + printable_name(entry.first) + " (" + shape_text(entry.second.shape) + ") ";
    if (const Status status = to_floats(entry.second, values); !status)
      return Status::error(tensor + status.message() + "; the network needs " + shape_text(expected) + " floats");
    const Status status = check_finite(values);
    return status ? status : Status::error(tensor + status.message());
  }

  /// Caffe saves sums, and what to divide them by.
  Status apply_scale_factor(const Node& node, std::vector<float>& values) {
    const std::string suffix(caffe_scale_factor);
    const Entry* entry = find(node, {suffix});
    if (entry == nullptr) return missing(name_of(node, suffix), {1});
    std::vector<float> factor;
    if (Status status = decode(*entry, {1}, factor); !status) return status;
    if (factor.size() != 1)
      return Status::error("tensor " + printable_name(entry->first) + " is " + shape_text(entry->second.shape) +
                           " in the file, and the network needs 1");
    for (float& value : values) value = factor[0] == 0 ? 0 : value / factor[0];
    if (std::all_of(values.begin(), values.end(), is_finite_value)) return {};
    return Status::error("tensor " + printable_name(entry->first) + " is so small that the statistics are not finite");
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

  std::string name_of(const Node& node, const std::string& suffix) const {
    return renamed(std::string(graph_.name(node)) + suffix, options_);
  }

  const Entry* find(const Node& node, const std::vector<std::string>& endings) {
    for (const std::string& suffix : endings) {
      if (const auto entry = file_.find(name_of(node, suffix)); entry != file_.end()) {
        used_.insert(&*entry);
        return &*entry;
      }
    }
    return nullptr;
  }

  Status missing(const std::string& name, const std::vector<std::int64_t>& shape) const {
    const Entry* closest = nullptr;
    for (const Entry& entry : file_)
      if (!used_.contains(&entry) &&
          (closest == nullptr || likeness(name, entry.first) > likeness(name, closest->first)))
        closest = &entry;
    std::string text = "the file has no tensor " + printable_name(name) + " (" + shape_text(shape) + ")";
    if (closest != nullptr)
      text += "; the closest is " + printable_name(closest->first) + " (" + shape_text(closest->second.shape) + ")";
    return Status::error(text + ". Check the layer's options and the source, or map the name with .rename");
  }

  std::vector<std::string> unused() const {
    std::vector<std::string> names;
    for (const Entry& entry : file_)  // PyTorch's count of training steps is never of use.
      if (!used_.contains(&entry) && !entry.first.ends_with(".num_batches_tracked")) names.push_back(entry.first);
    return names;
  }

  GraphView graph_;
  const SavedTensors& file_;
  Source source_;
  const SourceOptions& options_;
  TrainedOrder trained_;
  std::set<const Entry*> used_;
};

inline LoadStatus load_tensors(const GraphView& graph, std::span<float> weights, const SavedTensors& file,
                               Source source, const SourceOptions& options) {
  return Loader(graph, file, source, options).load(weights);
}

/// For a graph with int8 layers. A framework's tensors give only its float layers, and leave the scales as they are.
inline LoadStatus load_tensors(const GraphView& graph, StoredWeights& weights, const SavedTensors& file, Source source,
                               const SourceOptions& options) {
  for (int id = 0; source != Source::constshape && id < graph.size(); ++id)
    if (graph[id].element == Element::int8 && graph[id].weights > 0)
      return {refuse_layer(
          graph, id,
          "int8 weights are loaded only in constshape's own order. Import a TFLite model, or set them by hand")};
  StoredWeights loaded = weights;
  LoadStatus status = load_tensors(graph, loaded.floats(), file, source, options);
  if (status && source == Source::constshape)
    if (Status int8 = load_int8(loaded, file, options, status.unused); !int8) return {std::move(int8)};
  if (status) weights.assign(loaded);
  return status;
}

/// What `load_tensors` fills. A float network does not pay to compile the rest.
template <class Net>
decltype(auto) destination(Weights<Net>& weights) {
  if constexpr (has_int8(graph_of<typename Net::Declaration>))
    return WeightsAccess::stored(weights);
  else
    return weights.values();
}

}  // namespace detail

/// Fills `weights` from tensors as a framework saved them, matched by layer name. A failure leaves them as they were.
template <class Net>
[[nodiscard]] LoadStatus load_weights(Weights<Net>& weights, const SavedTensors& tensors, Source source,
                                      const SourceOptions& options = {}) {
  return detail::load_tensors(detail::graph_of<typename Net::Declaration>, detail::destination(weights), tensors,
                              source, options);
}

}  // namespace constshape
