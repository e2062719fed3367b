#pragma once

#include <constshape/backends/micro/scratch.hpp>
#include <constshape/diagnostics/error.hpp>
#include <constshape/plan/network.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace constshape::micro {
namespace detail {

template <class Net>
inline constexpr std::int64_t bytes_for = Report<ArenaCheck<memory_of<typename Net::Declaration>()>>::bytes;

/// After an error nothing is planned, since nvcc can then no longer evaluate a plan.
template <>
inline constexpr std::int64_t bytes_for<InvalidNetwork> = 1;

template <class... Nets>
constexpr std::size_t most_bytes() {
  std::int64_t bytes = 0;
  ((bytes = larger(bytes, bytes_for<Nets>)), ...);
  return static_cast<std::size_t>(bytes);
}

/// Only a type can promise an alignment: `alignas` on a variable cannot be seen through a reference to it.
template <class Memory, std::int64_t Bytes>
struct MemoryCheck {
  static constexpr bool is_memory =
      std::is_trivially_copyable_v<Memory> && !std::is_const_v<Memory> && !std::is_pointer_v<Memory>;
  static constexpr auto size = static_cast<std::int64_t>(sizeof(Memory));
  static constexpr auto alignment = static_cast<std::int64_t>(alignof(Memory));
  static constexpr bool failed = !is_memory || size < Bytes || alignment < tight_alignment;

  static constexpr Fault fault() {
    constexpr const char* hint = ". Declare it as a micro::Arena<Net>.";
    if (!is_memory)
      return make_fault(
          FaultKind::wrong_arena,
          {"the arena is ", say(std::is_const_v<Memory> ? "const" : "not the memory itself", Label::got), hint});
    if (size < Bytes)
      return make_fault(FaultKind::wrong_arena, {"the arena has ", say(size, Label::got),
                                                 " bytes, and the engine needs ", say(Bytes, Label::expected), hint});
    return make_fault(FaultKind::wrong_arena,
                      {"the type of the arena is aligned to ", say(alignment, Label::got), ", and the engine needs ",
                       say(tight_alignment, Label::expected), " bytes; alignas on a variable is not part of its type",
                       hint, " Its member `bytes` is an array of bytes."});
  }
};

}  // namespace detail

/// The working memory of an engine for any one of these networks. It need not be zeroed, so any section can hold it.
template <class Net, class... Others>
struct alignas(detail::tight_alignment) Arena {
  std::byte bytes[detail::most_bytes<Net, Others...>()];  ///< For other code to use between runs.
};

}  // namespace constshape::micro
