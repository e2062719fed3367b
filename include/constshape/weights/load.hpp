#pragma once

#include <constshape/diagnostics/printable.hpp>
#include <constshape/weights/failure.hpp>
#include <constshape/weights/framework_reader.hpp>
#include <constshape/weights/int8_saved.hpp>
#include <constshape/weights/saved_tensor.hpp>
#include <constshape/weights/soundness.hpp>
#include <constshape/weights/source.hpp>
#include <constshape/weights/status.hpp>
#include <constshape/weights/tensor_reader.hpp>
#include <constshape/weights/unused.hpp>
#include <constshape/weights/weights.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape {

/// The outcome of `load_weights`.
// The functions that return it are [[nodiscard]]. If it were itself, nvcc would warn of an assignment to it.
struct LoadStatus : Status {
  /// The tensors that no layer took. After a success, those that `allow_unused` named.
  std::vector<std::string> unused{};
};

namespace detail {

/// Puts values back as they were, unless it is dismissed. New weights are all 0, and so need no copy.
class Undo {
 public:
  explicit Undo(std::span<float> values) : values_(values) {
    if (!all_zero(values)) before_.assign(values.data(), values.data() + values.size());
  }
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;

  ~Undo() {
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = before_.empty() ? 0 : before_[i];
  }

  void dismiss() { values_ = {}; }

 private:
  std::span<float> values_;
  std::vector<float> before_;
};

/// Has `read(id, role, values)` fill each tensor of the float layers in place. A shared one comes up for each use.
Status load_floats(const GraphView& graph, std::span<float> weights, const auto& read) {
  for (int id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    for (const RoleFacts& facts : roles_of(node)) {
      const Role role = facts.role;
      const auto count = static_cast<std::size_t>(count_of(node, role));
      if (count == 0 || !has_float_weights(node)) continue;
      if (const Status status = read(id, role, weights.subspan(static_cast<std::size_t>(offset_of(node, role)), count));
          !status)
        return failure({node.kind, " ", printable_name(graph.name(node)), ": ", status.message()});
    }
  }
  return {};
}

inline Status load_native(const GraphView& graph, std::span<float> weights, TensorReader& file) {
  return load_floats(graph, weights, [&](int id, Role role, std::span<float> values) {
    const Node& node = graph[id];
    if (node.shares) return Status();
    const std::string name = native_name(graph, node, role);
    const std::optional<Arrangement> reordered = arrange_native(graph, node, file.metadata());
    const std::vector<std::int64_t> shape = reordered ? reordered->shape : native_shape(graph, node, role);
    const TensorReader::Entry* entry = file.find(name);
    if (entry == nullptr) return file.missing(name, shape);
    if (!shapes_agree(node, role, entry->second.shape, shape))
      return TensorReader::misshapen(*entry, shape, Source::constshape);
    if (Status status = file.read_finite(*entry, shape, values, may_be_infinite(node, role)); !status) return status;
    if (reordered) reordered->rearrange(values);
    return TensorReader::check_statistics(*entry, graph, node, role, values);
  });
}

/// For a graph with int8 layers.
inline Status load_native(const GraphView& graph, StoredWeights& weights, TensorReader& file) {
  if (Status status = load_native(graph, weights.floats(), file); !status) return status;
  return load_int8(weights, file);
}

inline Status load_foreign(const GraphView& graph, std::span<float> weights, const FrameworkReader& file) {
  return load_floats(graph, weights,
                     [&](int id, Role role, std::span<float> values) { return file.read(id, role, values); });
}

/// For a graph with int8 layers. A framework's tensors give only its float layers, and leave the scales as they are.
inline Status load_foreign(const GraphView& graph, StoredWeights& weights, const FrameworkReader& file) {
  for (int id = 0; id < graph.size(); ++id)
    if (!has_float_weights(graph[id]))
      return refuse_layer(
          graph, id,
          compose({facts(graph[id].element).name, " weights are loaded only in constshape's own order. Import ",
                   graph[id].element == Element::int8 ? "a TFLite model" : "the model", ", or set them by hand"}));
  return load_foreign(graph, weights.floats(), file);
}

// These leave the weights as they were, unless `fill(weights)` succeeds.
LoadStatus all_or_nothing(std::span<float> weights, const auto& fill) {
  Undo undo(weights);
  LoadStatus status = fill(weights);
  if (status) undo.dismiss();
  return status;
}

LoadStatus all_or_nothing(StoredWeights& weights, const auto& fill) {
  StoredWeights loaded = weights;
  loaded.note_load({});
  LoadStatus status = fill(loaded);
  if (status) weights.assign(loaded);
  return status;
}

/// `weights` are floats, or `StoredWeights`. `fill(weights, file)` must use all of the file's tensors.
LoadStatus load_whole(auto&& weights, TensorSource& tensors, const SourceOptions& options, const auto& fill) {
  return all_or_nothing(weights, [&](auto&& into) -> LoadStatus {
    TensorReader file(tensors, options);
    if (Status status = fill(into, file); !status) return {std::move(status)};
    std::vector<std::string> unused = file.unused();
    return {refuse_unused(unused, options.allow_unused), std::move(unused)};
  });
}

/// The library's own names and order. A program that loads no others does not pay to compile the frameworks'.
struct FromNative {
  static constexpr Source source = Source::constshape;

  static LoadStatus load(const GraphView& graph, auto&& weights, TensorSource& tensors) {
    return load_whole(weights, tensors, {},
                      [&](auto& into, TensorReader& file) { return load_native(graph, into, file); });
  }
};

/// The same for a source that is known only at run time.
struct FromSource {
  Source source;
  const SourceOptions& options;

  LoadStatus load(const GraphView& graph, auto&& weights, TensorSource& tensors) const {
    for (const std::string& layer : options.matmul_layers)
      if (const int id = graph.find(layer); id < 0 || !is_dense(graph[id]))
        return {
            failure({"matmul_layers lists ", printable_name(layer), ", which is not a dense layer of the network"})};
    return load_whole(weights, tensors, options, [&](auto& into, TensorReader& file) {
      if (source == Source::constshape) return load_native(graph, into, file);
      return load_foreign(graph, into, FrameworkReader(graph, file, source, options));
    });
  }
};

/// Calls `load(graph, destination)`, and has the weights remember a failure. A float network's destination is its
/// floats, so that it does not pay to compile the rest.
template <class Net>
LoadStatus load_into(Weights<Net>& weights, const auto& load) {
  StoredWeights& stored = WeightsAccess::stored(weights);
  LoadStatus status = [&] {
    if constexpr (has_int8(graph_of<typename Net::Declaration>))
      return load(stored.graph(), stored);
    else
      return load(stored.graph(), stored.floats());
  }();
  stored.note_load(status);
  return status;
}

}  // namespace detail

/// Fills `weights` from tensors as a framework saved them, matched by layer name. A failure leaves them as they were.
template <class Net>
[[nodiscard]] LoadStatus load_weights(Weights<Net>& weights, const SavedTensors& tensors, Source source,
                                      const SourceOptions& options = {}) {
  detail::TensorSource in_memory(tensors);
  return detail::load_into(weights, [&](const detail::GraphView& graph, auto&& destination) {
    return detail::FromSource{source, options}.load(graph, destination, in_memory);
  });
}

}  // namespace constshape
