// What the engine for small processors is given. ../cases.py has the format.

#include <constshape/micro.hpp>

#include <array>
#include <cstdint>

namespace cs = constshape;

constexpr cs::Tensor classifier(cs::Tensor x) { return cs::dense("logits", x, {.units = 2, .bias = false}); }
using Net = cs::Network<classifier, cs::Nc<1, 1>>;

// As embed_weights writes it.
struct Data {
  static constexpr int constshape_format = 1;
  static constexpr std::array<std::uint32_t, 1> layers{2512829340U};
  static constexpr std::array<float, 2> floats{0.5F, 2.0F};
  static constexpr std::array<float, 0> affines{}, scales{}, weight_scales{};
  static constexpr std::array<std::int8_t, 0> values{};
  static constexpr std::array<std::int32_t, 0> words{}, zero_points{};
};
inline constexpr Data weights;

// wrong_arena: 8 12 "micro::Arena<Net>" | "the arena has 8 bytes, and the engine needs 12"
namespace small_arena {
std::uint32_t arena[3];  // fault: [3] => [2]
constinit cs::micro::Engine<Net> engine(weights, arena);  // faulty line
}  // namespace small_arena

// wrong_arena: "micro::Arena<Net>" | "the type of the arena is aligned to 1, and the engine needs 4 bytes"
namespace misaligned_arena {
std::uint32_t arena[100];  // fault: uint32_t => uint8_t
constinit cs::micro::Engine<Net> engine(weights, arena);  // faulty line
}  // namespace misaligned_arena

// wrong_arena: "micro::Arena<Net>" | "alignas on a variable is not part of its type"
namespace aligned_array_of_bytes {
alignas(16) cs::micro::Arena<Net> arena[1];  // fault: cs::micro::Arena<Net> arena[1] => unsigned char arena[12]
constinit cs::micro::Engine<Net> engine(weights, arena);  // faulty line
}  // namespace aligned_array_of_bytes

// wrong_arena: "micro::Arena<Net>" | "the arena is not the memory itself"
namespace pointer_to_an_arena {
inline void run(cs::micro::Arena<Net>* arena) {
  cs::micro::Engine<Net>(weights, *arena).run();  // faulty line: *arena => arena
}
}  // namespace pointer_to_an_arena

// wrong_weights: logits Embed | "the embedded weights were made for a network that differs here"
namespace weights_of_another_network {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::dense("logits", x, {.units = 2, .bias = false});  // faulty line: 2 => 3
}
using Changed = cs::Network<net, cs::Nc<1, 1>>;
cs::micro::Arena<Changed> arena;
constinit cs::micro::Engine<Changed> engine(weights, arena);
}  // namespace weights_of_another_network

// wrong_weights: Embed | "in format 2, and this release reads up to 1"
namespace weights_of_a_later_release {
struct Later : Data {
  static constexpr int constshape_format = 1;  // fault: 1 => 2
};
cs::micro::Arena<Net> arena;
constinit cs::micro::Engine<Net> engine(Later{}, arena);  // faulty line
}  // namespace weights_of_a_later_release

// wrong_weights: Embed | "the embedded weights have been edited"
namespace edited_weights {
struct Edited : Data {
  static constexpr std::array<float, 2> floats{};  // fault: 2> => 1>
};
cs::micro::Arena<Net> arena;
constinit cs::micro::Engine<Net> engine(Edited{}, arena);  // faulty line
}  // namespace edited_weights

// bad_option: logits units 0
namespace a_faulty_network {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::dense("logits", x, {.units = 2, .bias = false});  // faulty line: 2 => 0
}
using Faulty = cs::Network<net, cs::Nc<1, 1>>;
cs::micro::Arena<Faulty> arena;
constinit cs::micro::Engine<Faulty> engine(weights, arena);
inline float run() {
  engine.input()[0] = 1;
  engine.run();
  return engine.output()[1];
}
}  // namespace a_faulty_network
