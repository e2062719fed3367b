#pragma once

// Finds the first layer whose values are not the source framework's.

#include <constshape/backends/reference/engine.hpp>
#include <constshape/compare/comparison.hpp>
#include <constshape/compare/variations.hpp>
#include <constshape/weights/load.hpp>
#include <constshape/weights/saved_values.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace constshape {
namespace detail {

/// Values that are equal, or both NaN, do not count. That leaves out what empty windows hold.
inline double relative_error(const std::vector<double>& ours, const std::vector<double>& theirs) {
  double difference = 0;
  double magnitude = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const double expected = theirs[i];
    if (std::abs(expected) < double{std::numeric_limits<float>::max()})
      magnitude = std::max(magnitude, std::abs(expected));
    if (ours[i] == expected || (std::isnan(ours[i]) && std::isnan(expected))) continue;
    const double gap = std::abs(ours[i] - expected);
    difference = std::isnan(gap) ? HUGE_VAL : std::max(difference, gap);
  }
  return magnitude > 0 ? difference / magnitude : difference;
}

class Comparer {
  using Array = reference::detail::Array;
  using Interpreter = reference::detail::Interpreter;

 public:
  Comparer(Interpreter interpreter, const SavedTensors& saved, Source source, const SourceOptions& options,
           double tolerance)
      : ours_(std::move(interpreter)),
        graph_(ours_.graph()),
        saved_(saved),
        source_(source),
        options_(options),
        trained_(graph_, source, options),
        tolerance_(tolerance) {}

  Comparison compare() {
    if (const Status& status = ours_.status(); !status) return {status.message()};
    for (int id = 0; id < graph_.size(); ++id) {
      if (!is_given(id))
        ours_.run(id, graph_[id]);
      else if (const Status status = read(id, graph_[id].shape, ours_[id].values); !status)
        return {compose({"the ", graph_[id].kind, " ", printable_name(name_of(id)), " ", status.message()})};
    }

    Comparison result;
    int first = -1;
    for (int id = graph_.totals.inputs; id < graph_.size(); ++id) {
      if (!is_saved(id) || is_given(id)) continue;
      result.layers.push_back(check(id));
      if (first < 0 && !result.layers.back().matches) first = id;
    }
    if (result.layers.empty())
      return {"no saved tensor has the name of a layer. Save each under its layer's name, or map names with .rename"};
    result.unused = unused();
    if (first < 0) return result;
    result.first_difference = graph_.name(graph_[first]);
    result.hints = hints(first);
    return result;
  }

 private:
  std::string name_of(int id) const {
    if (id >= graph_.totals.inputs) return renamed(std::string(graph_.name(graph_[id])), options_);
    return renamed(id == 0 ? "input" : "input" + std::to_string(id), options_);
  }

  bool is_saved(int id) const {
    return (id < graph_.totals.inputs || (graph_[id].name.count > 0 && !graph_[id].shares)) &&
           saved_.contains(name_of(id)) && !drops_saved_steps(id);
  }

  /// A state that was saved is where the source started from. Any other starts as 0.
  bool is_given(int id) const { return id < graph_.totals.inputs || (graph_[id].op->awaits_update && is_saved(id)); }

  /// PyTorch gives every step of a recurrent layer, where one with `last_only` has nothing to compare them with.
  bool drops_saved_steps(int id) const {
    const Node& layer = graph_[graph_[id].op->step_per_input ? graph_.input_of(graph_[id]) : id];
    const auto ours = graph_[id].shape.extents();
    return is<RecurrentOp>(layer) && LayerView{graph_, layer}.options<RecurrentOp::Options>().last_only != 0 &&
           without_ones(saved_.at(name_of(id)).shape).size() > without_ones({ours.begin(), ours.end()}).size();
  }

  std::vector<std::string> unused() const {
    std::set<std::string> used;
    for (int id = 0; id < graph_.size(); ++id)
      if (is_saved(id)) used.insert(name_of(id));
    std::vector<std::string> names;
    for (const auto& [name, tensor] : saved_)
      if (!used.contains(name)) names.push_back(name);
    return names;
  }

  /// A node's saved tensor, in our layout.
  Status read(int id, const ShapeValue& shape, std::vector<double>& values) const {
    if (!is_saved(id)) return Status::error("was not saved with the activations");
    const SavedTensor& tensor = saved_.at(name_of(id));
    const std::optional<Arrangement> expected = trained_.channels().arrangement(id, shape, all_axes, tensor.shape);
    if (!expected) return Status::error("fits with its channels first or last. Say which with .channels_first");
    if (without_ones(tensor.shape) != without_ones(expected->shape))
      return Status::error("is " + shape_text(tensor.shape) + " in the source and " + shape_text(expected->shape) +
                           " here");
    const auto decode = [&](auto saved) {
      Status status = to_values(tensor, saved);
      values.assign(saved.begin(), saved.end());
      return status;
    };
    if (Status status =
            graph_[id].element == Element::float32 ? decode(std::vector<float>()) : decode(std::vector<std::int32_t>());
        !status)
      return status;
    expected->rearrange(std::span(values));
    trained_.features(id).apply(std::span(values), 1);
    return {};
  }

  /// Whole numbers and bools have no rounding to allow for.
  bool is_exact(int id) const { return graph_[id].element != Element::float32 && graph_[id].element != Element::int8; }

  /// The only reader of a tensor, if it works on each element alone; else -1.
  int in_place_reader(int id) const {
    int reader = -1;
    for (int next = id + 1; next < graph_.size(); ++next) {
      for (int i = 0; i < graph_[next].inputs.count; ++i) {
        if (graph_.input_of(graph_[next], i) != id) continue;
        if (reader >= 0 || !graph_[next].op->elementwise || graph_[next].inputs.count > 1 || is_exact(id) ||
            is_exact(next))
          return -1;
        reader = next;
      }
    }
    return reader;
  }

  /// Frameworks fuse activations and work in place, so what is saved for a layer can be the result of those after it.
  LayerComparison check(int id) const {
    LayerComparison layer{std::string(graph_.name(graph_[id])), HUGE_VAL};
    std::vector<double> theirs;
    if (const Status status = read(id, ours_[id].shape, theirs); !status)
      return {layer.name, HUGE_VAL, false, status.message()};
    for (int stage = id; stage >= 0 && !layer.matches; stage = in_place_reader(stage)) {
      const double error = relative_error(ours_[stage].values, theirs);
      if (error < layer.error)
        layer = {layer.name, error, error <= (is_exact(id) ? 0 : tolerance_),
                 stage == id ? "" : std::string("after its ") + graph_[stage].kind};
    }
    if (!layer.matches) layer.note.clear();
    return layer;
  }

  /// The layer, those before it that were not saved, and those after it that `check` looks at; in order.
  std::vector<int> unverified(int id) const {
    std::set<int> ids{id};
    for (int later = id; later >= graph_.totals.inputs; --later) {
      if (ids.contains(later)) ids.insert(later - graph_[later].output);
      for (int i = 0; ids.contains(later) && i < graph_[later].inputs.count; ++i)
        if (const int input = graph_.input_of(graph_[later], i); !is_saved(input)) ids.insert(input);
    }
    for (int stage = id; stage >= 0; stage = in_place_reader(stage)) ids.insert(stage);
    return {ids.begin(), ids.end()};
  }

  /// Runs the layers again with one of them varied. False if that changes a shape that a later one depends on.
  bool rerun(const std::vector<int>& ids, int varied, const Variation& variation) {
    ours_.reset();
    for (const int id : ids) {
      if (id < varied) continue;
      Node node = id == varied ? variation.node : graph_[id];
      for (int i = 0; i < node.inputs.count; ++i) {
        const ShapeValue& shape = ours_[graph_.input_of(node, i)].shape;
        if (shape == graph_.input_shape(node, i)) continue;
        if (!node.op->elementwise || node.inputs.count > 1 || (node.axes & spatial_axes(shape)) != 0) return false;
        node.shape = shape;
      }
      ours_.run(id, node, id == varied ? variation.options : std::span<const int>());
    }
    return true;
  }

  std::vector<std::string> hints(int first) {
    constexpr std::size_t most_suspects = 8;  // Each costs some twenty runs of the layers after it.
    const std::vector<int> ids = unverified(first);
    std::vector<std::string> found;
    std::size_t suspects = 0;
    for (auto id = ids.rbegin(); id != ids.rend() && found.empty() && suspects < most_suspects; ++id) {
      const Node& node = graph_[*id];
      const std::vector<Variation> candidates = variations(graph_, node);
      if (candidates.empty()) continue;
      ++suspects;
      const std::string layer = node.name.count > 0
                                    ? std::string(graph_.name(node))
                                    : "the " + std::string(node.kind) + " on line " + std::to_string(node.where.line);
      // Another framework's policy is offered only if none of the source's own matches.
      for (const bool native : {true, false}) {
        for (const Variation& variation : candidates)
          if (is_native(variation.node, source_) == native && rerun(ids, *id, variation) && check(first).matches)
            found.push_back(variation.description + " in " + layer);
        if (!found.empty()) break;
      }
      rerun(ids, *id, {node, ""});
    }
    return found;
  }

  Interpreter ours_;
  GraphView graph_;
  const SavedTensors& saved_;
  Source source_;
  const SourceOptions& options_;
  TrainedOrder trained_;
  double tolerance_;
};

}  // namespace detail

/// Runs the reference kernels on the saved "input" (then "input1"...), and compares each named layer with the tensor
/// saved under its name. The tensors are in the source's layout. A layer matches if its error is within `tolerance`.
/// It is one run, in which a `state` holds the tensor saved under its name, or else zeros.
template <class... UserLayers, class Net>
[[nodiscard]] Comparison compare(const Weights<Net>& weights, const SavedTensors& activations, Source source,
                                 const SourceOptions& options = {}, double tolerance = 1e-4) {
  using D = typename detail::Report<detail::Runnable<Net, UserLayers...>>::Network::Declaration;
  return detail::Comparer(reference::detail::make_interpreter<D, UserLayers...>(weights), activations, source, options,
                          tolerance)
      .compare();
}

}  // namespace constshape
