#pragma once

// An int8 convolution as one over 32-bit words, each of which holds four channels of one tap. `__dp4a` multiplies two
// such words, so a kernel treats them as it does floats. Where the channels run out, a word of weights has zeros.

#include <constshape/primitives/int8_windows.hpp>
#include <constshape/shape/checked.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace constshape::cuda::detail {

using namespace constshape::detail;  // NOLINT(google-build-using-namespace)

template <class K>
inline constexpr bool in_int8 = std::is_base_of_v<Int8Filters, typename K::Geometry>;

/// Whether each turn of the last loop reads a channel of its own.
template <class G>
constexpr bool loops_over_channels(const G& g) {
  return std::is_same_v<G, Depthwise> || (std::is_same_v<G, Int8Depthwise> && g.a[inner] != 0);
}

/// Its channels are words, and its strides are still in bytes.
constexpr Conv in_words(Conv g) {
  g.channels = divide_up(g.channels, 4);
  g.a[inner] = g.channels > 1 ? 4 * g.a[inner] : 0;
  return g;
}

/// An int8 kernel of `[lines][rest]` as floats of `[rest][lines]`, so that it can be arranged as a float kernel is.
inline std::vector<float> transposed_floats(std::span<const std::int8_t> kernel, std::size_t lines) {
  std::vector<float> weights(kernel.size());
  const std::size_t rest = kernel.size() / lines;
  for (std::size_t i = 0; i < kernel.size(); ++i) weights[i % rest * lines + i / rest] = kernel[i];
  return weights;
}

/// From `[tap][channel][filter]` to `[tap][word][filter]`. If `diagonal`, a filter has one channel, and its weight
/// goes in the byte that picks that channel out of a word of the input.
inline std::vector<std::uint32_t> weights_in_words(const std::vector<float>& weights, std::size_t channels,
                                                   std::size_t filters, bool diagonal) {
  const std::size_t words_in_tap = (channels + 3) / 4;
  std::vector<std::uint32_t> words(weights.size() / channels * words_in_tap);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t filter = i % filters;
    const std::size_t channel = i / filters % channels;
    const std::size_t tap = i / filters / channels;
    const std::uint32_t byte = static_cast<std::uint8_t>(static_cast<int>(weights[i]));
    words[(tap * words_in_tap + channel / 4) * filters + filter] |= byte << (diagonal ? filter : channel) % 4 * 8;
  }
  return words;
}

/// The sum of each filter's weights, as `count` words in which each group starts on a multiple of four.
inline std::vector<std::uint32_t> filter_sums(const std::vector<float>& weights, std::size_t groups,
                                              std::size_t columns, std::size_t count) {
  std::vector<std::uint32_t> sums(count);
  const std::size_t pitch = (columns + 3) / 4 * 4;
  for (std::size_t i = 0; i < weights.size(); ++i)
    sums[i / columns % groups * pitch + i % columns] += static_cast<std::uint32_t>(static_cast<int>(weights[i]));
  return sums;
}

}  // namespace constshape::cuda::detail
