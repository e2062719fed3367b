#pragma once

// Calls the library's layers on a run-time graph, and lists each call as C++.

#include <map>

#include "core/names.hpp"
#include "core/network.hpp"
#include "core/spelling.hpp"
#include "lower/listing.hpp"

namespace constshape::tool {

/// A model's tensor in the graph, where its axes may lie in another order.
struct Operand {
  Tensor tensor;
  Result result;
  Positions order;     ///< The model's axis i lies at `order[i]`.
  int origin = -1;     ///< If its axes are numbered, the step whose choice of a layout would name them.
  int turned_at = -1;  ///< The step of the transposition after which it no longer lies in the model's order.

  ShapeValue shape() const { return shape_of(tensor); }
  int place(int model_axis) const { return order[static_cast<std::size_t>(model_axis)]; }
  Axis axis(int model_axis) const { return shape().axis_at(place(model_axis)); }
  /// In the order in which they lie.
  Axes axes(const Positions& model_axes) const;
  /// In the model's order.
  Extents extents() const;
  bool is_image() const { return tool::is_image(shape().layout()); }
  /// Whether these are the spatial axes of an image, and all of them.
  bool are_spatial(const Positions& model_axes) const;
};

/// For each step that is free to choose its layout, the one that a later layer asked for.
using Wishes = std::map<int, Layout>;

class Tracer {
 public:
  using Layer = std::function<Tensor(const LayerName&)>;
  using Endings = std::vector<std::string>;

  Tracer(TracedNetwork& into, Wishes wishes) : network(into), granted_(wishes), wishes_(std::move(wishes)) {}

  const Wishes& wishes() const { return wishes_; }
  Listing& listing() { return listing_; }

  void begin_step(int step, SourceLine where) {
    step_ = step;
    where_ = where;
  }

  Operand input(std::string_view name, const Extents& extents, Element element, Layout usual);
  /// An input, for layers that read none.
  const Operand& first_input() const { return first_input_; }

  /// Traces a layer, and lists its arguments but for the name and empty ones. The result's axes lie as those of `like`
  /// do. It may name its parts with these `endings`. Throws ShapeFault.
  Operand call(std::string_view name, const Operand& like, std::vector<Argument> arguments, const Layer& layer,
               const Endings& endings = {});
  /// The same for a layer with a kernel. It shares the weights of an earlier one with the same `identity`, if
  /// that is not empty; otherwise it calls `give_weights`.
  Operand call(std::string_view name, const Operand& like, std::vector<Argument> arguments, const Layer& layer,
               const std::string& identity, const std::function<void()>& give_weights, const Endings& endings = {});
  /// Lists one more result of the last layer, whose variable is to end in `ending`.
  Operand further_result(Tensor tensor, const std::string& ending);
  /// Gives a state its next value, which may lie otherwise.
  void update(const Operand& state, const Operand& next);
  [[noreturn]] void refuse(std::string_view name, const Operand& x, const std::string& rule) {
    network.refuse(storable(name), where_, x.shape(), rule);
  }
  /// Gives the last layer weights that vary along these axes of `x`.
  void give(Role role, const Stored& values, const Operand& x, Positions axes);

  /// The shape of this step's result: in the layout that was wished for, or else the usual one.
  ShapeValue chosen_shape(const Extents& extents, Layout usual) const;
  /// Marks a result as this step's own choice.
  Operand originate(Operand x) const;
  void wish_for_image(const Operand& x, Channels channels);
  /// Asks the transposition that left a sequence channels-first to move it, so that the layers since need not.
  void wish_for_tokens(const Operand& x);
  /// The result of this step's transposition, which is moved at once if that was wished for.
  Operand turned(Operand x);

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

  TracedNetwork& network;

 private:
  /// As `call`, for a layer of the tool's own that several may need.
  Operand convert(const Operand& x, const char* function, const std::string& argument, const Layer& layer);

  Wishes granted_;
  Wishes wishes_;
  Listing listing_;
  UniqueNames names_;
  std::map<std::pair<Result, std::string>, Operand> conversions_;
  std::map<std::string, std::string> kernel_owners_;
  Operand first_input_;
  int step_ = 0;
  SourceLine where_;
};

}  // namespace constshape::tool
