#pragma once

#include <constshape/diagnostics/error.hpp>
#include <constshape/graph/lookup.hpp>
#include <constshape/graph/trace.hpp>
#include <constshape/hints/hints.hpp>
#include <constshape/plan/plan.hpp>

#include <cstdint>
#include <type_traits>

namespace constshape {
namespace detail {

template <std::int64_t Bytes>
struct ArenaCheck {
  static constexpr std::int64_t bytes = Bytes;
  static constexpr bool failed = bytes > max_bytes;
  static constexpr Fault fault() {
    return make_fault(FaultKind::overflow,
                      {"the arena of ", say(bytes, Label::got), " bytes overflows the ", say(max_bytes, Label::limit),
                       " that the target can address. Use a smaller input."});
  }
};

template <class D>
struct ValidNetwork {
  using Declaration = D;  ///< Not part of the interface.

  static constexpr int input_count = outline<D>.totals.inputs;          ///< The tensors that it takes.
  static constexpr int output_count = outline<D>.totals.outputs.count;  ///< Those that it gives.

  /// Trainable values. Shared ones count once.
  static constexpr std::int64_t parameters = outline<D>.totals.parameters;
  /// Batch norm's moving means and variances.
  static constexpr std::int64_t statistics = outline<D>.totals.statistics;
  /// Multiply-accumulates of convolutions, dense layers, products and attention. Taps on padding and masked keys count.
  static constexpr std::int64_t macs = outline<D>.totals.macs;
  /// All the working memory of the portable kernels, inputs and outputs included. It may shrink in later releases.
  static constexpr std::int64_t arena_bytes = Report<ArenaCheck<tight_arena_of<D>.bytes>>::bytes;

  /// What its layers keep from one run to the next. Each engine has that much beside its arena.
  static constexpr std::int64_t state_bytes = outline<D>.totals.state * state_word_bytes;

  /// `InputAt` and `OutputAt` are shapes, or an `Of` if the elements are not float. `Input` and `Output` are the first.
  template <int Index>
  using InputAt = typename Report<PortAt<D, false, Index>>::Type;
  template <int Index>
  using OutputAt = typename Report<PortAt<D, true, Index>>::Type;
  using Input = InputAt<0>;
  using Output = OutputAt<0>;

  /// The same, for the input or the output of this name: `Buffer<float, Net::Port<"left">>`.
  template <Literal Wanted>
  using Port = typename Report<PortByName<D, Wanted, true, true>>::Type;

  /// `input_index` and `output_index` give the place of the input or the output of this name.
  template <Literal Wanted, class = typename Report<PortByName<D, Wanted, true, false>>::Done>
  static constexpr int input_index = PortByName<D, Wanted, true, false>::index;
  template <Literal Wanted, class = typename Report<PortByName<D, Wanted, false, true>>::Done>
  static constexpr int output_index = PortByName<D, Wanted, false, true>::index;

  /// `Shape` and `Element` are the shape and the element type of a named layer's result: `Net::Shape<"conv1">`.
  template <Literal Wanted>
  using Shape = ShapeOf<typename Report<ByName<D, Wanted>>::Type>;
  template <Literal Wanted>
  using Element = ElementOf<typename Report<ByName<D, Wanted>>::Type>;
};

constexpr Tensor pass_through(Tensor x) { return x; }

/// Stands in for a network after its error. Engines accept it and any arguments, so that no second error follows.
struct InvalidNetwork {
  using Declaration = Declared<pass_through, UnknownShape>;

  static constexpr auto input_count = stand_in::unknown_count;
  static constexpr auto output_count = stand_in::unknown_count;
  static constexpr auto parameters = stand_in::unknown_count;
  static constexpr auto statistics = stand_in::unknown_count;
  static constexpr auto macs = stand_in::unknown_count;
  static constexpr auto arena_bytes = stand_in::unknown_count;
  static constexpr auto state_bytes = stand_in::unknown_count;

  // Of a stream.
  using Clip = InvalidNetwork;
  static constexpr auto hop = stand_in::unknown_count;
  static constexpr auto warm_up = stand_in::unknown_count;
  static constexpr auto latency = stand_in::unknown_count;
  template <int>
  static constexpr auto warm_up_at = stand_in::unknown_count;
  template <int>
  static constexpr auto latency_at = stand_in::unknown_count;

  template <int>
  using InputAt = UnknownShape;
  template <int>
  using OutputAt = UnknownShape;
  using Input = UnknownShape;
  using Output = UnknownShape;
  template <Literal>
  using Port = UnknownShape;
  template <Literal>
  static constexpr int input_index = 0;
  template <Literal>
  static constexpr int output_index = 0;
  template <Literal>
  using Shape = UnknownShape;
  template <Literal>
  using Element = float;
};

template <class Net>
inline constexpr bool is_invalid = std::is_same_v<Net, InvalidNetwork>;

/// After an error of its own in the function, nvcc has no value for the outline, and then takes the general case.
template <class D, bool Valid = outline<D>.valid && !D::follows_error>
struct NetworkOf {
  using Type = InvalidNetwork;
};

template <class D>
struct NetworkOf<D, true> {
  using Type = ValidNetwork<D>;
};

template <auto Function, class... Inputs>
struct Checking : Hinted<Declared<Function, Inputs...>> {
  using Network = typename NetworkOf<Declared<Function, Inputs...>>::Type;
};

}  // namespace detail

/// The network that `Function` declares for these inputs. A fault in it is one compiler error, here.
template <auto Function, class... Inputs>
using Network = typename detail::Report<detail::Checking<Function, Inputs...>>::Network;

/// Whether `Network<Function, Inputs...>` would compile.
template <auto Function, class... Inputs>
inline constexpr bool valid = detail::outline<detail::Declared<Function, Inputs...>>.valid;

/// What its error would say, as a value. Its kind is `none` if there is no fault.
template <auto Function, class... Inputs>
inline constexpr Fault fault = detail::Hinted<detail::Declared<Function, Inputs...>>::fault();

}  // namespace constshape
