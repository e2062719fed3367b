#pragma once

// The one translation from the graph to the library's layers.

#include <map>
#include <memory>

#include "ir/graph.hpp"
#include "lower/tracer.hpp"

namespace constshape::tool::ir {

/// One tracing of a graph's nodes.
class Lowering final : public ShapeRules {
 public:
  /// It traces into `network`.
  Lowering(TracedNetwork& network, Wishes wishes) : tracer_(std::make_unique<Tracer>(network, std::move(wishes))) {}
  /// It only answers for shapes and finds wishes, and takes any number of nodes.
  Lowering();

  Extents extents_of(const Node& node) override;
  void expect_image(Tensor x) override;
  [[noreturn]] void fault(Tensor x, const std::string& rule) override;

  /// Traces the inputs, the nodes that reach an output, and the updates of their states.
  void trace_all(const Graph& graph);
  /// A constant is traced where it is first used, and is named after `user` unless it has a name.
  Operand operand(Tensor x, const std::string& user);
  /// These two are for the results of a node after its first, which count from 1.
  void keep_result(const Node& node, int which, const Operand& y);
  Operand result(Tensor x, int which);

  Tracer& tracer() { return *tracer_; }
  /// The network that it traces into when it is given none.
  const TracedNetwork& scratch() const { return *scratch_; }

 private:
  /// What a later tracing needs to know of an operand, to go on from there.
  struct Outline {
    Operand operand;
    ShapeValue shape;
    int scratch_number;
  };

  void start_afresh();
  Operand revived(Outline& outline, Type type);

  std::unique_ptr<TracedNetwork> scratch_;
  int scratch_number_ = 0;
  std::unique_ptr<Tracer> tracer_;
  std::map<std::pair<std::size_t, int>, Outline> traced_;  ///< By node and result.
};

/// Refuses a type that no network can hold.
Element element_for(Type type);
void check_rank(const Extents& extents);
void check_fits_int32(Tensor constant);
/// Its own, or else one after the layer that uses it.
std::string constant_name(Tensor constant, const std::string& user);
Stored stored(const Array& values);
/// It is equal for the uses of one tensor of the file.
std::string identity_of(const Array& values);

/// A node, while it is lowered.
struct Site {
  Lowering& lowering;
  Tracer& tracer;
  const Node& node;
  const std::string& name = node.label.name;

  Operand operand(std::size_t input = 0) const;
  /// The same, for a layer that takes real numbers alone.
  Operand reals() const;
  /// With the channels where the format has them.
  Operand as_image(const Operand& x) const { return tracer.as_image(x, node.graph->dialect.channels); }

  /// Traces a layer whose only tensor is `x`. `options` is how its other arguments are written.
  Operand call(const Operand& x, const std::vector<std::string>& options, const Tracer::Layer& layer) const {
    std::vector<Argument> arguments{x.result};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return tracer.call(name, x, arguments, layer);
  }
  /// The same for a layer whose other inputs are a kernel and perhaps a bias. `use` says how it lays the kernel out.
  Operand call_with_kernel(const char* kind, const Operand& x, const std::vector<std::string>& options,
                           const Tracer::Layer& layer, KernelOrder order, const std::string& use) const;
};

// In images.cpp.
Operand lower(const Site& site, const Conv& op);
Operand lower(const Site& site, const Pool& op);
Operand lower(const Site& site, const GlobalPool& op);
Operand lower(const Site& site, const LrnOptions& op);
Operand lower(const Site& site, Resize op);
Operand lower(const Site& site, const ChannelShuffle& op);
Operand lower(const Site& site, const PixelShuffle& op);

// In weighted.cpp.
Operand lower(const Site& site, const Dense& op);
Operand lower(const Site& site, const BatchNorm& op);
Operand lower(const Site& site, const Scale& op);
Operand lower(const Site& site, const LayerNorm& op);
Operand lower(const Site& site, const Prelu& op);

// In recurrent.cpp.
Operand lower(const Site& site, const State& op);
Operand lower(const Site& site, const Recurrent& op);
Operand lower(const Site& site, const LastState& op);

// In products.cpp.
Operand lower(const Site& site, const Contraction& op);
Operand lower(const Site& site, const Attention& op);

// In elementwise.cpp.
Operand lower(const Site& site, const Elementwise& op);
Operand lower(const Site& site, const Cast& op);
Operand lower(const Site& site, const Uint8Edge& op);

// In reductions.cpp.
Operand lower(const Site& site, const Reduce& op);
Operand lower(const Site& site, const ArgMax& op);
Operand lower(const Site& site, const Softmax& op);

// In indexing.cpp.
Operand lower(const Site& site, const Gather& op);
Operand lower(const Site& site, const Embedding& op);
Operand lower(const Site& site, const OneHot& op);
Operand lower(const Site& site, const Cumsum& op);
Operand lower(const Site& site, const Rotary& op);

// In audio.cpp.
Operand lower(const Site& site, const Frame& op);
Operand lower(const Site& site, const Fourier& op);

// In movement.cpp.
Operand lower(const Site& site, const Reshape& op);
Operand lower(const Site& site, const Transpose& op);
Operand lower(const Site& site, const Broadcast& op);
Operand lower(const Site& site, const Slice& op);
Operand lower(const Site& site, const Concat& op);
Operand lower(const Site& site, const Pad& op);
Operand lower(const Site& site, const BatchShuffle& op);

Operand with_numbered_axes(Tracer& tracer, Operand x);
Operand converted(Tracer& tracer, std::string_view name, const Operand& x, Type type);
Operand reshaped(Tracer& tracer, std::string_view name, const Operand& x, const Extents& target);
/// It costs nothing unless a later layer needs the elements moved.
Operand transposed(const Operand& x, const Positions& order);
/// `x`, which lies as `like` does, repeated to the model's `extents`.
Operand repeated(Tracer& tracer, std::string_view name, const Operand& x, const Operand& like, const Extents& extents);

}  // namespace constshape::tool::ir
