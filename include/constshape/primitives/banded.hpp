#pragma once

// The product with a matrix that the compiler works out. Only the part of each row that is not zero is stored.

#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/table.hpp>
#include <constshape/shape/checked.hpp>

#include <cstdint>

namespace constshape::detail {

/// `Matrix` is a `Fixed` struct with `rows`, `columns`, `row(index)`, which has a `first` column and an `end`, and
/// `weight(row, column)`.
template <class Matrix>
struct Bands {
  /// It fills whole words, so that a microcontroller loads it with no unaligned access.
  struct Band {
    std::uint16_t first_column;
    std::uint16_t runs;
    int first_weight;
  };

  static constexpr int rows = Matrix::value().rows;
  static constexpr int columns = Matrix::value().columns;

  /// A band is widened to whole runs of so many columns, each of which has a sum of its own.
  static constexpr int run = [] {
    const auto matrix = Matrix::value();
    for (int i = 0; i < rows; ++i)
      if (const auto row = matrix.row(i); row.end - row.first > columns / 4 * 4) return 1;
    return 4;
  }();

  struct Places {
    /// With one more, where the weights end.
    static constexpr auto make() {
      const auto matrix = Matrix::value();
      FixedTable<Band, rows + 1> bands;
      int weights = 0;
      for (int i = 0; i <= rows; ++i) {
        const auto row = matrix.row(i % rows);
        const int runs = divide_up(row.end - row.first, run);
        bands.at[i] = {static_cast<std::uint16_t>(smaller(row.first, columns - runs * run)),
                       static_cast<std::uint16_t>(runs), weights};
        weights += runs * run;
      }
      return bands;
    }
  };

  struct Weights {
    static constexpr auto make() {
      const auto matrix = Matrix::value();
      FixedTable<float, host_table<Places>.at[rows].first_weight> weights;
      for (int i = 0; i < rows; ++i) {
        const auto row = matrix.row(i);
        const int origin = host_table<Places>.at[i].first_weight - host_table<Places>.at[i].first_column;
        for (int column = row.first; column < row.end; ++column)
          weights.at[origin + column] = static_cast<float>(matrix.weight(row, column));
      }
      return weights;
    }
  };
};

/// The inner loop is over the matrix's rows.
template <class Matrix>
struct BandedProduct : Loops {
  int in_step = 1;

  constexpr bool lanewise() const { return false; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io) {
    using B = Bands<Matrix>;
    constexpr BandedProduct g = K::value();
    const auto& band = constant_table<typename B::Places>().at[at[inner]];
    const float* weights = constant_table<typename B::Weights>().at + band.first_weight;
    const float* from = io.in() + (dot(at, g.a) + band.first_column * g.in_step);
    float sums[4]{};
    for (int left = band.runs; left > 0; --left, weights += B::run, from += B::run * g.in_step) {
      CONSTSHAPE_DETAIL_UNROLL
      for (int i = 0; i < B::run; ++i) sums[i] += weights[i] * from[i * g.in_step];
    }
    io.out()[dot(at, g.out)] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }
};

}  // namespace constshape::detail
