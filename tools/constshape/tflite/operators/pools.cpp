#include <constshape/ops/activation/math.hpp>

#include <cmath>
#include <limits>

#include "tflite/operators.hpp"
#include "tflite/operators/sliding.hpp"

namespace constshape::tool::tflite {
namespace {

Sliding window_of_pool(const Node& node) {
  const auto& o = node.options<schema::Pool2DOptions>();
  return slide_over(node, 0, o.padding(), {o.kernel_h(), o.kernel_w()}, {o.stride_h(), o.stride_w()}, {1, 1});
}

Results max_pool(const Node& node) {
  Sliding window = window_of_pool(node);
  const Sliding plain = window;
  absorb_pad(window, [](float value) { return value <= std::numeric_limits<float>::lowest(); });
  // A window that holds nothing but padding would give another least value.
  for (std::size_t i = 0; i < plain.kernel.size(); ++i)
    if (std::max(window.before[i], window.after[i]) >= window.kernel[i]) window = plain;
  return restored(node, window,
                  node.builder().max_pool(node.name(), window.x, window.policy(node),
                                          {per_axis(window.kernel), per_axis(window.stride), 1, 0,
                                           window.given(node, window.before), window.given(node, window.after)}));
}

/// The padding of a PAD counts towards the average.
Value averaged(const Node& node, const Sliding& window, Value x, std::string_view name) {
  return node.builder().avg_pool(
      name, x, window.policy(node),
      {per_axis(window.kernel), per_axis(window.stride), 1, 0, window.given(node, window.before),
       window.given(node, window.after), window.is_padded() ? std::optional(true) : std::nullopt});
}

Results average_pool(const Node& node) {
  Sliding window = window_of_pool(node);
  absorb_pad(window, [](float value) { return value == 0; });
  return restored(node, window, averaged(node, window, window.x, node.name()));
}

Results l2_pool(const Node& node) {
  const Sliding window = window_of_pool(node);
  const Value squares = node.builder().activation({}, window.x, constshape::pow, 2);
  return restored(node, window,
                  node.builder().activation(node.name(), averaged(node, window, squares, {}), constshape::sqrt));
}

Results response_normalisation(const Node& node) {
  const auto& o = node.options<schema::LocalResponseNormalizationOptions>();
  return node.builder().lrn(node.name(), node.reals(0),
                            {2 * std::int64_t{o.radius()} + 1, o.alpha(), o.beta(), o.bias(), false});
}

}  // namespace

Translators pool_translators() {
  static constexpr Translator all[] = {{Code::MAX_POOL_2D, max_pool},
                                       {Code::AVERAGE_POOL_2D, average_pool},
                                       {Code::L2_POOL_2D, l2_pool},
                                       {Code::LOCAL_RESPONSE_NORMALIZATION, response_normalisation}};
  return all;
}

}  // namespace constshape::tool::tflite
