#pragma once

// A product of two tensors, as a batch of products of matrices. A panel of the right one is packed, and register tiles
// of the left one's rows pass over it.

#include <constshape/backends/common/multiplicands.hpp>
#include <constshape/backends/cpu/float32/matrix_reader.hpp>
#include <constshape/backends/cpu/float32/tiling.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

/// Of the loops that are a multiplicand's own, the longest gives the rows or the columns. The others join the batch.
struct Side : Multiplicand {
  int loop = inner;
  int extent = 1;
  int step = 0;
  int out_step = 0;

  constexpr Side(const Multiplicand& factor, const Product& g) : Multiplicand(factor) {
    for (int i = 0; i < loop_count; ++i) loop = space[i] > space[loop] ? i : loop;
    extent = space[loop];
    step = strides[loop];
    out_step = g.out[loop];
  }
};

/// The columns are in vectors. They are neighbours in the output, unless those are far too few to fill one.
constexpr Side side_of(const Product& g, bool columns) {
  const Side left(multiplicands_of(g).left, g);
  const Side right(multiplicands_of(g).right, g);
  const bool turned = right.extent < lanes / 2 && left.extent > 2 * right.extent;
  return columns != turned ? right : left;
}

/// Packing pays only if several rows use the panel.
template <std::same_as<Product> G>
constexpr bool suits_tiles(const G& g) {
  return side_of(g, false).extent > 1 && side_of(g, true).extent > 1;
}

template <class K>
class ProductKernel : public Kernel {
  static constexpr Product g = K::value();
  static constexpr Side left = side_of(g, false);
  static constexpr Side right = side_of(g, true);
  static constexpr Point batch = [] {
    Point rest = g.space;
    rest[left.loop] = rest[right.loop] = 1;
    return rest;
  }();
  static constexpr int block = filters_per_block(left.extent, right.extent);
  static constexpr int blocks = divide_up(right.extent, block);
  static constexpr RowTiles tiles = row_tiles(left.extent, block / lanes);

  /// A panel has this many terms of the innermost sum. Each is added to the output, which keeps a long sum accurate.
  static constexpr int terms = g.row.space[inner];
  static constexpr int depth = static_cast<int>(smaller(terms, smaller(256, 16 * 1024 / block)));

 public:
  static constexpr const char* name = "product";
  static constexpr int tasks = volume(batch) * blocks * tiles.count;
  static constexpr std::int64_t scratch_bytes = std::int64_t{depth} * block * 4;

  static void run(const Operands& io, const Share& share) {
    for_each_outer<volume(batch) * blocks, tiles.count>(share.tasks, [&](int number, Range wanted) {
      const Point at = point_at(batch, number / blocks);
      const Panel panel{io.in(left.input) + (left.offset + dot(at, left.strides)),
                        io.in(right.input) + (right.offset + dot(at, right.strides)), io.out() + dot(at, g.out),
                        reinterpret_cast<float*>(share.scratch), wanted};
      in_pieces<right.extent, block>({number % blocks, number % blocks + 1}, [&](int column, auto columns) {
        run_block<decltype(columns)::value>(panel, column);
      });
    });
  }

 private:
  struct Panel {
    const float* rows;
    const float* columns;
    float* out;
    float* packed;
    Range wanted;
  };

  template <int Columns>
  static void run_block(const Panel& panel, std::ptrdiff_t column) {
    for (int run = 0; run < volume(g.row.space); run += terms) {
      in_pieces<terms, depth>([&]<int Depth>(int first, Count<Depth>) {
        const Point term = point_at(g.row.space, run + first);
        pack_matrix<Depth, Columns, right.depth_strides[inner], right.step>(
            panel.columns + (dot(term, right.depth_strides) + column * right.step), panel.packed);
        const auto visit = [&](std::ptrdiff_t row, auto rows) {
          run_tile<decltype(rows)::value, Columns, Depth>(
              panel.rows + (dot(term, left.depth_strides) + row * left.step), panel.packed,
              panel.out + (row * left.out_step + column * right.out_step), run + first > 0);
        };
        for_each_tile<left.extent, tiles.size>(visit, panel.wanted);
      });
    }
  }

  template <int Rows, int Columns, int Depth>
  CONSTSHAPE_DETAIL_NOINLINE static void run_tile(const float* rows, const float* packed, float* out, bool adds) {
    using Block = FilterBlock<Columns>;
    constexpr int pitch = in_whole_vectors(Columns);
    RegisterTile<Rows, pitch> tile{};
    tile.template add<Steps<left.step, left.depth_strides[inner], pitch>, Depth>(rows, packed);
    if (volume(g.row.space) > depth && adds)
      tile.for_each([&](Vector& sum, std::ptrdiff_t row, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
        sum += Block::template read<right.out_step>(out + row * left.out_step, v);
      });
    tile.for_each([&](Vector& sum, std::ptrdiff_t row, int v) CONSTSHAPE_DETAIL_INLINE_LAMBDA {
      Block::template write<right.out_step>(out + row * left.out_step, v, sum);
    });
  }
};

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail
