#pragma once

// The right matrices as [group][panel][depth][width], padded with zeros, so that a kernel reads its weights in order
// and without a check. In int8 the sums of the filters come before them.

#include <constshape/backends/cuda/int8_packing.hpp>
#include <constshape/backends/cuda/kernels/device.hpp>
#include <constshape/backends/cuda/kernels/matrices.hpp>
#include <constshape/backends/cuda/phases.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace constshape::cuda::detail {

/// Where a weight lies in its panel.
struct LineByLine {
  static constexpr std::size_t index(std::size_t k, std::size_t column, std::size_t width) {
    return k * width + column;
  }
};

template <class Value, class Order, class Source>
std::vector<std::byte> pack_panels(const std::vector<Source>& weights, int groups, int columns, int depth, int width) {
  const auto size = [](int count) { return static_cast<std::size_t>(count); };
  const int panels = divide_up(columns, width);
  std::vector<std::byte> packed(size(groups * panels) * size(depth) * size(width) * sizeof(Value));
  for (std::size_t k = 0, next = 0; next < weights.size(); ++k) {
    for (int group = 0; group < groups; ++group) {
      for (int column = 0; column < columns; ++column) {
        const std::size_t panel = size(group * panels + column / width) * size(depth) * size(width);
        const Value value(weights[next++]);
        std::memcpy(&packed[(panel + Order::index(k, size(column % width), size(width))) * sizeof value], &value,
                    sizeof value);
      }
    }
  }
  return packed;
}

/// One function for each layout, whatever the size of the image, so that layers that share weights can share a copy.
template <class Value, class Order, int... Layout>
std::vector<std::byte> pack_in_layout(const std::vector<float>& weights) {
  return pack_panels<Value, Order>(weights, Layout...);
}

template <class Order, int SumQuads, int Channels, bool Diagonal, int Groups, int Columns, int Depth, int Width>
std::vector<std::byte> pack_words(const std::vector<float>& weights) {
  std::vector<std::byte> packed = pack_panels<std::uint32_t, Order>(
      weights_in_words(weights, Channels, std::size_t{Groups} * Columns, Diagonal), Groups, Columns, Depth, Width);
  const std::vector<std::uint32_t> sums = filter_sums(weights, Groups, Columns, std::size_t{4} * SumQuads);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(sums));
  packed.insert(packed.begin(), bytes.begin(), bytes.end());
  return packed;
}

/// The weights of a kernel that reads them in panels of `Width` columns, as `Chunk`s of 16 bytes.
template <class K, class Value, class Chunk, int Depth, int Width, class Order = LineByLine>
struct Panels {
  static constexpr int panel_count = divide_up(Matrices<K>::columns, Width);
  static constexpr int chunks_across = Width * sizeof(Value) / sizeof(Chunk);
  static constexpr bool in_fp16 = sizeof(Value) == 2;

  /// A multiple of 128 bytes, so that the panels start on a line of the cache.
  static constexpr int sum_quads = in_int8<K> ? divide_up(Matrices<K>::groups * Matrices<K>::column_quads, 8) * 8 : 0;

  static constexpr Pack ordinary_packer() {
    using M = Matrices<K>;
    if constexpr (in_int8<K>)
      return &pack_words<Order, sum_quads, K::value().channels, loops_over_channels(K::value()), M::groups, M::columns,
                         Depth, Width>;
    else
      return &pack_in_layout<Value, Order, M::groups, M::columns, Depth, Width>;
  }

  static Pack packer() {
    if constexpr (Matrices<K>::transposed)
      return [](const std::vector<float>& weights) {
        return ordinary_packer()(weights_by_phase(as_transposed(K::value()), weights));
      };
    else
      return ordinary_packer();
  }

  /// The panel's lines from `k` on.
  CONSTSHAPE_DETAIL_DEVICE static const Chunk* panel_at(const Operands& io, int group, int panel, int k = 0) {
    return reinterpret_cast<const Chunk*>(io.weights) + sum_quads +
           (std::ptrdiff_t{group * panel_count + panel} * Depth + k) * chunks_across;
  }
};

/// Panels of exactly the product's depth, in its own numbers.
template <class K, int Width>
using WholePanels = Panels<K, typename Matrices<K>::Number, typename Matrices<K>::Numbers, Matrices<K>::depth, Width>;

}  // namespace constshape::cuda::detail
