#pragma once

#include <constshape/plan/network.hpp>
#include <constshape/stream/derivation.hpp>

#include <cstdint>

namespace constshape {
namespace detail {

/// A declaration, as `Declared` is.
template <class Net, Axis Time, std::int64_t Hop>
struct Streamed {
  static constexpr bool follows_error = is_invalid<Net>;

  static constexpr void trace(Graph& graph) {
    if constexpr (!follows_error) {
      constexpr GraphView clip = graph_of<typename Net::Declaration>;
      const Derivation derivation(graph, clip, Time, Hop);
    }
  }

  struct Timing {
    std::int64_t warm_up = 0;
    std::int64_t latency = 0;
  };

  static constexpr FrozenList<Timing, Net::output_count> timings() {
    constexpr GraphView clip = graph_of<typename Net::Declaration>;
    Graph graph;
    const Derivation derivation(graph, clip, Time, Hop);
    List<Timing> list;
    for (const Flow& end : derivation.ends) list.push_back({end.lag, (end.lag / larger(1, end.frames) + 1) * Hop});
    return FrozenList<Timing, Net::output_count>(list);
  }
};

template <class D>
inline constexpr auto timings_of = D::timings();

template <class Net, Axis Time, std::int64_t Hop>
struct ValidStream : ValidNetwork<Streamed<Net, Time, Hop>> {
  using Clip = Net;                         ///< The network that it is derived from, whose `Weights` it can take.
  static constexpr std::int64_t hop = Hop;  ///< The input frames of one run.

  /// `warm_up_at` and `warm_up` are the frames that an output, or the first, gives before those of the clip. Drop them.
  template <int Index, class Port = Report<PortAt<Streamed<Net, Time, Hop>, true, Index>>>
  static constexpr std::int64_t warm_up_at =
      timings_of<Streamed<Net, Time, Hop>>.items[Port::failed ? 0 : Index].warm_up;
  static constexpr std::int64_t warm_up = warm_up_at<0>;

  /// `latency_at` and `latency` are the input frames that must arrive before an output, or the first, gives the clip's
  /// first frame. They are a whole number of hops.
  template <int Index, class Port = Report<PortAt<Streamed<Net, Time, Hop>, true, Index>>>
  static constexpr std::int64_t latency_at =
      timings_of<Streamed<Net, Time, Hop>>.items[Port::failed ? 0 : Index].latency;
  static constexpr std::int64_t latency = latency_at<0>;
};

template <class Net, Axis Time, std::int64_t Hop,
          bool Valid = outline<Streamed<Net, Time, Hop>>.valid && !is_invalid<Net>>
struct Streaming : Traced<Streamed<Net, Time, Hop>> {
  using Network = InvalidNetwork;
};

template <class Net, Axis Time, std::int64_t Hop>
struct Streaming<Net, Time, Hop, true> : Traced<Streamed<Net, Time, Hop>> {
  using Network = ValidStream<Net, Time, Hop>;
};

template <class Net, Axis Time>
struct LeastHop {
  static constexpr GraphView clip = graph_of<typename Net::Declaration>;
  static constexpr bool failed = !is_invalid<Net> && clip[0].shape.position(Time) < 0;
  static constexpr std::int64_t value = is_invalid<Net> ? 1 : least_hop(clip, Time);
  static constexpr Fault fault() { return StreamFaults{clip, Time, 1}.of_request(); }
};

}  // namespace detail

/// The network that gives the values of `Net` while it takes only `Hop` frames along `Time` in each run. It keeps what
/// it needs of the past as state. If `Net` needs the whole clip, or the hop does not suit it, that is one error, here.
template <class Net, Axis Time, std::int64_t Hop>
using Stream = typename detail::Report<detail::Streaming<Net, Time, Hop>>::Network;

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes an unnamed axis for one
/// What the error of that `Stream` would say, as a value. Its kind is `none` if there is no fault.
template <class Net, Axis Time, std::int64_t Hop>
inline constexpr Fault stream_fault = detail::Traced<detail::Streamed<Net, Time, Hop>>::fault();

/// The least hop of a `Stream` of this network: the product of its strides along `Time`. Any multiple will do too.
template <class Net, Axis Time>
inline constexpr std::int64_t least_hop = detail::Report<detail::LeastHop<Net, Time>>::value;
// NOLINTEND(modernize-avoid-c-style-cast)

}  // namespace constshape
