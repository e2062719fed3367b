// Kernels that are called with no network. ../cases.py has the format.

#include <constshape/cpu.hpp>

namespace cs = constshape;

using Image = cs::Buffer<float, cs::Nhwc<1, 225, 300, 3>>;

// wrong_view: 112 113 H Declare | "argument 4 is NHWC 1x112x150x8 where NHWC 1x113x150x8 is expected"
namespace conv_into_a_wrong_output {
using Output = cs::Buffer<float, cs::Nhwc<1, 113, 150, 8>>;  // fault: 113 => 112
inline void run(const Image& in, cs::View<float, cs::Hwio<3, 3, 3, 8>> w, cs::View<float, cs::Shape<8>> b, Output& out) {
  cs::cpu::conv<cs::TfSame, cs::Filters<8>, cs::Kernel<3>, cs::Stride<2>>(in, w, b, out);  // faulty line
}
}  // namespace conv_into_a_wrong_output

// wrong_view: 10 64 Declare | "argument 2 is (in, out) 10x64 where (in, out) 64x10 is expected"
namespace dense_with_transposed_weights {
using Weights = cs::Buffer<float, cs::Io<64, 10>>;  // fault: 64, 10 => 10, 64
inline void run(cs::View<float, cs::Nc<1, 64>> in, const Weights& w, cs::View<float, cs::Shape<10>> b,
                cs::View<float, cs::Nc<1, 10>> out) {
  cs::cpu::dense<cs::Units<10>>(in, w, b, out);  // faulty line
}
}  // namespace dense_with_transposed_weights

// window_too_large: cpu::max_pool 226 225 TfValid | "cpu::max_pool: the window of 226"
namespace pool_larger_than_input {
inline void run(const Image& in, cs::View<float, cs::Nhwc<1, 1, 76, 3>> out) {
  cs::cpu::max_pool<cs::TfValid, cs::Kernel<225>>(in, out);  // faulty line: 225 => 226
}
}  // namespace pool_larger_than_input

// no_kernel: Engine | "this layer has state"
namespace layer_with_state {
struct Total {
  static constexpr const char* name = "total";
  static constexpr cs::ShapeValue shape(cs::Tensor x) { return cs::shape_of(x); }
  static constexpr cs::ShapeValue unused(const cs::ShapeValue& x) { return x; }  // fault: unused => state_shape
  static float element(auto /*shape*/, std::int64_t i, auto x, auto... sums) { return (x[i] + ... + (sums[i] += x[i])); }
};
constexpr cs::Tensor total(cs::Tensor x) { return cs::custom("total", Total{}, x); }
inline void run(const Image& in, Image& out) {
  cs::cpu::apply<total, Total>(in, out);  // faulty line
}
}  // namespace layer_with_state

// no_kernel: twice | "its kernel cannot be called"
namespace kernel_that_does_not_fit {
struct Twice {
  static constexpr const char* name = "twice";
  static constexpr cs::ShapeValue shape(cs::Tensor x) { return cs::shape_of(x); }
  static float element(auto /*shape*/, std::int64_t i, auto x) { return 2 * x[i]; }  // fault: auto x => auto x, auto y
};
constexpr cs::Tensor twice(cs::Tensor x) { return cs::custom("twice", Twice{}, x); }
inline void run(const Image& in, Image& out) {
  cs::cpu::apply<twice, Twice>(in, out);  // faulty line
}
}  // namespace kernel_that_does_not_fit

// no_view: "no static shape" | "argument 2 has no static shape" "Write View<T, Shape>(it)"
namespace kernel_on_an_array {
using Output = cs::View<float, cs::Nhwc<1, 1, 76, 3>>;
inline void run(const Image& in, float (&out)[228]) {
  cs::cpu::max_pool<cs::TfValid, cs::Kernel<225>>(in, Output(out));  // faulty line: Output(out) => out
}
}  // namespace kernel_on_an_array
