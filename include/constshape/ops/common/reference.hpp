#pragma once

// What the plain loops that define an operator's values are given, and how they are found.

#include <constshape/graph/int8_form.hpp>
#include <constshape/graph/parameters.hpp>
#include <constshape/ops/common/array.hpp>
#include <constshape/primitives/indexing.hpp>
#include <constshape/primitives/int8_records.hpp>

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace constshape::reference::detail {

struct Call : LayerView {
  Array* tensors;  ///< For each node.
  LayerValues values;
  bool in_int8 = false;  ///< The tensors then hold the elements themselves, not what they stand for.
  const std::int8_t* int8_values = nullptr;
  const std::int32_t* record = nullptr;
  void* state = nullptr;
  int id = 0;  ///< Of its node.
  BadIndex* bad_index = nullptr;
  LayoutFacts layout = facts(node.shape.layout());

  const Array& in(int index = 0) const { return tensors[graph.input_of(node, index)]; }

  double term(const Term& term, Element element, const Index& index) const {
    if (term.input >= 0) return in(term.input)[index];
    return element == Element::float32 ? double{term.number<float>()} : term.bits;
  }

  /// The element of a tensor of weights, which varies along `node.axes`, that applies at an index.
  double parameter(Role role, const Index& index, float otherwise) const {
    return values(role, flat(keep_only(node.shape, node.axes), index), otherwise);
  }
};

/// It fills the layer's tensor. Any later ones follow that in memory.
using Kernel = void (*)(const Call&, Array&);

/// Options that the source framework may have had, where frameworks disagree.
struct OtherOptions {
  template <class Options>
  OtherOptions(const Options& options, std::string text) : description(std::move(text)) {
    const Serialized<Options> stored = serialize(options);
    words.assign(stored.words, stored.words + stored.count);
  }

  std::vector<int> words;
  std::string description;
};

/// Defining one makes an operator known to the reference engine, whose graph may be traced at run time.
class Reference {
 public:
  using Vary = std::vector<OtherOptions> (*)(const LayerView&);

  Reference(OperatorId id, Kernel run, Vary vary = nullptr) noexcept
      : kernel(run), other_options(vary), id_(id), next_(std::exchange(last(), this)) {}

  /// Null if there is none.
  static const Reference* of(const Node& node) {
    const Reference* entry = last();
    while (entry != nullptr && entry->id_ != node.op->id) entry = entry->next_;
    return entry;
  }

  Kernel kernel;
  Vary other_options;

 private:
  static const Reference*& last() noexcept {
    static const Reference* entry = nullptr;
    return entry;
  }

  OperatorId id_;
  const Reference* next_;
};

/// Calls `visit` with a zero of the element's type.
void with_element_type(Element element, const auto& visit) {
  switch (element) {
    case Element::float32: return visit(float{});
    case Element::int8: return visit(std::int8_t{});
    case Element::uint8: return visit(std::uint8_t{});
    case Element::int16: return visit(std::int16_t{});
    case Element::int32: return visit(std::int32_t{});
    case Element::boolean: return visit(bool{});
  }
}

inline std::int8_t as_int8(double element) { return static_cast<std::int8_t>(element); }

inline void same_values(const Call& call, Array& out) { out.values = call.in().values; }

/// An int8 function of one element.
inline void look_up(const Call& call, Array& out) {
  out.fill([&](const Index& at) { return looked_up(call.int8_values, as_int8(call.in()[at])); });
}

/// Calls `visit` with each index that differs from `index` only along `axes`, in memory order.
template <class Visit>
void for_each_along(const ShapeValue& shape, AxisSet axes, Index index, const Visit& visit) {
  for_each_index(keep_only(shape, axes), [&](const Index& along) {
    for (int i = 0; i < shape.rank(); ++i)
      if (has(axes, i)) index[i] = along[i];
    visit(static_cast<const Index&>(index));
  });
}

/// Calls `visit(start, row)` for each row: the elements along the layer's axes, and the index of the first.
template <class Visit>
void for_each_row(const Call& call, const Visit& visit) {
  std::vector<double> row;
  for_each_index(keep_only(call.in().shape, ~call.node.axes), [&](const Index& start) {
    row.clear();
    for_each_along(call.in().shape, call.node.axes, start, [&](const Index& at) { row.push_back(call.in()[at]); });
    visit(start, row);
  });
}

/// Calls `visit(tap, index)` for each tap of an output's window that falls on the input.
template <class Visit>
void for_each_tap(const Call& call, const Index& output, const Visit& visit) {
  const int rank = is_windowed(call.node) ? call.layout.spatial_rank : 0;
  const PlacedWindow* windows = call.node.windows;
  std::int64_t number = 0;
  for_each_index({Layout::none, {windows[0].kernel, windows[1].kernel, windows[2].kernel}}, [&](const Index& tap) {
    Index from = output;
    bool inside = true;
    for (int i = 0; i < rank; ++i) {
      const int position = call.layout.first_spatial + i;
      const std::int64_t extent = call.in().shape[position];
      from[position] = is_transposed(call.node) ? windows[i].source(output[position], tap[i], extent)
                                                : windows[i].position(output[position], tap[i]);
      inside = inside && from[position] >= 0 && from[position] < extent;
    }
    if (inside) visit(number, from);
    ++number;
  });
}

}  // namespace constshape::reference::detail
