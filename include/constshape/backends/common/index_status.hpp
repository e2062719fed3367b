#pragma once

// How a run says that an index was out of range. It needs no heap.

#include <constshape/diagnostics/text.hpp>
#include <constshape/plan/network.hpp>
#include <constshape/primitives/indexing.hpp>

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace constshape {

/// What `run` gives for a network that takes indices, as an `embedding` does. A failure tells of the first index that
/// was out of range, in the first layer that met one. Nothing was read for it, and what depends on it is NaN, or for
/// integers as if it had picked zeros.
class [[nodiscard]] IndexStatus {
 public:
  constexpr IndexStatus() = default;

  /// Not part of the interface.
  constexpr IndexStatus(const detail::BadIndex& bad, const char* kind, std::string_view layer, int line)
      : bad_(bad), kind_(kind), layer_(layer), line_(line) {}

  [[nodiscard]] constexpr bool ok() const { return bad_.layer == 0; }  ///< Whether every index was in range.
  constexpr explicit operator bool() const { return ok(); }

  constexpr std::string_view layer() const { return layer_; }          ///< Its name. Empty if it has none.
  constexpr std::int32_t index() const { return bad_.index; }          ///< The value that was out of range.
  constexpr int position() const { return bad_.position; }             ///< Its place among the layer's indices, from 0.
  constexpr std::int32_t limit() const { return bad_.range.entries; }  ///< Every index must be below this.

  /// All of that in a sentence; empty after a success.
  [[nodiscard]] constexpr Text<400> message() const {
    Text<400> text;
    if (ok()) return text;
    text << kind_;
    if (!layer_.empty()) text << " `" << layer_ << "`";
    if (line_ > 0) text << " (line " << line_ << ")";
    return text << ": the index " << index() << " at position " << position() << " is outside " << bad_.range.lowest()
                << " to " << limit() - 1;
  }

 private:
  detail::BadIndex bad_;
  const char* kind_ = "";
  std::string_view layer_;
  int line_ = 0;
};

namespace detail {

constexpr IndexStatus index_status(const GraphView& graph, const BadIndex& bad) {
  if (bad.layer == 0) return {};
  const Node& node = graph[bad.layer];
  return {bad, node.kind, graph.name(node), node.where.line};
}

constexpr bool checks_indices(const GraphView& graph) {
  for (int id = 0; id < graph.totals.nodes; ++id)
    if (graph.nodes[id].op->checks_indices) return true;
  return false;
}

template <class D>
inline constexpr bool has_checked_indices = checks_indices(graph_of<D>);

/// After a network's error nobody knows whether it takes indices. A caller may check this, or drop it.
struct UnknownStatus : IndexStatus {};

/// What an engine's `run` returns.
template <class Net>
using RunResult = std::conditional_t<has_checked_indices<typename Net::Declaration>, IndexStatus,
                                     std::conditional_t<is_invalid<Net>, UnknownStatus, void>>;

}  // namespace detail
}  // namespace constshape
