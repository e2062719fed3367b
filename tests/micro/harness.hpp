#pragma once

// Runs a network through micro::Engine, on the host or as firmware, and checks its outputs and its use of memory.
// On the board, an unaligned access by the engine is a fault.
// A case has files in the working folder. Each holds samples, and a sample is the raw bytes of its tensors in turn.
//
//   NAME.in        the inputs
//   NAME.expected  the outputs. Integers must be equal, and floats close
//   NAME.out       is written

#include <constshape/micro.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include "board.hpp"
#include "watch.hpp"

namespace test {

namespace cs = constshape;

inline constexpr std::int64_t max_stack_bytes = 2048;

class CaseFile : public board::File {
 public:
  CaseFile(const char* name, const char* suffix, Mode mode) : File(Path(name, suffix).text, mode) {}

 private:
  struct Path {
    char text[128]{};

    Path(const char* name, const char* suffix) {
      char* end = text;
      for (const char* part : {name, suffix})
        while (*part != '\0' && end < &text[sizeof text - 1]) *end++ = *part++;
    }
  };
};

template <class T>
bool is_close(T got, T expected, int steps) {
  if constexpr (std::is_integral_v<T>)
    return got - expected <= steps && expected - got <= steps;
  else
    return got == expected || __builtin_fabsf(got - expected) <= 1e-4F * (1 + __builtin_fabsf(expected)) ||
           (__builtin_isnan(got) && __builtin_isnan(expected));
}

template <class T>
bool check_output(const T* values, std::size_t count, const board::File& expected, int steps) {
  for (std::size_t i = 0; i < count; ++i) {
    T wanted{};
    if (expected.read(&wanted, sizeof wanted) && is_close(values[i], wanted, steps)) continue;
    board::print_line("element ", static_cast<std::int64_t>(i), " of an output is wrong");
    return false;
  }
  return true;
}

/// Prints a line of figures, and returns whether all was well. An integer may be out by `steps`.
template <class Net, class... UserLayers>
bool run_case(const char* name, const cs::EmbeddedWeights auto& weights, int steps = 0) {
  using Engine = cs::micro::Engine<Net, UserLayers...>;
  using Arena = cs::micro::Arena<Net>;
  static_assert(sizeof(Arena) == Engine::arena_bytes);
  static_assert(Engine::arena_bytes >= Net::arena_bytes &&
                Engine::arena_bytes <= Net::arena_bytes + (cs::micro::detail::dsp::available ? 2048 : 0));

  const CaseFile in(name, ".in", CaseFile::Mode::read);
  const CaseFile expected(name, ".expected", CaseFile::Mode::read);
  const CaseFile out(name, ".out", CaseFile::Mode::write);
  const auto read = [&](auto view) { return in.read(view.data(), view.size() * sizeof view[0]); };
  const auto check = [&](auto view) {
    return out.write(view.data(), view.size() * sizeof view[0]) &&
           check_output(view.data(), view.size(), expected, steps);
  };

  bool right = true;
  int samples = 0;
  std::int64_t instructions = 0;
  const Engine engine(weights, *new (watch(sizeof(Arena))) Arena);
  [&]<int... I, int... O>(std::integer_sequence<int, I...>, std::integer_sequence<int, O...>) {
    for (; right && (read(engine.template input<I>()) && ...); ++samples) {
      trap_unaligned(true);
      board::nanoseconds_passed();
      engine.run();
      instructions = board::nanoseconds_passed();
      trap_unaligned(false);
      right = (check(engine.template output<O>()) && ...);
    }
  }(std::make_integer_sequence<int, Net::input_count>{}, std::make_integer_sequence<int, Net::output_count>{});
  const std::int64_t stack = stop_watching();

  right = right && samples > 0 && stack >= 0 && stack < max_stack_bytes;
  board::print_line(name, right ? " passed" : " FAILED", " samples ", samples, " macs ", Net::macs, " instructions ",
                    instructions, " arena ", Net::arena_bytes, " engine ", Engine::arena_bytes, " stack ", stack);
  return right;
}

}  // namespace test
