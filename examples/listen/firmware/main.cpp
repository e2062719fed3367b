// Listens for "yes" and "no" on a Cortex-M4. A file on the host stands in for a microphone, and it leaves the scores in
// another.

#include <constshape/micro.hpp>

#include <cstdint>

#include "../../firmware/board/board.hpp"
#include "../decider.hpp"
#include "../network.hpp"
#include "weights.hpp"

namespace {

using keywords::Live;
using Mode = board::File::Mode;

[[gnu::section(".arena")]] cs::micro::Arena<Live> arena;
constinit cs::micro::Engine<Live> engine(keywords::weights, arena);

/// Gives false at the end, and then silence. The network was trained on samples from -1 to 1.
bool read_hop(const board::File& microphone) {
  std::int16_t samples[Live::hop];
  const bool is_whole = microphone.read(samples, sizeof samples);
  for (int i = 0; float& sample : engine.input()) sample = is_whole ? static_cast<float>(samples[i++]) / 32768 : 0;
  return is_whole;
}

}  // namespace

bool firmware() {
  const board::File microphone("microphone.pcm", Mode::read);
  const board::File scores("scores.bin", Mode::write);
  if (!read_hop(microphone)) {
    board::print_line("microphone.pcm cannot be read. run.sh writes it.");
    return false;
  }

  keywords::Decider decider;
  std::int64_t instructions = 0;
  int silent = 0;
  do {
    board::nanoseconds_passed();
    engine.run();
    const std::int64_t taken = board::nanoseconds_passed();
    instructions = taken > instructions ? taken : instructions;

    const auto output = engine.output();
    if (const char* word = decider.take(output)) board::print_line(decider.milliseconds(), " ms: ", word);
    if (decider.is_warm() && !scores.write(output.data(), Live::Output::size * sizeof(float))) {
      board::print_line("scores.bin cannot be written.");
      return false;
    }
  } while (read_hop(microphone) || silent++ < keywords::hops_after_the_end);
  board::print_line("a hop takes up to ", instructions, " instructions, in an arena of ", std::int64_t{sizeof arena},
                    " bytes, with ", std::int64_t{Live::state_bytes}, " bytes of state");
  return true;
}
