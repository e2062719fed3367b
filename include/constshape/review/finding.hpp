#pragma once

// Something in a valid network that deserves a look, and the words for it.

#include <constshape/diagnostics/fault.hpp>
#include <constshape/graph/node.hpp>
#include <constshape/plan/runnable.hpp>

#include <cstdint>
#include <string_view>

namespace constshape {

/// What a review can find. The first five are the warnings. Later releases may add notes.
enum class FindingKind : std::uint8_t {
  empty_window,         ///< Some outputs depend on no input.
  oversized_window,     ///< The window is larger than its padded input.
  unused_layer,         ///< Nothing reads it, and it is not an output.
  no_kernel,            ///< No engine can run it.
  missing_history,      ///< A causal window is longer than its input.
  mostly_padding,       ///< Some windows have more taps off the input than on it.
  always_padded,        ///< The window fits only with its pads.
  skipped_cells,        ///< No window of this layer reads some of its input.
  unread_input,         ///< No output of the network depends on some of an input.
  uneven_pads,          ///< A SAME policy pads one end more.
  rounding_differs,     ///< Another framework would give another size.
  misaligned_branches,  ///< The receptive fields of the branches that merge here are out of line.
  unportable_divisor,   ///< No average that rounds down divides as this one does.
  tensorrt_refusal,     ///< The Caffe padding modes of TensorRT 7 to 9 refuse this pool.
};

/// `clean` counts a `warning`, and a `note` only if it is told to.
enum class Severity : std::uint8_t { note, warning };

/// Whether findings of this kind are warnings or notes.
constexpr Severity severity_of(FindingKind kind) {
  return kind <= FindingKind::missing_history ? Severity::warning : Severity::note;
}

namespace detail {

struct FindingText {
  std::string_view name;
  const char* reason;  ///< @ is the axis, $ the policy, & the other policy, and # or % (in hundredths) the next number.
};

/// Indexed by FindingKind.
inline constexpr FindingText finding_texts[] = {
    {"empty_window",
     "under $, # of its # outputs along @ depend on no input. Trained weights may need that size; if not, change the "
     "policy, the pads or the window."},
    {"oversized_window",
     "the window of # is larger than the padded input of # along @. $ gives an output where others refuse. Use a "
     "window that fits, or a global pool."},
    {"unused_layer", "nothing reads it, and it is not an output. Use it, return it or remove it."},
    {"no_kernel", ""},  // It has the words of an engine's error.
    {"missing_history",
     "the window of # is longer than the input of # along @, so its oldest taps read only padding. $ keeps nothing "
     "from one run to the next: declare the whole clip and derive a Stream, or use a window that fits."},
    {"mostly_padding", "in # of its # windows along @, fewer than half of the # taps are on the input."},
    {"always_padded", "the window of # is larger than the input of # along @, and fits only with the pads of $."},
    {"skipped_cells", "its windows never read # of the # cells of its input along @."},
    {"unread_input", "no output depends on &# of the # cells of input # along @. The first are # to #."},
    {"uneven_pads", "$ pads # before and # after along @. One pad for both ends gives other values."},
    {"rounding_differs",
     "$ takes # to # along @, but & with pads of # and # gives #. If a later size does not match, "
     "this rounding may be the cause."},
    {"misaligned_branches",
     "the receptive fields of its branches # and # are out of line by up to % along @ of the network's input #."},
    {"unportable_divisor",
     "its last windows hang over the pad, and $ leaves that out of the divisor. An engine that only rounds down must "
     "pad there, and counts all pads or none. &"},
    {"tensorrt_refusal",
     "TensorRT 7 to 9 refuse a $ pool with & (pad #, stride # and kernel # along @). Give them explicit pads."},
};

}  // namespace detail

constexpr std::string_view to_text(FindingKind kind) { return detail::finding_texts[static_cast<int>(kind)].name; }
constexpr std::string_view to_text(Severity severity) { return severity == Severity::warning ? "warning" : "note"; }

namespace detail {

inline constexpr int finding_kinds = sizeof finding_texts / sizeof finding_texts[0];

/// What the words of a finding leave open.
struct Evidence {
  std::int64_t numbers[6]{};
  std::string_view other{};
  std::string_view policy{};
  const char* kind = "";
  bool named = false;

  // For `no_kernel`.
  Obstacle obstacle = Obstacle::none;
  Element read = Element::float32;
  const Node* node = nullptr;
};

}  // namespace detail

/// Something in a valid network that its designer should know of.
struct Finding {
  FindingKind kind = FindingKind::empty_window;  ///< What was found.
  int index = 0;                                 ///< Of the layer.
  std::string_view layer;                        ///< Its name, or its sort if it has none.
  SourceLine where;                              ///< Where the layer is declared.
  Axis axis{};                                   ///< If the finding concerns one.
  detail::Evidence evidence;                     ///< Not part of the interface.

  constexpr Severity severity() const { return severity_of(kind); }  ///< That of its kind.

  /// "max_pool `pool1` (app.cpp:12): " and the reason.
  constexpr Text<720> text() const;
  constexpr Text<720> reason() const;  ///< The reason alone.
};

namespace detail {

constexpr std::string_view name_or_kind(const GraphView& graph, const Node& node) {
  return node.name.count > 0 ? graph.name(node) : node.kind;
}

constexpr Finding make_finding(const GraphView& graph, int id, FindingKind kind, Axis axis, Evidence evidence) {
  const Node& node = graph.nodes[id];
  evidence.policy = node.policy;
  evidence.kind = node.kind;
  evidence.named = node.name.count > 0;
  return {kind, id, name_or_kind(graph, node), node.where, axis, evidence};
}

constexpr Phrase say_hundredths(std::int64_t hundredths) {
  Phrase phrase = say(hundredths / 100);
  if (hundredths % 100 != 0) phrase.text << "." << hundredths / 10 % 10;
  if (hundredths % 10 != 0) phrase.text << hundredths % 10;
  return phrase;
}

constexpr Fault reason_for(const Finding& finding) {
  if (const Evidence& e = finding.evidence; e.obstacle != Obstacle::none) return no_kernel(*e.node, e.read, e.obstacle);
  Fault fault = make_fault(FaultKind::finding, {});
  const std::int64_t* number = finding.evidence.numbers;
  const char* rest = finding_texts[static_cast<int>(finding.kind)].reason;
  for (const char* c = rest; *c != '\0'; ++c) {
    if (*c != '@' && (*c < '#' || *c > '&')) continue;
    fault.message << std::string_view(rest, static_cast<std::size_t>(c - rest));
    rest = c + 1;
    if (*c == '@') append(fault, {say(finding.axis)});
    if (*c == '$') append(fault, {say(finding.evidence.policy, Label::policy)});
    if (*c == '&') append(fault, {finding.evidence.other});
    if (*c == '#') append(fault, {say(*number++, Label::value)});
    if (*c == '%') append(fault, {say_hundredths(*number++)});
  }
  fault.message << rest;
  return fault;
}

constexpr Fault as_fault(const Finding& finding) {
  return locate(reason_for(finding), finding.evidence.kind, finding.evidence.named ? finding.layer : "", finding.where);
}

}  // namespace detail

constexpr Text<720> Finding::text() const { return detail::as_fault(*this).message; }
constexpr Text<720> Finding::reason() const { return detail::reason_for(*this).message; }

}  // namespace constshape
