// The findings on one windowed layer against a visit to every tap, and its explicit pads in the reference engine.

#include "random_rows.hpp"

#include <constshape/backends/reference/interpreter.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string_view>

namespace review_test {
namespace {

using cs::detail::Graph;
using cs::detail::GraphView;
using cs::detail::Node;
using cs::detail::PlacedWindow;
using Kind = cs::FindingKind;

/// A user's policy that leaves out windows that would fit.
struct StopsEarly : cs::PolicyDefaults {
  static constexpr std::string_view name = "StopsEarly";
  static constexpr cs::Placement place(cs::WindowOp /*op*/, const cs::Window& w) { return {w.span() / w.stride - 1}; }
};

enum class Sort : std::uint8_t { conv, transposed, max, average };

struct Layer {
  Sort sort;
  cs::AnyPolicy policy;
  cs::ShapeValue input;
  cs::ConvTransposeOptions o;
  std::optional<bool> count_include_pad;

  cs::Tensor apply(cs::Tensor x) const {
    if (sort == Sort::transposed) return cs::conv_transpose("layer", x, policy, o);
    if (sort == Sort::conv)
      return cs::conv("layer", x, policy, {1, o.kernel, o.stride, o.dilation, 0, o.pad_before, o.pad_after});
    if (sort == Sort::max)
      return cs::max_pool(x, policy, {o.kernel, o.stride, o.dilation, 0, o.pad_before, o.pad_after});
    return cs::avg_pool(x, policy, {o.kernel, o.stride, o.dilation, 0, o.pad_before, o.pad_after, count_include_pad});
  }
};

Layer random_layer(unsigned seed) {
  Dice dice(seed);
  const auto pair = [&](int low, int high) { return cs::PerAxis{dice.between(low, high), dice.between(low, high)}; };
  const int choice = dice.between(0, 11);
  const cs::AnyPolicy policy = choice < 9    ? cs::detail::built_in_policies[choice]
                               : choice == 9 ? cs::AnyPolicy(StopsEarly{})
                                             : cs::AnyPolicy(cs::CaffeUp{});
  const int pad = policy.takes_pads ? dice.one_of({0, 1, 2, 4}) : 0;
  Layer layer{static_cast<Sort>(dice.between(0, 3)),
              policy,
              {cs::Layout::nhwc, {1, dice.between(1, 11), dice.between(2, 7), 1}},
              {1, pair(1, 5), pair(1, 4), pair(1, dice.one_of({1, 1, 4})), 0, pair(0, pad), pair(0, pad)},
              {}};
  if (layer.sort == Sort::transposed && dice.one_in(3)) layer.o.output_padding = pair(0, 1);
  if (policy.divisor == cs::Divisor::as_told) layer.count_include_pad = dice.one_in(2);
  return layer;
}

/// For each kind that is found, the first number in its text.
using Found = std::map<Kind, std::int64_t>;

void add(Found& found, Kind kind, bool applies, std::int64_t number) {
  if (applies) found[kind] = number;
}

Found by_visiting_taps(const Layer& layer, const PlacedWindow& w, int input, int output) {
  std::set<int> read;
  std::int64_t empty = 0;
  std::int64_t thin = 0;
  for (int o = 0; o < output; ++o) {
    int taps = 0;
    for (int tap = 0; tap < w.kernel; ++tap)
      if (const int i = layer.sort == Sort::transposed ? w.source(o, tap, input) : w.position(o, tap);
          i >= 0 && i < input) {
        read.insert(i);
        ++taps;
      }
    empty += taps == 0 ? 1 : 0;
    thin += taps > 0 && 2 * taps < w.kernel ? 1 : 0;
  }
  Found found;
  const int extent = w.position(0, w.kernel - 1) - w.position(0, 0) + 1;
  const bool fits = extent <= input + w.pad_before + w.pad_after;
  const std::string_view policy = layer.policy.name;
  const bool pool = layer.sort == Sort::max || layer.sort == Sort::average;
  const bool slides = layer.sort != Sort::transposed;
  add(found, Kind::empty_window, empty > 0, empty);
  add(found, Kind::skipped_cells, std::ssize(read) < input, input - std::ssize(read));
  add(found, Kind::oversized_window, slides && !fits, extent);
  add(found, Kind::missing_history, policy == "Causal" && extent > input, extent);
  add(found, Kind::mostly_padding, slides && policy != "Causal" && thin > 0, thin);
  add(found, Kind::always_padded, slides && policy != "Causal" && fits && extent > input, extent);
  add(found, Kind::uneven_pads, policy.find("Same") != std::string_view::npos && w.pad_before != w.pad_after,
      w.pad_before);
  add(found, Kind::tensorrt_refusal,
      pool && ((policy == "CaffeUp" && w.pad_before + w.stride > w.kernel) ||
               (policy == "CaffeDown" && w.pad_before >= w.kernel)),
      w.pad_before);
  return found;
}

/// Declares the layer again under each other rounding.
bool rounds_differently(Layer layer, const Node& node, int i) {
  const PlacedWindow& w = node.windows[i];
  if (layer.sort == Sort::transposed || w.stride == 1) return false;
  const bool same = layer.policy.name.find("Same") != std::string_view::npos;
  cs::Window other{layer.input[1 + i], w.kernel, w.stride, w.dilation, w.pad_before, w.pad_after};
  other.other_axis_padded = node.windows[1 - i].pad_before + node.windows[1 - i].pad_after > 0;
  if (same) {  // The least even pad with which a hundred strides give a hundred outputs.
    cs::Window multiple{100 * other.stride, w.kernel, w.stride, w.dilation};
    while (cs::slide(cs::TorchDown{}, cs::WindowOp::conv, multiple).output < 100)
      multiple.pad_before = ++multiple.pad_after;
    other.pad_before = other.pad_after = multiple.pad_after;
  }
  const auto differs = [&](const cs::AnyPolicy& policy) {
    return cs::slide(policy, cs::WindowOp::pool, other).output != node.shape[1 + i];
  };
  return differs(cs::TorchDown{}) ||
         (!same && layer.sort != Sort::conv && (differs(cs::CaffeUp{}) || differs(cs::TorchUp{})));
}

TEST_CASE("the findings on a window equal brute force") {
  std::map<Kind, int> seen;
  for (unsigned seed = 0; seed < 12'000; ++seed) {
    CAPTURE(seed);
    const Layer layer = random_layer(seed);
    Graph graph;
    graph.set_outputs({layer.apply(graph.input(layer.input))});
    if (graph.fault()) continue;
    const Node& node = graph.view()[1];
    const auto all = all_findings(graph.view());
    for (int i = 0; i < 2; ++i) {
      Found expected = by_visiting_taps(layer, node.windows[i], static_cast<int>(layer.input[1 + i]),
                                        static_cast<int>(node.shape[1 + i]));
      add(expected, Kind::rounding_differs, rounds_differently(layer, node, i), layer.input[1 + i]);
      Found got;
      for (const cs::Finding& finding : all)
        add(got, finding.kind, finding.index == 1 && finding.axis == node.shape.axis_at(1 + i),
            finding.evidence.numbers[0]);
      REQUIRE(got == expected);
      for (const auto& entry : got) ++seen[entry.first];
    }
  }
  CHECK(seen.size() == 9);
  for (const auto& entry : seen) CHECK_MESSAGE(entry.second > 100, to_text(entry.first));
}

/// Traces `declare` and runs it in the reference engine, always with the same input and weights.
template <class Declare>
cs::reference::detail::Array run(const cs::ShapeValue& input, const Declare& declare) {
  Graph graph;
  graph.set_outputs({declare(graph.input(input))});
  REQUIRE_MESSAGE(!graph.fault(), graph.fault().message.view());
  Dice dice(1);
  std::vector<float> weights(26);
  for (float& weight : weights) weight = static_cast<float>(dice.between(1, 99));
  cs::reference::detail::Interpreter engine(graph.view(), weights);
  for (double& value : engine[0].values) value = dice.between(1, 99);
  engine.run();
  return engine[graph.view().output(0)];
}

bool same_values(const cs::reference::detail::Array& a, const cs::reference::detail::Array& b) {
  return std::ranges::equal(a.values, b.values,
                            [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

cs::PerAxis both(const std::int64_t* numbers) { return {numbers[0], numbers[1]}; }

Layer rounding_down(Layer layer, const cs::ExplicitPads& pads) {
  layer.policy = cs::TorchDown{};
  layer.o.pad_before = both(pads.before);
  layer.o.pad_after = both(pads.after);
  layer.o.output_padding = both(pads.output_padding);
  layer.count_include_pad = pads.count_include_pad;
  return layer;
}

/// What the finding advises for an average whose divisor no single pool has.
cs::Tensor pad_then_pool(cs::Tensor x, const Layer& layer, const cs::ExplicitPads& pads) {
  Layer pool = rounding_down(layer, {});
  const std::int64_t* given = layer.o.pad_after.values;
  pool.o.pad_after = {std::max<std::int64_t>(0, pads.after[0] - given[0]),
                      std::max<std::int64_t>(0, pads.after[1] - given[1])};
  return pool.apply(cs::pad(x, {.before = both(pads.before),
                                .after = {std::min(given[0], pads.after[0]), std::min(given[1], pads.after[1])}}));
}

bool has_finding(const GraphView& graph, Kind kind) {
  return std::ranges::any_of(all_findings(graph), [&](const cs::Finding& finding) { return finding.kind == kind; });
}

TEST_CASE("explicit pads reproduce a layer's values, and are inexact only where none would") {
  int changed = 0;
  int cropped = 0;
  int divisors = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    const Layer layer = random_layer(seed);
    Graph graph;
    graph.set_outputs({layer.apply(graph.input(layer.input))});
    if (graph.fault()) continue;
    const cs::ExplicitPads pads = explicit_pads_of(graph.view(), graph.view()[1]);
    Layer port = rounding_down(layer, pads);
    const auto ported = [&](cs::Tensor x) { return cs::crop(port.apply(x), {.after = both(pads.crop_after)}); };
    const auto expected = run(layer.input, [&](cs::Tensor x) { return layer.apply(x); });
    const auto got = run(layer.input, ported);
    REQUIRE(got.shape == expected.shape);
    REQUIRE(has_finding(graph.view(), Kind::unportable_divisor) == (layer.sort == Sort::average && !pads.exact));
    changed += pads.after[0] != graph.view()[1].windows[0].pad_after ? 1 : 0;
    cropped += pads.crop_after[0] > 0 ? 1 : 0;

    if (pads.exact) {
      REQUIRE(same_values(got, expected));
    } else if (layer.sort == Sort::max) {
      REQUIRE(!same_values(got, expected));
    } else if (!has_finding(graph.view(), Kind::empty_window)) {
      ++divisors;
      REQUIRE(!same_values(got, expected));
      port.count_include_pad = !pads.count_include_pad;
      REQUIRE(!same_values(run(layer.input, ported), expected));
      REQUIRE(same_values(run(layer.input, [&](cs::Tensor x) { return pad_then_pool(x, layer, pads); }), expected));
    }
  }
  CHECK(changed > 100);
  CHECK(cropped > 5);
  CHECK(divisors > 10);
}

}  // namespace
}  // namespace review_test
