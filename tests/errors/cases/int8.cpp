// Int8 networks and their weights. ../cases.py has the format.

#include <constshape/cpu.hpp>

#include <cstdint>

namespace cs = constshape;

using Floats = cs::Nc<1, 8>;
using Bytes = cs::Of<std::int8_t, Floats>;

// wrong_element: out float32 int8 | "its input is float32, and only int8 is quantized. Remove the layer"
namespace dequantize_floats {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::dequantize("out", cs::quantize("in", x));  // faulty line: cs::quantize("in", x) => x
}
using Net = cs::Network<net, Floats>;
}  // namespace dequantize_floats

// mixed_elements: sum int8 float32 dequantize | "int8 meets float32. Convert one with quantize or dequantize"
namespace int8_meets_float {
constexpr cs::Tensor net(cs::Tensor a, cs::Tensor b) {
  return cs::add("sum", a, cs::quantize("b", b));  // faulty line: cs::quantize("b", b) => b
}
using Net = cs::Network<net, Bytes, Floats>;
}  // namespace int8_meets_float

// no_kernel: norm int8 dequantize | "there is no kernel for int8. Put it between dequantize and quantize"
namespace no_int8_form {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::layer_norm("norm", cs::dequantize(x), cs::Axis::C, {1e-5F});  // faulty line: cs::dequantize(x) => x
}
using Net = cs::Network<net, Bytes>;
inline bool accepts(const cs::Weights<Net>& weights) { return cs::cpu::Engine<Net>(weights).status().ok(); }
}  // namespace no_int8_form

// bad_name: add int8 name | "in int8 it has a scale and a zero point of its own, which are found by name"
namespace scale_with_no_name {
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::add("sum", x, cs::dense("dense", x, {.units = 8}));  // faulty line: "sum", =>
}
using Net = cs::Network<net, Bytes>;
inline float scale(const cs::Weights<Net>& weights) { return cs::cpu::Engine<Net>(weights).output_quantization().scale; }
}  // namespace scale_with_no_name

// wrong_element: clipped input | "its scale and zero point are those of its input. To change them, follow it with quantize"
namespace inherited_scale_is_set {
constexpr cs::Tensor net(cs::Tensor x) {
  x = cs::dense("dense", x, {.units = 8});
  return cs::relu("clipped", x);  // faulty line
}
inline void set(cs::Weights<cs::Network<net, Bytes>>& weights) {
  weights.set_quantization<"dense">({0.1F, 0});  // fault: dense => clipped
}
}  // namespace inherited_scale_is_set
