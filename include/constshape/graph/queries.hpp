#pragma once

// What a block can ask of a tensor.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/draft.hpp>
#include <constshape/graph/graph.hpp>

#include <concepts>
#include <cstdint>
#include <string_view>

namespace constshape {

namespace detail {

/// For the library's layers, whose rules the searches for a size can foresee.
constexpr const ShapeValue& shape_in(Tensor x) { return Graph::node_of(x).shape; }

}  // namespace detail

/// `shape_of` and `element_of` let a block read the shape and the element type of a tensor.
constexpr ShapeValue shape_of(Tensor x) {
  const ShapeValue& shape = detail::shape_in(x);
  for (int i = 0; detail::Graph::of(x) && i < shape.rank(); ++i) detail::Graph::of(x)->note_question(Axis::W, shape[i]);
  return shape;
}

constexpr Element element_of(Tensor x) { return detail::Graph::node_of(x).element; }

/// The size of a tensor along an axis. An axis that it lacks is a fault.
constexpr std::int64_t extent(Tensor x, Axis axis, SourceLine where = SourceLine::here()) {
  if (!detail::Graph::of(x)) return 1;
  const std::int64_t found = detail::shape_in(x).extent(axis);
  if (detail::Graph::follows_fault(x)) return detail::Graph::of(x)->extent_after_fault(detail::larger(found, 1));
  detail::Graph::of(x)->note_question(axis, found);
  if (found > 0) return found;
  const LayerName name(where);
  detail::Draft(name, "extent", detail::operator_of<detail::InputOp>, x).select(axis);
  return 1;
}

constexpr std::int64_t extent(Tensor x, std::integral auto /*number*/, SourceLine where = SourceLine::here()) {
  return extent(x, detail::bare_number, where);  // A fault, which says what to write.
}

/// A block's own rule: `require(name, x, extent(x, Axis::C) % 2 == 0, "the channels must be even")`.
constexpr void require(const LayerName& name, Tensor x, bool holds, std::string_view rule) {
  if (holds || detail::Graph::follows_fault(x)) return;
  const detail::Draft check(name, "require", detail::operator_of<detail::InputOp>, x);
  check.refuse(FaultKind::requirement,
               {detail::say(rule, detail::Label::rule, 140), ". The tensor is ", detail::say(check.in), "."});
}

/// With no name, the error gives that of the layer that made `x`.
constexpr void require(Tensor x, bool holds, std::string_view rule, SourceLine where = SourceLine::here()) {
  if (holds || detail::Graph::follows_fault(x)) return;
  require(LayerName(detail::Graph::of(x)->view().name(detail::Graph::node_of(x)), where), x, holds, rule);
}

}  // namespace constshape
