#pragma once

// Calls the library's layers on a run-time graph, and lists each call as C++.

#include <constshape/graph/draft.hpp>
#include <constshape/graph/queries.hpp>

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "core/listing.hpp"
#include "core/model.hpp"
#include "core/names.hpp"
#include "core/stored.hpp"

namespace constshape::tool {

/// A model's tensor in the graph, where its axes may lie in another order.
struct Operand {
  Tensor tensor;
  Result result;
  Positions order;  ///< The model's axis i lies at `order[i]`.
  int origin = -1;  ///< If its axes are numbered, the step whose choice of a layout would name them.

  ShapeValue shape() const { return shape_of(tensor); }
  int place(int model_axis) const { return order[static_cast<std::size_t>(model_axis)]; }
  Axis axis(int model_axis) const { return shape().axis_at(place(model_axis)); }
  /// In the order in which they lie.
  Axes axes(const Positions& model_axes) const;
  /// In the model's order.
  Extents extents() const;
};

/// For each step that is free to choose its layout, the one that a later layer asked for.
using Wishes = std::map<int, Layout>;

class Tracer {
 public:
  using Layer = std::function<Tensor(const LayerName&)>;

  Tracer(detail::Graph& graph, Wishes wishes) : graph_(graph), granted_(wishes), wishes_(std::move(wishes)) {}

  const Wishes& wishes() const { return wishes_; }
  Listing& listing() { return listing_; }

  void begin_step(int step, SourceLine where) {
    step_ = step;
    where_ = where;
  }

  Operand input(std::string_view name, const Extents& extents, Element element, Layout usual);
  void set_outputs(const Tensors& tensors) { graph_.set_outputs(tensors); }
  /// An input, for layers that read none.
  const Operand& first_input() const { return first_input_; }

  /// Traces a layer, and lists its arguments but for the name and empty ones. The result's axes lie as those of `like`
  /// do. Throws ShapeFault.
  Operand call(std::string_view name, const Operand& like, std::vector<Argument> arguments, const Layer& layer);
  /// The same for a convolution or a dense layer, which is given its kernel. It shares that with an earlier layer if
  /// the two agree in it and in `use`.
  Operand call(std::string_view name, const Operand& like, std::vector<Argument> arguments, const Layer& layer,
               const Kernel& kernel, const std::string& use);
  [[noreturn]] void refuse(std::string_view name, const char* kind, const Fault& cause);

  // These give the last layer a tensor, if it has such a one. Other extents than it needs are a fault.
  void attach(const Affine& tensors, const Operand& x, const Positions& axes);
  void attach(Role role, const Stored& stored, const Operand& x, const Positions& axes);
  /// For a last layer that has its own.
  void attach(Quantization quantization);

  /// The shape of this step's result: in the layout that was wished for, or else the usual one.
  ShapeValue chosen_shape(const Extents& extents, Layout usual) const;
  /// Marks a result as this step's own choice.
  Operand originate(Operand x) const;
  void wish_for_image(const Operand& x, Channels channels);

  // These add layers only where `x` is not yet as wanted.
  /// With the model's axis i at `order[i]`, and the axes named as in `names`.
  Operand arrange(const Operand& x, const Positions& order, const ShapeValue& names);
  Operand as_image(const Operand& x, Channels channels);
  /// All lie as the largest of those with the most telling layout does.
  std::vector<Operand> alike(std::vector<Operand> parts);
  Operand moved(const Operand& x, const Positions& order);
  /// Its elements lie in the model's order, though axes of extent 1 may not.
  Operand unscrambled(const Operand& x);
  Operand reshaped(std::string_view name, const Operand& x, const ShapeValue& target);

 private:
  /// As `call`, for a layer of the tool's own that several may need.
  Operand convert(const Operand& x, const char* function, const std::string& argument, const Layer& layer);
  void attach(const Kernel& kernel);
  void attach(Role role, const Stored& stored, const Extents& needed, std::function<std::vector<float>()> read);
  void attach_int8(Role role, const Stored& stored, const std::function<std::vector<float>()>& read);

  detail::Graph& graph_;
  Wishes granted_;
  Wishes wishes_;
  Listing listing_;
  UniqueNames names_;
  std::map<std::pair<Result, std::string>, Operand> conversions_;
  std::map<std::tuple<const void*, const void*, Extents, KernelOrder, std::string>, std::string> kernel_owners_;
  Operand first_input_;
  int step_ = 0;
  int last_node_ = 0;
  SourceLine where_;
};

}  // namespace constshape::tool
