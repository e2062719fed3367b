#pragma once

// Finds a declared state among an engine's bytes of state.

#include <constshape/graph/lookup.hpp>
#include <constshape/shape/view.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace constshape::detail {

template <class D>
inline constexpr auto state_size = static_cast<std::size_t>(outline<D>.totals.state) * state_word_bytes;

/// Its size is part of its type, so bytes that were saved from a network with more or less state do not compile.
template <class D, class Byte = std::byte>
using StateBytes = std::span<Byte, state_size<D>>;

template <class D, Literal Wanted>
struct StateByName {
  using Found = ByName<D, Wanted>;
  static constexpr bool failed = Found::failed || !graph_of<D>[Found::id].op->awaits_update;
  using Type = typename NodeType<D, failed ? -1 : Found::id>::Type;
  static constexpr std::int64_t offset = failed ? 0 : graph_of<D>[Found::id].state_offset * state_word_bytes;

  static constexpr Fault fault() {
    if (Found::failed) return Found::fault();
    return make_fault(FaultKind::unknown_name,
                      {"`", say(Wanted.view(), Label::layer), "` was not declared with state. ",
                       "To save what a layer keeps by itself, call state() with no name."});
  }
};

template <class Found>
auto view_of_state(std::byte* state) {
  using T = ElementOf<typename Found::Type>;
  return View<T, ShapeOf<typename Found::Type>>(reinterpret_cast<T*>(state + Found::offset));
}

}  // namespace constshape::detail
