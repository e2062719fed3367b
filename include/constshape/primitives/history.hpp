#pragma once

// A ring buffer of a stream's latest frames.

#include <constshape/primitives/frame_choice.hpp>
#include <constshape/primitives/geometry.hpp>
#include <constshape/primitives/index_maps.hpp>
#include <constshape/primitives/int8_records.hpp>
#include <constshape/primitives/pointwise.hpp>
#include <constshape/primitives/team.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape::detail {

/// The loops are over one frame. Its strides in the ring are `b`: those of a channels-last frame, whatever the plan.
template <class T>
struct History : Loops {
  FrameChoice choice;
  int frames = 1;  ///< New in each run.
  int in_step = 0;
  int out_step = 0;

  constexpr int tasks() const { return 1; }
  constexpr int width() const { return volume(space) * (frames > choice.run_length ? frames : choice.run_length); }

  template <class K, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void cooperate(Team team, int /*task*/, const Operands& io) {
    constexpr History g = K::value();
    constexpr FrameChoice c = g.choice;
    constexpr auto settled = static_cast<std::uint32_t>(c.pads != 0 ? c.clip_start + c.kept : 0);
    auto* const header = io.kept<RingHeader>();
    const Ring ring{reinterpret_cast<T*>(header + 1), oldest_slot<c.kept, g.frames>(header->oldest)};
    const std::uint32_t age = header->age;
    bool starting = false;
    if constexpr (settled > 0) starting = age < settled;

    if (starting)
      give_with_padding<K>(team, ring, c.clip_start + c.kept - static_cast<int>(age), io);
    else
      give<K>(team, ring, io);

    constexpr int fresh = g.frames < c.kept ? g.frames : c.kept;
    in_ring<K, fresh>(ring, 0, [&](T* slot, int done, int count) {
      move<K, Side::ring, Side::input>(team, slot, io.in<T>() + (g.frames - fresh + done) * K::value().in_step, count);
    });
    team.each(1, [&](int /*only*/) {
      constexpr int kept = K::value().choice.kept;
      constexpr int hop = K::value().frames;
      if constexpr (hop < kept) header->oldest = static_cast<std::uint32_t>(wrapped<kept>(ring.oldest + hop));
      if (starting) header->age = age + std::uint32_t{hop};
    });
  }

 private:
  enum class Side : std::uint8_t { input, ring, output };

  struct Ring {
    T* slots;
    int oldest;
  };

  template <int Kept, int Frames>
  CONSTSHAPE_DETAIL_FORMULA static int oldest_slot([[maybe_unused]] std::uint32_t stored) {
    if constexpr (Frames >= Kept)
      return 0;
    else
      return stored < std::uint32_t{Kept} ? static_cast<int>(stored) : 0;
  }

  template <int Kept>
  CONSTSHAPE_DETAIL_FORMULA static int wrapped(int slot) {
    return slot < Kept ? slot : slot - Kept;
  }

  /// Calls `visit(slot, frames before it, frames)` for the one or two stretches that kept frames from `first` on fill.
  template <class K, int Count, class Visit>
  CONSTSHAPE_DETAIL_FORMULA static void in_ring(const Ring& ring, int first, const Visit& visit) {
    constexpr int kept = K::value().choice.kept;
    constexpr int size = volume(K::value().space);
    const int slot = wrapped<kept>(ring.oldest + first);
    if constexpr (Count > 1) {
      if (slot + Count > kept) {
        visit(ring.slots + slot * size, 0, kept - slot);
        visit(ring.slots, kept - slot, slot + Count - kept);
        return;
      }
    }
    if constexpr (Count > 0) visit(ring.slots + slot * size, 0, Count);
  }

  template <class K, Side S>
  CONSTSHAPE_DETAIL_FORMULA static constexpr int offset(int frame, int element) {
    constexpr History g = K::value();
    const Point at = point_at(g.space, element);
    if constexpr (S == Side::ring) return frame * volume(g.space) + dot(at, g.b);
    return S == Side::input ? frame * g.in_step + dot(at, g.a) : frame * g.out_step + dot(at, g.out);
  }

  /// Whether frames lie there as they do in the ring.
  constexpr bool is_packed(Side side) const {
    const int step = side == Side::input ? in_step : out_step;
    return side == Side::ring || ((side == Side::input ? a : out) == b && (step == 0 || step == volume(space)));
  }

  template <class K, Side S>
  static constexpr bool packed = K::value().is_packed(S);

  template <class K, Side To, Side From, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void move(Team team, T* to, const T* from, int count) {
    constexpr int size = volume(K::value().space);
    if constexpr (packed<K, To> && packed<K, From>)
      team.copy(to, from, count * size);
    else
      team.each(count * size,
                [&](int i) { to[offset<K, To>(i / size, i % size)] = from[offset<K, From>(i / size, i % size)]; });
  }

  /// The runs that lie wholly in the ring come first, then one that may end among the new frames, and then the rest.
  template <class K, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void give(Team team, const Ring& ring, const Operands& io) {
    constexpr History g = K::value();
    constexpr FrameChoice c = g.choice;
    constexpr int room = c.kept - c.first - c.run_length;
    constexpr int fitting = room < 0 ? 0 : (c.runs == 1 ? 1 : room / c.spacing + 1);
    constexpr int old_runs = fitting < c.runs ? fitting : c.runs;
    constexpr int left = c.kept - c.first - old_runs * c.spacing;
    constexpr int split = old_runs < c.runs && left > 0 ? left : 0;
    for (int run = 0; run < c.runs; ++run) {
      T* const to = io.out<T>() + run * c.run_length * g.out_step;
      const int first = c.first + run * c.spacing;
      const auto from_ring = [&](const T* slot, int done, int count) {
        move<K, Side::output, Side::ring>(team, to + done * K::value().out_step, slot, count);
      };
      if (run < old_runs) {
        in_ring<K, c.run_length>(ring, first, from_ring);
      } else if (run == old_runs && split > 0) {
        in_ring<K, split>(ring, first, from_ring);
        move<K, Side::output, Side::input>(team, to + split * g.out_step, io.in<T>(), c.run_length - split);
      } else {
        move<K, Side::output, Side::input>(team, to, io.in<T>() + (first - c.kept) * g.in_step, c.run_length);
      }
    }
  }

  /// For the first runs of a stream. The clip starts at the frame `start`.
  template <class K, class Team>
  CONSTSHAPE_DETAIL_FORMULA static void give_with_padding(Team team, const Ring& ring, int start, const Operands& io) {
    constexpr int count = K::value().choice.runs * K::value().choice.run_length * volume(K::value().space);
    team.each(count, [&](int i) {
      constexpr History g = K::value();
      constexpr FrameChoice c = g.choice;
      const int frame = i / volume(g.space);
      const int element = i % volume(g.space);
      const int wanted = c.first + frame / c.run_length * c.spacing + frame % c.run_length;
      const int in_clip = padded_source(c.mode, wanted - start, max_engine_elements);
      const int source = start + in_clip;
      T value{};
      if (in_clip >= 0 && source < c.kept)
        value = ring.slots[offset<K, Side::ring>(wrapped<c.kept>(ring.oldest + source), element)];
      else if (in_clip >= 0 && source < c.kept + g.frames)
        value = io.in<T>()[offset<K, Side::input>(source - c.kept, element)];
      else if constexpr (std::is_same_v<T, std::int8_t>)
        value = PadRecord{io.records.head}.element();
      else
        value = converted<T>(c.value);
      io.out<T>()[offset<K, Side::output>(frame, element)] = value;
    });
  }
};

}  // namespace constshape::detail
