#pragma once

// Imported from "opset21_normalisations.onnx".
// Its weights are float_embedded::weights, in weights.hpp. On a device, with <constshape/micro.hpp>:
//
//   cs::micro::Arena<float_embedded::Net> arena;
//   constinit cs::micro::Engine<float_embedded::Net> engine(float_embedded::weights, arena);

#include <constshape/constshape.hpp>

namespace float_embedded {

namespace cs = constshape;

constexpr cs::Tensors network(cs::Tensor x) {
  const auto t0_out = cs::batch_norm("t0", x, {.epsilon = 0.1F});
  auto y = cs::reduce_mean("t1", x, {cs::Axis::N, cs::Axis::H, cs::Axis::W}, {.keep_axes = false});
  y = cs::reshape(y, cs::Nchw<1, 4, 1, 1>{});
  y = cs::sub(x, cs::broadcast_like(y, x));
  const auto t2_out = cs::scale("t2", y);
  y = cs::layer_norm("t3.standardised", x, {cs::Axis::H, cs::Axis::W},
                     {.epsilon = 0.1F, .scale = false, .bias = false});
  const auto t3_out = cs::scale("t3", y);
  y = cs::reshape(x, cs::Shape<2, 2, 12>{});
  y = cs::layer_norm("t4.standardised", y, cs::axis(2), {.epsilon = 1e-5F, .scale = false, .bias = false});
  y = cs::reshape(y, cs::Shape<2, 4, 2, 3>{});
  const auto t4_out = cs::scale("t4", y, {.axis = cs::axis(1)});
  const auto global_avg_pool_out = cs::global_avg_pool(x);
  const auto pow_out = cs::pow(
      cs::add(cs::global_avg_pool(cs::pow(cs::sub(x, cs::broadcast_like(global_avg_pool_out, x)), 2.0F)), 1e-5F),
      -0.5F);
  const auto t5_out = cs::layer_norm("t5", x, {cs::Axis::H, cs::Axis::W}, {.epsilon = 1e-5F});
  y = cs::reduce_mean(x, {cs::Axis::N, cs::Axis::H, cs::Axis::W});
  y = cs::sub(x, cs::broadcast_like(y, x));
  auto z = cs::add(cs::sqrt(cs::reduce_mean(cs::pow(y, 2.0F), {cs::Axis::N, cs::Axis::H, cs::Axis::W})), 1e-9F);
  const auto t6_out = cs::div("t6", y, cs::broadcast_like(z, y));
  y = cs::max(cs::reduce_sum(cs::abs(x), cs::Axis::C), 1.1754944e-38F);
  const auto t7_out = cs::div("t7", x, cs::broadcast_like(y, x));
  y = cs::max(cs::sqrt(cs::reduce_sum(cs::pow(x, 2.0F), cs::Axis::C)), 1.1754944e-38F);
  const auto t8_out = cs::div("t8", x, cs::broadcast_like(y, x));
  const auto t9_out = cs::lrn("t9", x, {.size = 3, .alpha = 0.5F, .beta = 0.6F, .bias = 2.0F, .divide_alpha = true});
  return cs::outputs(t0_out, t2_out, t3_out, t4_out, t5_out, global_avg_pool_out, pow_out, t6_out, t7_out, t8_out,
                     t9_out);
}

using Net = cs::Network<network, cs::Nchw<2, 4, 2, 3>>;

// "t0"
static_assert(cs::expect_shape<Net::OutputAt<0>, cs::Nchw<2, 4, 2, 3>>);
// "t2"
static_assert(cs::expect_shape<Net::OutputAt<1>, cs::Nchw<2, 4, 2, 3>>);
// "t3"
static_assert(cs::expect_shape<Net::OutputAt<2>, cs::Nchw<2, 4, 2, 3>>);
// "t4"
static_assert(cs::expect_shape<Net::OutputAt<3>, cs::Shape<2, 4, 2, 3>>);
// "t5"
static_assert(cs::expect_shape<Net::OutputAt<4>, cs::Nchw<2, 4, 2, 3>>);
// "t5'"
static_assert(cs::expect_shape<Net::OutputAt<5>, cs::Nchw<2, 4, 1, 1>>);
// "t5''"
static_assert(cs::expect_shape<Net::OutputAt<6>, cs::Nchw<2, 4, 1, 1>>);
// "t6"
static_assert(cs::expect_shape<Net::OutputAt<7>, cs::Nchw<2, 4, 2, 3>>);
// "t7"
static_assert(cs::expect_shape<Net::OutputAt<8>, cs::Nchw<2, 4, 2, 3>>);
// "t8"
static_assert(cs::expect_shape<Net::OutputAt<9>, cs::Nchw<2, 4, 2, 3>>);
// "t9"
static_assert(cs::expect_shape<Net::OutputAt<10>, cs::Nchw<2, 4, 2, 3>>);

}  // namespace float_embedded
