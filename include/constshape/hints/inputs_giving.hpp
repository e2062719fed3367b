#pragma once

// The inputs for which a network gives a wanted output. Unless a block reads the size, an output is taken never to
// shrink when its input grows.

#include <constshape/diagnostics/error.hpp>
#include <constshape/hints/accepted_sizes.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>

namespace constshape {

/// What `inputs_giving` gives.
struct InputsGiving {
  std::optional<ShapeValue> smallest{};     ///< Empty if no input gives that output.
  std::optional<ShapeValue> largest{};      ///< Empty too if there is no largest, as before a global pool.
  SizeSet sizes[detail::max_spatial_rank];  ///< Not part of the interface: use `along`.

  /// The sizes along D, H or W.
  constexpr SizeSet along(Axis axis) const {
    for (int i = 0; i < detail::max_spatial_rank; ++i)
      if (detail::size_axes[i] == axis) return sizes[i];
    return {};
  }
};

namespace detail {

constexpr ShapeValue output_of(const Graph& graph) {
  return graph.fault() ? ShapeValue{} : graph.view()[graph.view().output(0)].shape;
}

template <class Declaration>
constexpr ShapeValue first_output(const Overrides& overrides) {
  Graph graph(overrides);
  Declaration::trace(graph);
  return output_of(graph);
}

/// The positions of the output that change with one axis of the input.
template <class Declaration>
constexpr AxisSet moved_by(const SizeLine& line, const SizeSet& sizes) {
  const ShapeValue least = first_output<Declaration>(line.at(sizes.first));
  ShapeValue most;
  for (std::int64_t reach = PatternSearch::horizon; most.rank() != least.rank() && reach > 0;
       reach /= 4)  // It may overflow.
    most = first_output<Declaration>(line.at(sizes.at_most(line.start() + reach).value_or(sizes.first)));
  AxisSet moved = 0;
  for (int i = 0; i < least.rank(); ++i) moved |= least[i] != most[i] ? only(i) : 0;
  return moved;
}

/// The number of elements in the output, if the positions that move have the wanted extents.
template <class Declaration>
constexpr std::int64_t wanted_count(const SizeLine& line, AxisSet moved, const ShapeValue& wanted) {
  ShapeValue output = first_output<Declaration>({line.declared, line.working});
  for (int i = 0; i < output.rank(); ++i)
    if (has(moved, i)) output[i] = wanted[i];
  return output.size();
}

/// Bisects the sizes that work along one axis, for those that give an output of `count` elements.
template <class Accepted>
struct OutputSearch {
  static constexpr std::int64_t largest = std::int64_t{1} << 31;

  std::int64_t count = 0;  ///< 0 if this axis has no bearing on the output.

  constexpr SizeSet solve(const auto& ask) const {
    const SizeSet& sizes = Accepted::sizes;
    if (count == 0) return sizes;
    if (Accepted::partial)
      return Accepted::replay.search.those_nearby([&](std::int64_t size) {
        return sizes.contains(size) && ask(Accepted::line.at(size), [this](const Graph& graph) {
                                         return !graph.fault() && output_of(graph).size() == count ? Answer::yes
                                                                                                   : Answer::no;
                                       }) == Answer::yes;
      });
    const auto gives_at_most = [&](std::int64_t most, std::int64_t size) {
      return ask(Accepted::line.at(sizes.at_most(size).value_or(sizes.first)), [most](const Graph& graph) {
               const bool fits = !graph.fault() && output_of(graph).size() <= most;
               return fits ? Answer::yes : Answer::no;
             }) == Answer::yes;
    };
    const auto last_giving_at_most = [&](std::int64_t most) {
      std::int64_t yes = sizes.first - 1;
      std::int64_t no = Accepted::line.start();
      for (; no < largest && gives_at_most(most, no); no *= 2) yes = no;
      return bisect(yes, no, [&](std::int64_t size) { return gives_at_most(most, size); });
    };
    const std::int64_t too_small = last_giving_at_most(count - 1);
    return sizes.between(too_small + 1, last_giving_at_most(count));
  }
};

/// Along one axis, which the input may lack.
template <class From, class Wanted, int Place, bool = From::search.found && From::declared.along[Place] != 0>
struct OutputLine {
  static constexpr bool failed = false;
  static constexpr bool partial = false;
  static constexpr AxisSet moved = 0;
  static constexpr bool is_cut_off() { return false; }
  static constexpr SizeSet sizes() { return {}; }
  static constexpr bool accepts(const Size& /*size*/) { return true; }
  static constexpr Fault fault() { return {}; }
};

template <class From, class Wanted, int Place>
struct OutputLine<From, Wanted, Place, true> {
  using D = typename From::D;
  using Accepted = Pattern<From, Place>;
  static constexpr bool partial = Accepted::partial;
  static constexpr AxisSet moved = Accepted::failed ? 0 : moved_by<D>(Accepted::line, Accepted::sizes);
  static constexpr auto replay =
      finished<D, Replay<OutputSearch<Accepted>>{
                      {moved == 0 && !partial ? 0 : wanted_count<D>(Accepted::line, moved, Wanted::value)}}>();
  static constexpr bool failed = Accepted::failed || !replay.solved;

  static constexpr SizeSet sizes() { return replay.result(); }
  static constexpr bool accepts(const Size& size) {
    return Accepted::sizes.contains(size.along[Place]) || !Accepted::sizes.covers(size.along[Place]);
  }

  /// Whether the sizes that give the output may go on past those that were traced.
  static constexpr bool is_cut_off() {
    const SizeSet& all = Accepted::sizes;
    const SizeSet found = sizes();
    return moved != 0 && ((found.first == all.first && !all.covers(all.first - all.period)) ||
                          (found.last == all.last && !all.covers(all.last.value_or(0) + all.period)));
  }

  static constexpr Fault fault() { return Accepted::fault(); }
};

template <class From, class Wanted>
struct InputsGivingQuery {
  using Depth = OutputLine<From, Wanted, 0>;
  using Height = OutputLine<From, Wanted, 1>;
  using Width = OutputLine<From, Wanted, 2>;
  static constexpr AxisSet shared = (Depth::moved & Height::moved) | ((Depth::moved | Height::moved) & Width::moved);
  static constexpr bool gave_up = Depth::failed || Height::failed || Width::failed;

  /// Whether the axes can grow together where they cannot alone, as those of a square do.
  static constexpr bool are_tied() {
    for (std::int64_t less = 0; less < 2 && From::search.found; ++less) {
      Size twice = From::search.size;
      for (std::int64_t& extent : twice.along) extent = larger(0, 2 * extent - less);
      if (!(Depth::accepts(twice) && Height::accepts(twice) && Width::accepts(twice)) &&
          first_output<typename From::D>({From::declared, twice}).rank() > 0)
        return true;
    }
    return false;
  }

  static constexpr InputsGiving solution() {
    InputsGiving inputs{.sizes = {Depth::sizes(), Height::sizes(), Width::sizes()}};
    Size smallest;
    Size largest;
    bool bounded = true;
    for (int i = 0; i < max_spatial_rank; ++i) {
      if (From::declared.along[i] == 0) continue;
      if (inputs.sizes[i].empty()) return InputsGiving{};
      smallest.along[i] = inputs.sizes[i].first;
      largest.along[i] = inputs.sizes[i].last.value_or(0);
      bounded = bounded && largest.along[i] > 0;
    }
    if (!gives_wanted(smallest)) return InputsGiving{};
    inputs.smallest = std::optional(resized(From::image, smallest));
    if (bounded) inputs.largest = std::optional(resized(From::image, largest));
    return inputs;
  }

  /// Where only some sizes were traced, finding none does not show that there is none.
  static constexpr bool is_out_of_reach() {
    if (!(Depth::partial || Height::partial || Width::partial) || had_error<ShapeOf<Wanted>>) return false;
    const InputsGiving inputs = solution();
    return !inputs.smallest || Depth::is_cut_off() || Height::is_cut_off() || Width::is_cut_off() ||
           (inputs.largest && !gives_wanted(size_of(*inputs.largest)));
  }

  static constexpr bool gives_wanted(const Size& size) {
    return first_output<typename From::D>({From::declared, size}) == Wanted::value;
  }

  static constexpr bool failed = From::failed || gave_up || shared != 0 || are_tied() || is_out_of_reach();

  static constexpr Fault fault() {
    if (From::failed) return From::fault();
    if (gave_up) return Depth::failed ? Depth::fault() : (Height::failed ? Height::fault() : Width::fault());
    if (shared == 0 && !are_tied())
      return make_fault(
          FaultKind::unsolved,
          {"a block reads the size, so only sizes near ", say(resized(From::image, From::search.size), Label::got),
           " were traced, and they do not settle which give ", say(Wanted::value, Label::expected),
           ". Give an input nearer to the answer, or ask about the network without that block."});
    if (shared == 0)
      return make_fault(FaultKind::unsolved,
                        {"the sizes that work along one ", say("axis", Label::option),
                         " depend on another, as in a square. Ask about the network without that rule."});
    const ShapeValue output = first_output<typename From::D>({From::declared, From::search.size});
    return make_fault(
        FaultKind::unsolved,
        {"two axes of the input both change ", say(output.axis_at(first_of(shared) % max_rank)), " of the output, ",
         say(output), ". Ask about the part of the network before its flatten or reshape."});
  }

  static constexpr auto answer() {
    if constexpr (failed || !From::search.found || had_error<ShapeOf<Wanted>>)
      return UnknownSizes<>{};
    else
      return solution();
  }
};

}  // namespace detail

/// The InputsGiving for which the first output of `Function` has the shape `Wanted`.
template <auto Function, StaticShape Wanted, class... Inputs>
inline constexpr auto inputs_giving =
    detail::Report<detail::InputsGivingQuery<detail::Foothold<Function, Inputs...>, Wanted>>::answer();

}  // namespace constshape
