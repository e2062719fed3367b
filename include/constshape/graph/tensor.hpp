#pragma once

#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/list.hpp>

#include <concepts>
#include <initializer_list>

namespace constshape {
namespace detail {
class Graph;
class Draft;

/// Only an expression with a tensor in it looks for operators here.
namespace tensor_operators {
struct Found {};
}  // namespace tensor_operators

}  // namespace detail

/// The result of a layer while a network is being declared. It has a shape and no values.
/// Its operators are the arithmetic, comparison and logic layers, with no name: `x + y` is `add(x, y)`.
class [[nodiscard]] Tensor : detail::tensor_operators::Found {
 public:
  /// Only so that arrays of tensors can be declared. Assign it before use.
  constexpr Tensor() = default;

 private:
  friend class detail::Graph;
  friend class detail::Draft;

  constexpr Tensor(detail::Graph* graph, int id) : graph_(graph), id_(id) {}

  // With no graph, there is nowhere to record a fault. Layers pass such a tensor on, until it meets a graph.
  detail::Graph* graph_ = nullptr;
  int id_ = 0;
  int name_first_ = 0;  ///< In the graph's characters, if `named_output` gave it a name.
  int name_size_ = 0;
  const char* lost_by_ = "";  ///< The kind of the layer that was given no tensor.
  SourceLine lost_at_;
};

/// A list of tensors: `{a, b}`, an array, or one that a loop builds with `push_back`.
class [[nodiscard]] Tensors {
 public:
  constexpr Tensors() = default;
  constexpr Tensors(std::initializer_list<Tensor> tensors) : list_(tensors) {}

  template <class Range>
    requires(!std::same_as<Range, Tensors> &&
             requires(const Range& range) {
               { range[0] } -> std::convertible_to<Tensor>;
             })
  constexpr Tensors(const Range& range) {
    for (const Tensor& tensor : range) push_back(tensor);
  }

  constexpr void push_back(Tensor tensor) { list_.push_back(tensor); }
  constexpr int size() const { return list_.size(); }
  constexpr Tensor operator[](int index) const { return list_[index]; }
  constexpr const Tensor* begin() const { return list_.begin(); }
  constexpr const Tensor* end() const { return list_.end(); }

 private:
  detail::List<Tensor> list_;
};

/// What a network with several outputs returns.
constexpr Tensors outputs(std::same_as<Tensor> auto... tensors) { return {tensors...}; }

}  // namespace constshape
