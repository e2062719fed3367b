// Classifies Fashion-MNIST pictures on a Cortex-M4. Two files on the host stand in for a camera, and it leaves the
// logits in a third.

#include <constshape/micro.hpp>

#include <cstdint>

#include "board/board.hpp"
#include "network.hpp"
#include "weights.hpp"

namespace {

using fashion::Net;
using Mode = board::File::Mode;

constexpr const char* class_names[] = {"T-shirt", "trousers", "pullover", "dress", "coat",
                                       "sandal",  "shirt",    "sneaker",  "bag",   "ankle boot"};

[[gnu::section(".arena")]] cs::micro::Arena<Net> arena;
constexpr cs::micro::Engine<Net> engine(fashion::weights, arena);

/// Reads a picture straight into the arena, and converts it there. The network was trained on shades from 0 to 1.
bool read_picture(const board::File& pictures) {
  const auto input = engine.input();
  if (!pictures.read(input.data(), Net::Input::size)) return false;
  for (std::int8_t& pixel : input)
    pixel = engine.input_quantization().quantize(static_cast<float>(static_cast<std::uint8_t>(pixel)) / 255);
  return true;
}

int largest(const auto& logits) {
  int best = 0;
  for (int i = 1; i < static_cast<int>(logits.size()); ++i) best = logits[i] > logits[best] ? i : best;
  return best;
}

}  // namespace

bool firmware() {
  const board::File pictures("pictures.idx", Mode::read);
  const board::File labels("labels.idx", Mode::read);
  const board::File logits("logits.bin", Mode::write);
  std::uint8_t header[16];
  if (!pictures.read(header, 16) || !labels.read(header, 8)) {
    board::print_line("pictures.idx or labels.idx cannot be read. run.sh unpacks them.");
    return false;
  }

  int count = 0;
  int right = 0;
  std::int64_t instructions = 0;
  for (std::uint8_t label = 0; read_picture(pictures) && labels.read(&label, 1) && label < 10; ++count) {
    board::nanoseconds_passed();
    engine.run();
    instructions = board::nanoseconds_passed();

    const auto output = engine.output();
    const int best = largest(output);
    right += best == label ? 1 : 0;
    if (count < 10) board::print_line("picture ", count, ": ", class_names[best], " (label: ", class_names[label], ")");
    if (!logits.write(output.data(), Net::Output::size)) {
      board::print_line("logits.bin cannot be written.");
      return false;
    }
  }
  board::print_line(right, " of ", count, " pictures are classified rightly");
  board::print_line("each takes ", instructions, " instructions for ", Net::macs, " MACs, in an arena of ",
                    std::int64_t{sizeof arena}, " bytes");
  return count > 0;
}
