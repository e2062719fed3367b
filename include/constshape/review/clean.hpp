#pragma once

// A network's findings, and which of them a review counts.

#include <constshape/diagnostics/error.hpp>
#include <constshape/graph/lookup.hpp>
#include <constshape/review/frozen.hpp>
#include <constshape/review/stand_ins.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace constshape {
namespace detail {

using KindSet = std::uint64_t;

constexpr KindSet kind_set(FindingKind kind) { return KindSet{1} << static_cast<unsigned>(kind); }

struct Ruling {
  KindSet forbidden = 0;
  KindSet waived = 0;
  std::string_view layer{};
};

/// A pattern that ends in * matches every name that starts with the rest.
constexpr bool name_matches(std::string_view pattern, std::string_view name) {
  return pattern == name || (pattern.ends_with('*') && name.starts_with(pattern.substr(0, pattern.size() - 1)));
}

constexpr bool is_counted(const Finding& finding, std::span<const Ruling> rules) {
  const KindSet kind = kind_set(finding.kind);
  bool forbidden = finding.severity() == Severity::warning;
  for (const Ruling& rule : rules) {
    if ((rule.waived & kind) != 0 && name_matches(rule.layer, finding.layer)) return false;
    forbidden = forbidden || (rule.forbidden & kind) != 0;
  }
  return forbidden;
}

/// The place of the first waiver that names no layer, and so is misspelt or out of date. Else -1.
constexpr int stray_waiver(const GraphView& graph, std::span<const Ruling> rules) {
  for (const Ruling& rule : rules) {
    int id = 0;
    while (rule.waived != 0 && id < graph.size() && !name_matches(rule.layer, name_or_kind(graph, graph[id]))) ++id;
    if (id == graph.size()) return static_cast<int>(&rule - rules.data());
  }
  return -1;
}

/// How many findings count, and the place of the first.
struct Objections {
  int count = 0;
  int first = 0;
};

constexpr Objections judge(std::span<const Finding> findings, std::span<const Ruling> rules) {
  Objections objections;
  for (const Finding& finding : findings)
    if (is_counted(finding, rules) && ++objections.count == 1)
      objections.first = static_cast<int>(&finding - findings.data());
  return objections;
}

constexpr Fault objection(const Finding& finding, int others) {
  Fault fault = as_fault(finding);
  append(fault, {" To accept this, waive ", say(to_text(finding.kind), Label::finding), " there."});
  if (others > 0) append(fault, {" ", say(others), others == 1 ? " more finding counts." : " more findings count."});
  return fault;
}

}  // namespace detail

/// A rule of a review: notes of these kinds count as warnings do.
template <FindingKind... Kinds>
struct Forbid {
  /// Not part of the interface.
  static constexpr detail::Ruling rule{.forbidden = (detail::kind_set(Kinds) | ... | 0U)};
};

/// A rule of a review: findings of these kinds do not count at this layer. A layer with no name goes by its sort, as
/// an input does by "input", and "stage.3.*" stands for every name that starts so.
template <detail::Literal Layer, FindingKind Kind, FindingKind... Others>
struct Waive {
  /// Not part of the interface.
  static constexpr detail::Ruling rule{.waived = (detail::kind_set(Kind) | ... | detail::kind_set(Others)),
                                       .layer = Layer.view()};
};

/// A `Forbid` or a `Waive`.
template <class T>
concept ReviewRule = std::is_same_v<decltype(T::rule), const detail::Ruling>;

/// A network's findings, in the order of its layers.
class Findings : public std::span<const Finding> {
 public:
  constexpr Findings() = default;
  constexpr explicit Findings(std::span<const Finding> all) : std::span<const Finding>(all) {}

  /// How many there are of a kind. `layer` is as in `Waive`.
  constexpr int count(FindingKind kind, std::string_view layer = "*") const {
    int found = 0;
    for (const Finding& finding : *this)
      found += finding.kind == kind && detail::name_matches(layer, finding.layer) ? 1 : 0;
    return found;
  }
};

namespace detail {

template <class Net>
constexpr auto findings_in() {
  if constexpr (is_invalid<Net>)
    return stand_in::UnknownList<Finding>{};
  else
    return Findings(frozen_findings<typename Net::Declaration, true>.all());
}

// Compilers print a check's name several times, so these two leave out the list of rules.

template <class D, bool WithNotes, int First, int Count>
struct Objection {
  static constexpr bool failed = Count > 0;
  static constexpr Fault fault() { return objection(frozen_findings<D, WithNotes>.items[First], Count - 1); }
};

template <class D, Literal Layer>
struct StrayWaiver {
  static constexpr bool failed = true;
  static constexpr stand_in::UnknownValue<> answer{};
  static constexpr Fault fault() { return unknown_name(graph_of<D>, Layer.view()); }
};

template <auto Answer>
struct NoObjection {
  static constexpr bool failed = false;
  static constexpr auto answer = Answer;
};

template <class... Rules>
inline constexpr Ruling rule_list[] = {Rules::rule..., {}};

/// Gives the check for a review. With `Expected`, a finding that counts is an error. A stray waiver always is.
template <bool Expected, class Net, class... Rules>
constexpr auto review() {
  using D = typename Net::Declaration;
  constexpr bool with_notes = ((Rules::rule.forbidden != 0) || ...);
  if constexpr (is_invalid<Net>) {
    return NoObjection<stand_in::UnknownValue<>{}>{};
  } else if constexpr (constexpr int stray = stray_waiver(graph_of<D>, rule_list<Rules...>); stray >= 0) {
    constexpr std::string_view layer = rule_list<Rules...>[stray].layer;
    return StrayWaiver<D, Literal<layer.size() + 1>(layer)>{};
  } else {
    constexpr Objections found = judge(frozen_findings<D, with_notes>.all(), rule_list<Rules...>);
    if constexpr (Expected)
      return Objection<D, with_notes, found.first, found.count>{};
    else
      return NoObjection<found.count == 0>{};
  }
}

template <bool Expected, class Net, class... Rules>
using Review = decltype(review<Expected, Net, Rules...>());

}  // namespace detail

/// The Findings of a network: its warnings and its notes.
template <class Net>
inline constexpr auto findings = detail::findings_in<Net>();

/// Whether the network has no warning, nor any note that the rules forbid, other than those that they waive.
template <class Net, ReviewRule... Rules>
inline constexpr auto clean = detail::Report<detail::Review<false, Net, Rules...>>::answer;

/// `static_assert(expect_clean<Net>)` fails with the text of the first finding that counts.
template <class Net, ReviewRule... Rules>
inline constexpr bool expect_clean = std::is_void_v<typename detail::Report<detail::Review<true, Net, Rules...>>::Done>;

}  // namespace constshape
