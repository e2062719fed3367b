#pragma once

// Int8 layers that work along some axes.

#include <constshape/primitives/int8_records.hpp>
#include <constshape/primitives/rows.hpp>

#include <cstdint>

namespace constshape::detail {

struct Int8Rows : Rows {
  constexpr bool lanewise() const { return false; }

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static int read(const Point& at, const Operands& io, int index) {
    constexpr auto g = K::value();
    return io.in<std::int8_t>()[dot(at, g.a) + dot(point_at(g.row.space, index), g.row.a)];
  }

  template <class K>
  CONSTSHAPE_DETAIL_FORMULA static void write(const Point& at, const Operands& io, int index, std::int8_t value) {
    constexpr auto g = K::value();
    io.out<std::int8_t>()[dot(at, g.out) + dot(point_at(g.row.space, index), g.row.out)] = value;
  }
};

/// A mean or a sum if it adds; else the largest or the smallest element.
struct Int8Reduce : Int8Rows {
  Arithmetic arithmetic = Arithmetic::add;

  template <class K, class V, class Team = Alone>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io, const Team& team = {}) {
    constexpr Int8Reduce g = K::value();
    const int total = fold<K, g.arithmetic>(team, [&](int i) { return read<K>(at, io, i); });
    if (!team.writes || team.rank != 0) return;
    if constexpr (g.arithmetic == Arithmetic::add)
      write<K>(at, io, 0, MeanRecord{io.records.head}.result(total, volume(g.row.space)));
    else
      write<K>(at, io, 0, static_cast<std::int8_t>(total));
  }
};

struct Int8Argmax : Int8Rows {
  template <class K, class V, class Team = Alone>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io, const Team& team = {}) {
    constexpr Int8Argmax g = K::value();
    constexpr int length = volume(g.row.space);
    const int largest = fold<K, Arithmetic::max>(team, [&](int i) { return read<K>(at, io, i); });
    const int first =
        fold<K, Arithmetic::min>(team, [&](int i) { return read<K>(at, io, i) == largest ? i : int{length}; });
    if (team.writes && team.rank == 0) io.out<std::int32_t>()[dot(at, g.out)] = first;
  }
};

struct Int8Softmax : Int8Rows {
  template <class K, class V, class Team = Alone>
  CONSTSHAPE_DETAIL_FORMULA static void compute(Point at, const Operands& io, const Team& team = {}) {
    constexpr int length = volume(K::value().row.space);
    const SoftmaxRecord record{io.records.head};
    // The total needs 64 bits, and a team combines values of one type only.
    const auto largest =
        static_cast<int>(fold<K, Arithmetic::max>(team, [&](int i) { return std::int64_t{read<K>(at, io, i)}; }));
    const auto distance = [&](int i) { return largest - read<K>(at, io, i); };
    const SoftmaxRecord::Reciprocal scale = SoftmaxRecord::reciprocal(
        fold<K, Arithmetic::add>(team, [&](int i) { return std::int64_t{record.term(distance(i))}; }));
    for (int i = team.rank; team.writes && i < length; i += Team::size)
      write<K>(at, io, i, record.result(distance(i), scale));
  }
};

}  // namespace constshape::detail
