#include "lower/tracer.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>

namespace constshape::tool {

Axes Operand::axes(const Positions& model_axes) const {
  Positions places;
  for (const int model_axis : model_axes) places.push_back(place(model_axis));
  std::ranges::sort(places);
  Axes named;
  for (const int at : places) named.push_back(shape().axis_at(at));
  return named;
}

Extents Operand::extents() const {
  Extents extents;
  for (const int at : order) extents.push_back(shape()[at]);
  return extents;
}

bool Operand::are_spatial(const Positions& model_axes) const {
  const auto spatial = [&](int model_axis) { return is_spatial(shape(), place(model_axis)); };
  return std::ranges::all_of(model_axes, spatial) &&
         std::ranges::count_if(in_order(order.size()), spatial) == std::ssize(model_axes);
}

Operand Tracer::input(std::string_view name, const Extents& extents, Element element, Layout usual) {
  const Tensor tensor = network.input(chosen_shape(extents, usual), element);
  listing_.statements.push_back({"", storable(name), {}});
  const Operand x = originate({tensor, {network.size() - 1}, in_order(extents.size())});
  if (x.result.statement == 0) first_input_ = x;
  return x;
}

Operand Tracer::call(std::string_view name, const Operand& like, std::vector<Argument> arguments, const Layer& layer,
                     const Endings& endings) {
  std::size_t longest = 0;
  for (const std::string& ending : endings) longest = std::max(longest, ending.size());
  const std::string unique = name.empty() ? "" : names_.claim(storable(name, longest), endings);
  const Tensor tensor = network.add([&] { return layer(LayerName(std::string_view(unique), where_)); });
  std::erase(arguments, Argument(""));
  listing_.statements.push_back({network.kind(), unique, std::move(arguments)});

  Operand y{tensor, {static_cast<int>(listing_.statements.size()) - 1}, like.order, like.origin, like.turned_at};
  if (y.shape().rank() != std::ssize(y.order)) y.order = in_order(y.shape().extents().size());
  if (!y.shape().same_axes(like.shape())) y.origin = -1;
  return y;
}

Operand Tracer::call(std::string_view name, const Operand& like, std::vector<Argument> arguments, const Layer& layer,
                     const std::string& identity, const std::function<void()>& give_weights, const Endings& endings) {
  if (const auto owner = kernel_owners_.find(identity); owner != kernel_owners_.end()) {
    const LayerName again(shared(Name(owner->second)), where_);
    Operand y = call("", like, std::move(arguments), [&](const LayerName& /*none*/) { return layer(again); });
    listing_.statements.back().name = owner->second;
    listing_.statements.back().shares = true;
    return y;
  }
  Operand y = call(name, like, std::move(arguments), layer, endings);
  give_weights();
  if (!identity.empty()) kernel_owners_[identity] = listing_.statements.back().name;
  return y;
}

Operand Tracer::further_result(Tensor tensor, const std::string& ending) {
  std::vector<Statement>& statements = listing_.statements;
  Statement& layer = *std::ranges::find(statements | std::views::reverse, false, &Statement::continues);
  ++layer.results;
  statements.push_back({.function = layer.function, .name = ending, .arguments = {}, .continues = true});
  return {tensor, {static_cast<int>(statements.size()) - 1}, in_order(shape_of(tensor).extents().size())};
}

void Tracer::update(const Operand& state, const Operand& next) {
  const Operand x = arrange(next, state.order, state.shape());
  call("", x, {state.result, x.result}, [&](const LayerName& none) {
    update_state(state.tensor, x.tensor, none.where);
    return x.tensor;
  });
  listing_.statements.back().results = 0;
}

void Tracer::give(Role role, const Stored& values, const Operand& x, Positions axes) {
  for (int& axis : axes) axis = x.place(axis);
  network.give(role, values, axes);
}

ShapeValue Tracer::chosen_shape(const Extents& extents, Layout usual) const {
  const auto wish = granted_.find(step_);
  const bool applies = wish != granted_.end() && rank_of(wish->second) == std::ssize(extents);
  return {applies ? wish->second : usual, extents};
}

Operand Tracer::originate(Operand x) const {
  x.origin = x.is_image() ? -1 : step_;
  return x;
}

}  // namespace constshape::tool
