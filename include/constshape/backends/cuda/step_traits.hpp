#pragma once

// What the planner needs to know of a step. It follows from the step's primitive, whichever operator that serves.

#include <constshape/backends/cuda/fusion_costs.hpp>
#include <constshape/backends/cuda/patch_tiling.hpp>
#include <constshape/backends/cuda/target.hpp>
#include <constshape/primitives/attention.hpp>
#include <constshape/primitives/copy.hpp>
#include <constshape/primitives/int8_map.hpp>
#include <constshape/primitives/map.hpp>
#include <constshape/primitives/product.hpp>
#include <constshape/primitives/resize.hpp>
#include <constshape/primitives/rows.hpp>
#include <constshape/primitives/team.hpp>

#include <type_traits>

namespace constshape::cuda::detail {

inline constexpr float largest_fp16 = 65504;

struct StepTraits {
  bool convolves = false;
  bool copies = false;
  bool takes_strides = false;       ///< Its images may be parts of larger ones.
  bool takes_fp16 = false;          ///< Its float tensors may be kept in fp16.
  bool keeps_range = false;         ///< Its results are about as large as its inputs, and need no more precision.
  bool multiplies_tensors = false;  ///< It then keeps their range only if one is bounded.
  bool is_bounded = false;          ///< Its results are, as a gate's are.
  bool fills_patches = false;       ///< It can share a launch with the next step, if nothing else reads its result.
  double cycles_in_block = -1;      ///< Within a kernel that is the whole network. -1 if it cannot be part of one.
};

template <class G, class... Kinds>
inline constexpr bool is_any_of = (std::is_same_v<G, Kinds> || ...);

template <class G>
inline constexpr bool is_plain_copy = false;

template <class T>
inline constexpr bool is_plain_copy<Copy<T, T>> = true;

constexpr bool keeps_range(ActivationKind kind) {
  using A = ActivationKind;
  const A usual[] = {A::identity,   A::relu, A::leaky_relu, A::clip,      A::elu,  A::sigmoid,     A::tanh,
                     A::hard_swish, A::silu, A::gelu,       A::gelu_tanh, A::mish, A::hard_sigmoid};
  for (const A each : usual)
    if (kind == each) return true;
  return false;
}

constexpr bool is_within(float value, float limit) { return value >= -limit && value <= limit; }

constexpr bool is_bounded(const Activation& a) {
  using A = ActivationKind;
  return a.kind == A::sigmoid || a.kind == A::hard_sigmoid || a.kind == A::tanh ||
         (a.kind == A::clip && is_within(a.alpha, 16) && is_within(a.beta, 16));
}

constexpr bool keeps_range(const Map& g) {
  using A = Arithmetic;
  const A a = g.arithmetic;
  const bool by_number = g.second == Map::Second::scalar || g.second == Map::Second::scalar_first;
  const bool scales = a == A::mul || (a == A::div && g.second == Map::Second::scalar);
  const bool shifts = a == A::none || a == A::add || a == A::sub || a == A::max || a == A::min || a == A::prelu;
  const bool moderate = !by_number || (is_within(g.scalar, 16) && (shifts || !is_within(g.scalar, 1.0F / 16)));
  return keeps_range(g.activation.kind) && (scales || shifts) && moderate;
}

template <class G>
constexpr bool keeps_range([[maybe_unused]] const G& g) {
  if constexpr (is_any_of<G, Conv, Depthwise, ConvTranspose>) {
    return keeps_range(g.activation.kind);
  } else if constexpr (std::is_same_v<G, Reduce>) {
    return g.divisor > 1 || g.arithmetic == Arithmetic::max || g.arithmetic == Arithmetic::min;
  } else {
    return is_any_of<G, Pool, Resize, Padding<float>, Copy<float, float>>;
  }
}

template <class G>
constexpr bool takes_fp16([[maybe_unused]] const G& g) {
  if constexpr (std::is_same_v<G, Padding<float>>)
    return is_within(g.value, largest_fp16);
  else if constexpr (std::is_same_v<G, ConvTranspose>)
    return is_matrix_product(g);
  else
    return is_any_of<G, Conv, Depthwise, Pool, Resize, Copy<float, float>, Map, Reduce, Softmax, LayerNorm>;
}

template <class G>
constexpr double cycles_in_block([[maybe_unused]] const G& g, [[maybe_unused]] const Target& target) {
  if constexpr (is_any_of<G, Attention, Product> || Teamwork<G> || requires { G::runs_whole; }) {
    return -1;
  } else if constexpr (std::is_base_of_v<Conv, G>) {
    const double weights = 1.0 * g.products() * g.filters() * precision_of<G>(target).bytes();
    return is_long_product(g.products())
               ? -1
               : volume(g.space) * cycles_for_each_output(g, target, false) + weights / (2 * bytes_per_cycle);
  } else {
    double elements = volume(g.space);
    if constexpr (std::is_base_of_v<Pool, G>) elements *= static_cast<double>(g.most_inputs());
    if constexpr (requires { g.row.space; }) elements *= volume(g.row.space);
    if constexpr (std::is_same_v<G, Lrn>) elements *= volume(g.size);
    return elements * cycles_per_element(!takes_quads(g));
  }
}

/// `next` is the geometry of the step after it.
template <class G, class Next>
constexpr StepTraits traits_of(const G& g, [[maybe_unused]] const Next& next, const Target& target) {
  constexpr bool windowed = std::is_base_of_v<Windows, G> || std::is_base_of_v<Resize, G>;
  StepTraits traits{.convolves = std::is_base_of_v<Conv, G>,
                    .copies = is_plain_copy<G>,
                    .takes_strides = windowed || is_plain_copy<G> || is_any_of<G, Map, Int8Map, Int8Table>,
                    .takes_fp16 = takes_fp16(g),
                    .keeps_range = keeps_range(g),
                    .cycles_in_block = cycles_in_block(g, target)};
  if constexpr (std::is_same_v<G, Map>) {
    traits.multiplies_tensors = g.arithmetic == Arithmetic::mul && g.second == Map::Second::tensor;
    traits.is_bounded = is_bounded(g.activation);
  }
  if constexpr (std::is_base_of_v<Conv, G>) traits.is_bounded = g.adds_last == 0 && is_bounded(g.activation);
  if constexpr (std::is_base_of_v<Conv, G> && is_any_of<Next, Depthwise, Int8Depthwise, Int8Conv>)
    traits.fills_patches = can_share_patches(g, next) && choose_patch_tiling(g, next, target).height > 0;
  return traits;
}

}  // namespace constshape::cuda::detail
