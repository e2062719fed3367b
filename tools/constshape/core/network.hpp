#pragma once

// A network that is traced at run time, with its weights. With library.hpp, this is all that the tool asks of the
// library.

#include <constshape/graph/graph.hpp>
#include <constshape/weights/source.hpp>
#include <constshape/weights/stored.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "core/axes.hpp"
#include "core/refusal.hpp"

namespace constshape::tool {

/// A tensor of weights, which stays in the model until it is written out.
struct Stored {
  Extents extents{};
  /// Gives the values, row-major, or throws a Refusal. Empty if the model came without them, as a prototxt does.
  std::function<std::vector<float>()> read{};
  /// The same for integers, which have more digits than a float.
  std::function<std::vector<std::int32_t>()> read_integers{};
  /// If it is int8: one for all, or one for each filter of a kernel. `read` gives what the elements stand for.
  std::vector<Quantization> quantization{};
};

class TracedNetwork {
 public:
  TracedNetwork() : own_(std::make_unique<detail::Graph>()), graph_(*own_) {}

  /// The fault of the network that `trace` makes, with hints. Those call it again, with other input sizes and policies.
  static Fault fault_with_hints(const std::function<void(TracedNetwork&)>& trace);

  Tensor input(const ShapeValue& shape, Element element);
  /// Traces a call of one of the library's layers, which is "the layer" below.
  Tensor add(const std::function<Tensor()>& layer);
  void set_outputs(const Tensors& tensors) { graph_.set_outputs(tensors); }
  /// A shape fault under a rule that is not the library's.
  [[noreturn]] void refuse(const std::string& name, SourceLine where, const ShapeValue& input, const std::string& rule);

  /// The name of the layer's function.
  std::string kind() const { return view()[layer_].kind; }
  int size() const { return view().size(); }
  const Fault& fault() const { return graph_.fault(); }
  detail::GraphView view() const { return graph_.view(); }

  // These give the layer its weights. Other extents than it needs are a fault.
  void give_kernel(const Stored& kernel, KernelOrder order);
  void give_bias(const Stored& bias);
  /// For a recurrent layer: the tensors of each direction in turn, with their gates in its convention's order.
  void give_cells(const std::vector<Stored>& tensors, KernelOrder order);
  /// `places` has, for each axis of `values`, where it lies in the layer's result.
  void give(Role role, const Stored& values, const Positions& places);
  void give(Quantization own) { quantizations_.emplace_back(layer_, own); }

  /// Refuses what no engine would compile or prepare.
  void check_runnable() const;
  /// Refuses weights that could not be written or loaded, if the model has any.
  void check_weights() const;
  std::int64_t parameter_count() const { return view().totals.parameters; }
  /// Holds one float tensor in memory at a time.
  void write_weights(const std::filesystem::path& path) const;
  /// As C++, under this name.
  void write_weights_header(const std::filesystem::path& path, const std::string& name) const;

  // The summary and the findings, or else the fault that is given.
  std::string text_report(const Fault& fault) const;
  std::string json_report(const Fault& fault) const;
  std::string html_report(const Fault& fault, const std::string& title) const;

 private:
  struct Parameter {
    int layer;
    Role role;
    Stored values;
    detail::Arrangement saved;
  };

  explicit TracedNetwork(detail::Graph& graph) : graph_(graph) {}

  void give(Role role, const Stored& values, const detail::Arrangement& saved);
  bool is_float(const Parameter& parameter) const { return view()[parameter.layer].element == Element::float32; }
  std::vector<float> checked(const Parameter& parameter) const;
  std::vector<float> arranged(const Parameter& parameter) const;
  detail::StoredWeights integer_weights() const;

  std::unique_ptr<detail::Graph> own_;
  detail::Graph& graph_;
  int layer_ = 0;
  std::vector<Parameter> parameters_;
  std::vector<std::pair<int, Quantization>> quantizations_;
};

}  // namespace constshape::tool
