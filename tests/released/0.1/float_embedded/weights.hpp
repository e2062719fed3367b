#pragma once

// Weights that constshape wrote, for micro::Engine or Weights. Do not edit them.
// clang-format off
// NOLINTBEGIN

#include <array>
#include <bit>
#include <cstdint>

namespace float_embedded {

struct weights_data {
  static constexpr int constshape_format = 1;
  static constexpr std::array<std::uint32_t, 6> layers{
    1930874365U,3808961006U,2568800483U,3295107288U,1008959408U,1960834721U};
  static constexpr std::array<float, 52> floats{
    -1.6639386F,1.3305765F,1.1483933F,-1.0425222F,1.505937F,-1.7657279F,-0.65553176F,-1.3988822F,-0.19864254F,
    1.1852971F,-1.0774312F,-1.7919148F,1.1068277F,0.79776955F,0.63612956F,1.3704985F,-1.7089161F,1.0835248F,
    1.2845182F,-0.75371546F,1.505937F,-1.7657279F,-0.65553176F,-1.3988822F,-1.6639386F,1.3305765F,1.1483933F,
    -1.0425222F,1.505937F,-1.7657279F,-0.65553176F,-1.3988822F,-1.6639386F,1.3305765F,1.1483933F,-1.0425222F,
    1.505937F,-1.7657279F,-0.65553176F,-1.3988822F,-0.5395593F,-1.5780189F,0.5164326F,1.7086182F,-0.23849139F,
    1.818362F,-0.00041674526F,-0.2990855F,0.4808538F,-0.00041674526F,-0.2990855F,0.4808538F};
  static constexpr std::array<float, 32> affines{
    -1.5146583F,1.404292F,1.338485F,-0.85971206F,1.2050614F,-3.430231F,0.78659374F,-2.9394128F,-1.7089161F,1.0835248F,
    1.2845182F,-0.75371546F,1.505937F,-1.7657279F,-0.65553176F,-1.3988822F,-1.6639386F,1.3305765F,1.1483933F,
    -1.0425222F,1.505937F,-1.7657279F,-0.65553176F,-1.3988822F,-1.6639386F,1.3305765F,1.1483933F,-1.0425222F,
    1.505937F,-1.7657279F,-0.65553176F,-1.3988822F};
  alignas(4) static constexpr std::array<std::int8_t, 0> values{};
  static constexpr std::array<std::int32_t, 0> words{};
  static constexpr std::array<float, 0> scales{};
  static constexpr std::array<std::int32_t, 0> zero_points{};
  static constexpr std::array<float, 0> weight_scales{};
};

inline constexpr weights_data weights;

}  // namespace float_embedded

// NOLINTEND
