#pragma once

// The arguments of `run` by name: a Hana map from strings to tensors.

#include <constshape/backends/common/index_status.hpp>
#include <constshape/graph/lookup.hpp>
#include <constshape/plan/runnable.hpp>

#include <boost/hana/at_key.hpp>
#include <boost/hana/contains.hpp>
#include <boost/hana/length.hpp>
#include <boost/hana/map.hpp>
#include <boost/hana/pair.hpp>
#include <boost/hana/string.hpp>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace constshape {
namespace detail {

/// Hana's containers hold copies, so a buffer goes in by its address. A pointer to bare elements has no size.
template <class T>
concept Address = std::is_pointer_v<T> && !std::is_scalar_v<std::remove_pointer_t<T>>;

/// A std::reference_wrapper, whose header is heavy.
template <class T>
concept Wrapper = requires(const T& reference) {
  { reference.get() } -> std::same_as<typename T::type&>;
};

template <class Value>
constexpr auto& unwrapped(Value& value) {
  if constexpr (Address<Value>)
    return *value;
  else if constexpr (Wrapper<std::remove_const_t<Value>>)
    return value.get();
  else
    return value;
}

template <class Spelling, std::size_t... I>
boost::hana::string<Spelling::text[I]...> spell(std::index_sequence<I...> /*characters*/);

template <class Spelling>
using HanaString = decltype(spell<Spelling>(std::make_index_sequence<Spelling::text.size()>{}));

template <Literal Name>
struct LiteralSpelling {
  static constexpr std::string_view text = Name.view();
};

template <class D, int Port>
struct PortSpelling {
  static constexpr std::string_view text = graph_of<D>.port_name(Port);
};

template <class D, int Port>
using PortKey = HanaString<PortSpelling<D, Port>>;

template <class Map>
concept PortMap = std::same_as<boost::hana::tag_of_t<Map>, boost::hana::map_tag>;

template <char... Name>
struct MissingKey {
  static constexpr bool failed = true;
  static constexpr char name[] = {Name..., '\0'};
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_map,
                      {"the map lacks the key `", say(name, Label::expected), "`. Add it, or correct its spelling."});
  }
};

template <bool IsInput, int Index>
struct Nameless {
  static constexpr bool failed = true;
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_map,
                      {IsInput ? "input " : "output ", say(Index, Label::value),
                       " has no name of its own. Name it with ", IsInput ? "NamedInput." : "named_output."});
  }
};

template <char... Name>
struct CopiedOutput : MissingKey<Name...> {
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_map, {"the map holds a copy of `", say(CopiedOutput::name, Label::output),
                                             "`, so the result would be lost. Add it with port<name>(buffer)."});
  }
};

template <class Check, char... Name>
struct AtKey : MissingKey<Name...> {
  static constexpr bool failed = Check::failed;
  static constexpr Fault fault() { return locate(Check::fault(), "", AtKey::name, {}); }
};

template <int Got, int Expected>
struct KeyCount {
  static constexpr bool failed = Got != Expected;
  static constexpr Fault fault() {
    return make_fault(FaultKind::wrong_map,
                      {"the map has ", say(Got, Label::got), " keys, and the network ", say(Expected, Label::expected),
                       " inputs and outputs. Remove the others."});
  }
};

template <class Value>
constexpr bool refers_elsewhere() {
  if constexpr (Adapted<Value> && !Shaped<Value>)
    return AdapterOf<Value>::borrows || AdapterOf<Value>::shares;
  else
    return std::is_pointer_v<Value> || Wrapper<Value> || is_view<Value>;
}

template <class D, int Port, bool DeviceAllowed, char... Name>
auto check_key([[maybe_unused]] auto& map, boost::hana::string<Name...> /*key*/) {
  using Key = boost::hana::string<Name...>;
  constexpr int inputs = outline<D>.totals.inputs;
  if constexpr (find_port(graph_of<D>, PortSpelling<D, Port>::text, 0, graph_of<D>.ports()) != Port) {
    return Nameless<(Port < inputs), (Port < inputs ? Port : Port - inputs)>{};
  } else if constexpr (!decltype(boost::hana::contains(map, Key{}))::value) {
    return MissingKey<Name...>{};
  } else if constexpr (auto& value = boost::hana::at_key(map, Key{});
                       Port < inputs || refers_elsewhere<std::remove_cvref_t<decltype(value)>>()) {
    return AtKey<typename PortCheck<D, Port, decltype(unwrapped(value)), DeviceAllowed>::Type, Name...>{};
  } else {
    return CopiedOutput<Name...>{};
  }
}

template <class Net>
using PortNumbers = std::make_integer_sequence<int, graph_of<typename Net::Declaration>.ports()>;

template <class Net, bool DeviceAllowed, class Map, int... Port>
auto check_map([[maybe_unused]] Map& map, std::integer_sequence<int, Port...> /*ports*/) {
  using D = typename Net::Declaration;
  if constexpr (is_invalid<Net> || !PortMap<Map>)  // nvcc 12.2 works out a result before it tests a constraint.
    return Passed{};
  else
    return typename FirstFailure<decltype(check_key<D, Port, DeviceAllowed>(map, PortKey<D, Port>{}))...,
                                 KeyCount<decltype(boost::hana::length(map))::value, sizeof...(Port)>>::Type{};
}

/// What `run` returns, which holds nothing. As a result it is completed at the call, so that its error does not print
/// the function, and with it the map's very long type.
template <class Net, bool DeviceAllowed, class Map>
using MapReport = Report<decltype(check_map<Net, DeviceAllowed>(std::declval<Map&>(), PortNumbers<Net>{}))>;

/// A status whose type completes a `MapReport`.
template <class Base, class Reported>
struct [[nodiscard]] StatusAfter : Base {
  using Done = typename Reported::Done;
  StatusAfter(Base status = {}) : Base(std::move(status)) {}
};

/// What `run` returns for a map on the host.
template <class Net, class Map>
using MapResult = std::conditional_t<!std::is_void_v<RunResult<Net>>,
                                     StatusAfter<IndexStatus, MapReport<Net, false, Map>>, MapReport<Net, false, Map>>;

/// Calls `f` with the inputs and then the outputs.
template <class Net, class Map, class F, int... Port>
constexpr auto in_port_order(Map& map, std::integer_sequence<int, Port...> /*ports*/, const F& f) {
  return f(unwrapped(boost::hana::at_key(map, PortKey<typename Net::Declaration, Port>{}))...);
}

/// Runs an engine for the host on a map. The caller's result has reported any fault.
template <class Net, class Map>
MapResult<Net, Map> run_on_map([[maybe_unused]] auto& engine, [[maybe_unused]] std::remove_reference_t<Map>& map) {
  if constexpr (!MapReport<Net, false, Map>::failed && !is_invalid<Net>) {
    const auto run = [&](auto&... each) { return engine.run(each...); };
    if constexpr (has_checked_indices<typename Net::Declaration>)
      return in_port_order<Net>(map, PortNumbers<Net>{}, run);
    else
      in_port_order<Net>(map, PortNumbers<Net>{}, run);
  }
  return {};
}

}  // namespace detail

/// An entry for the map that `run` takes: `hana::make_map(port<"left">(image), ...)`. It refers to a tensor that has a
/// name, and holds a temporary one.
template <detail::Literal Name, class Tensor>
constexpr auto port(Tensor&& tensor) {
  constexpr detail::HanaString<detail::LiteralSpelling<Name>> key{};
  if constexpr (std::is_lvalue_reference_v<Tensor>)
    return boost::hana::make_pair(key, &tensor);
  else
    return boost::hana::make_pair(key, std::forward<Tensor>(tensor));
}

}  // namespace constshape
