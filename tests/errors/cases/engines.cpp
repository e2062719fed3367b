// What an engine is given, and what a whole program does with a faulty network. ../cases.py has the format.

#include <constshape/cpu.hpp>

#include <cstdint>

namespace cs = constshape;

using Image = cs::Nhwc<1, 28, 28, 3>;
using Logits = cs::Nc<1, 10>;

constexpr cs::Tensor classifier(cs::Tensor x) { return cs::dense("logits", cs::flatten(x), {.units = 10}); }
using Classifier = cs::cpu::Engine<cs::Network<classifier, Image>>;

struct Twice {
  static constexpr const char* name = "twice";
  static constexpr cs::ShapeValue shape(cs::Tensor x) { return cs::shape_of(x); }
  CONSTSHAPE_HOST_DEVICE static float element(auto /*shape*/, std::int64_t index, auto x) { return 2 * x[index]; }
};

// wrong_view: NCHW NHWC Declare | "argument 1 is NCHW 1x3x28x28 where NHWC 1x28x28x3 is expected"
namespace run_on_two_wrong_buffers {
inline void run(Classifier& engine, const cs::Buffer<float, Image>& in,  // fault: Image => cs::Nchw<1, 3, 28, 28>
                cs::Buffer<float, Logits>& out) {  // fault: float => std::int8_t
  engine.run(in, out);  // faulty line
}
}  // namespace run_on_two_wrong_buffers

// wrong_view: uint8 float32 | "argument 1 is uint8 where float32 is expected"
namespace run_on_bytes {
inline void run(Classifier& engine, cs::View<const float, Image> in, cs::View<float, Logits> out) {  // fault: const float => const std::uint8_t
  engine.run(in, out);  // faulty line
}
}  // namespace run_on_bytes

// wrong_view: const | "argument 2 is const, and is written to. Drop the const"
namespace run_into_a_constant {
inline void run(Classifier& engine, cs::View<const float, Image> in, cs::View<float, Logits> out) {  // fault: <float => <const float
  engine.run(in, out);  // faulty line
}
}  // namespace run_into_a_constant

// wrong_signature: 1 2 "each input, then each output" | "the call has 1 arguments, and needs 2"
namespace run_with_no_output {
inline void run(Classifier& engine, cs::View<const float, Image> in, cs::View<float, Logits> out) {
  engine.run(in, out);  // faulty line: , out =>
}
}  // namespace run_with_no_output

// no_kernel: doubled twice "Engine<Net, YourLayer>" | "the engine does not know the type of this twice layer"
namespace layer_not_listed {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::custom("doubled", Twice{}, x);  // faulty line
}
using Net = cs::Network<net, Image>;
inline float run(cs::Buffer<float, Image>& image) {
  cs::cpu::Engine<Net, Twice> engine;  // fault: , Twice =>
  engine.run(image, image);
  engine.input()(0, 27, 27, 2) = 1;
  return engine.output()[0];
}
}  // namespace layer_not_listed

// missing_option: words features
namespace status_of_a_faulty_network {
constexpr cs::Tensor net(cs::Tensor ids) {
  return cs::embedding("words", ids, {.entries = 9, .features = 4});  // faulty line: , .features = 4 =>
}
using Words = cs::Network<net, cs::Of<std::int32_t, cs::Shape<1, 8>>>;
inline int bad_index(cs::cpu::Engine<Words>& engine, cs::View<const std::int32_t, Words::Input> ids,
                     cs::View<float, Words::Output> rows) {
  const cs::IndexStatus status = engine.run(ids, rows);
  return status && engine.run() ? 0 : status.index();
}
}  // namespace status_of_a_faulty_network
