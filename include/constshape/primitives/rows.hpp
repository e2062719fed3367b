#pragma once

// Kernels that work along some axes. Their space is the other axes, and each point of it has a row.

#include <constshape/primitives/functions.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/lanes.hpp>
#include <constshape/primitives/long_sum.hpp>
#include <constshape/primitives/math.hpp>
#include <constshape/primitives/pointwise.hpp>

#include <cstdint>

namespace constshape::detail {

/// The threads that share a row. Member `rank` takes every `size`th element from its own, and `size` is at most the
/// length of the row. On a GPU they combine their parts with shuffles; elsewhere there is only one.
struct Alone {
  static constexpr int size = 1;
  static constexpr int rank = 0;
  static constexpr bool writes = true;

  template <Arithmetic A, class T>
  CONSTSHAPE_DETAIL_FORMULA static T combine(T value) {
    return value;
  }
};

struct Rows : Loops {
  Loops row;  ///< `b` is the strides of the weights.

  constexpr bool lanewise() const { return true; }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static V read(const Point& at, const Operands& io, int index) {
    constexpr auto g = K::value();
    return load<V, g.a[inner]>(K::in(io) + (dot(at, g.a) + dot(point_at(g.row.space, index), g.row.a)));
  }

  template <class K, class V>
  CONSTSHAPE_DETAIL_FORMULA static void write(const Point& at, const Operands& io, int index, V value) {
    constexpr auto g = K::value();
    store<g.out[inner]>(K::out(io) + (dot(at, g.out) + dot(point_at(g.row.space, index), g.row.out)), value);
  }

  /// Combines `term(0)`, `term(1)`... in parts, which keeps a long sum accurate.
  template <class K, Arithmetic A, class Team, class Term>
  CONSTSHAPE_DETAIL_FORMULA static auto fold(const Team& team, const Term& term) {
    constexpr int count = volume(K::value().row.space);
    constexpr int block = part_terms * Team::size;
    decltype(term(0)) total{};
    [[maybe_unused]] LongSum<decltype(total), count / block + 1> sum;
    for (int first = team.rank; first < count; first += block) {
      auto part = term(first);
      for (int i = first + Team::size; i < first + block && i < count; i += Team::size)
        part = combined<A>(part, term(i));
      if constexpr (A == Arithmetic::add)
        sum.add(part);
      else
        total = first == team.rank ? part : combined<A>(total, part);
    }
    return Team::template combine<A>(A == Arithmetic::add ? sum.total() : total);
  }
};

struct Reduce : Rows {
  Arithmetic arithmetic = Arithmetic::add;
  int divisor = 1;

  template <class K, class V, class Team = Alone>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io, const Team& team = {}) {
    constexpr Reduce g = K::value();
    const V total = fold<K, g.arithmetic>(team, [&](int i) { return read<K, V>(at, io, i); });
    if (team.writes && team.rank == 0) write<K>(at, io, 0, total / static_cast<float>(g.divisor));
  }
};

struct Argmax : Rows {
  int nan_wins = 0;

  constexpr bool lanewise() const { return false; }

  template <class K, class V, class Team = Alone>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io, const Team& team = {}) {
    constexpr Argmax g = K::value();
    constexpr int length = volume(g.row.space);
    const auto ranked = [&](int i) { return ranking(read<K, float>(at, io, i), K::value().nan_wins != 0); };
    std::int32_t best = team.rank;
    std::int32_t largest = ranked(best);
    for (int i = best + Team::size; i < length; i += Team::size) {
      if (const std::int32_t value = ranked(i); value > largest) {
        largest = value;
        best = i;
      }
    }
    const bool beaten = largest < Team::template combine<Arithmetic::max>(largest);
    best = Team::template combine<Arithmetic::min>(beaten ? length : best);
    if (team.writes && team.rank == 0) io.out<std::int32_t>()[dot(at, g.out)] = best;
  }

  /// An integer that orders as the number does. NaN comes after every number if it wins, and otherwise before.
  CONSTSHAPE_DETAIL_FORMULA static std::int32_t ranking(float value, bool nan_wins) {
    constexpr std::int32_t infinity = 0x7F800000;
    const auto bits = CONSTSHAPE_DETAIL_BIT_CAST(std::int32_t, value);
    const std::int32_t magnitude = bits & INT32_MAX;
    if (magnitude > infinity) return nan_wins ? INT32_MAX : INT32_MIN;
    return bits < 0 ? -magnitude : magnitude;
  }
};

struct Softmax : Rows {
  template <class K, class V, class Team = Alone>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io, const Team& team = {}) {
    constexpr int length = volume(K::value().row.space);
    const V largest = fold<K, Arithmetic::max>(team, [&](int i) { return read<K, V>(at, io, i); });
    const auto power = [&](int i) { return exponential(read<K, V>(at, io, i) - largest); };
    const V scale = 1.0F / fold<K, Arithmetic::add>(team, power);
    for (int i = team.rank; team.writes && i < length; i += Team::size) write<K>(at, io, i, power(i) * scale);
  }
};

struct LayerNorm : Rows {
  float epsilon = 0;
  int scaled = 0;
  int biased = 0;
  int centred = 1;  ///< An RMS norm takes no mean off.

  template <class K, class V, class Team = Alone>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io, const Team& team = {}) {
    constexpr LayerNorm g = K::value();
    constexpr int length = volume(g.row.space);
    constexpr auto count = static_cast<float>(length);
    V mean{};
    if constexpr (g.centred != 0)
      mean = fold<K, Arithmetic::add>(team, [&](int i) { return read<K, V>(at, io, i); }) / count;
    const auto deviation = [&](int i) { return read<K, V>(at, io, i) - mean; };
    const V variance = fold<K, Arithmetic::add>(team, [&](int i) { return deviation(i) * deviation(i); }) / count;
    const V scale = 1.0F / square_root(variance + g.epsilon);
    for (int i = team.rank; team.writes && i < length; i += Team::size) {
      V value = deviation(i) * scale;
      if constexpr (g.scaled != 0) value *= io.weights[dot(point_at(g.row.space, i), g.row.b)];
      if constexpr (g.biased != 0) value += io.biases[dot(point_at(g.row.space, i), g.row.b)];
      write<K>(at, io, i, value);
    }
  }
};

}  // namespace constshape::detail
