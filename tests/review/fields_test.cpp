// Receptive fields, misaligned branches and unread rows, against brute force on random graphs.

#include "dependencies.hpp"
#include "random_rows.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

namespace review_test {
namespace {

const cs::Finding* along_rows(const cs::detail::List<cs::Finding>& all, cs::FindingKind kind, int id) {
  for (const cs::Finding& finding : all)
    if (finding.kind == kind && finding.index == id && finding.axis == cs::Axis::H) return &finding;
  return nullptr;
}

/// The rows of a tensor that no border touches, if they are all in one run.
struct Interior {
  int first = 0;
  int count = 0;
};

Interior interior(const Dependencies& rows, int id) {
  Interior best;
  for (int o = 0, run = 0; o < rows.height(id); ++o) {
    run = rows.at(id, o).at_border ? 0 : run + 1;
    if (run > best.count) best = {o + 1 - run, run};
  }
  return best;
}

/// A number of rows after which a tensor's pattern must repeat: the product of the denominators on the way to it.
int cycle(const GraphView& graph, int id) {  // NOLINT(misc-no-recursion)
  const Node& node = graph[id];
  std::int64_t before = 1;
  for (int i = 0; i < node.inputs.count; ++i) before = std::lcm(before, cycle(graph, graph.input_of(node, i)));
  std::int64_t own = is<ConvTransposeOp>(node) ? node.windows[0].stride : 1;
  if (is<DepthToSpaceOp>(node)) own = LayerView{graph, node}.options<DepthToSpaceOp::Options>().block;
  if (is<ResizeOp>(node) || is<AdaptivePoolOp>(node)) {
    const double step = is<ResizeOp>(node) ? double{resampling({graph, node}, 0).step}
                                           : static_cast<double>(graph.input_shape(node).extent(cs::Axis::H)) /
                                                 static_cast<double>(node.shape.extent(cs::Axis::H));
    while (std::abs(std::remainder(step * static_cast<double>(own), 1)) > 1e-5 && own < 9999) ++own;
  }
  return static_cast<int>(std::min<std::int64_t>(before * own, 9999));
}

struct Measured {
  cs::ReceptiveField field;
  double centre = 0;  ///< The mean of the rows' centres, each moved back to row 0.
};

/// From the sets alone. That takes two whole cycles away from the borders.
std::optional<Measured> measure(const GraphView& graph, const Dependencies& rows, int id) {
  const Interior run = interior(rows, id);
  const int period = cycle(graph, id);
  if (run.count < 2 * period) return {};
  Measured m;
  int filled = 0;
  for (int o = run.first; o < run.first + period; ++o) {
    const Row& row = rows.at(id, o);
    if (row.last < 0) continue;
    const int shift = rows.at(id, o + period).first - row.first;
    const std::int64_t offset = row.first - cs::detail::divide_down(std::int64_t{o} * shift, period);
    m.field = {std::max<std::int64_t>(m.field.size, row.last - row.first + 1), static_cast<double>(shift) / period,
               filled == 0 ? offset : std::min(m.field.offset, offset)};
    m.centre += ((row.first + row.last) / 2.0 - o * m.field.stride - m.centre) / ++filled;
  }
  return m;
}

bool bounds_every_row(const cs::ReceptiveField& field, const Dependencies& rows, int id) {
  for (int o = 0; o < rows.height(id); ++o)
    if (const Row& row = rows.at(id, o); !row.at_border && row.last >= 0)
      if (row.last - row.first >= field.size ||
          row.first < field.offset + static_cast<std::int64_t>(std::floor(o * field.stride + 1e-9)))
        return false;
  return true;
}

struct Tally {
  std::map<OperatorId, int> equal;
  int fractional = 0;
  int inexact = 0;
  int aligned = 0;
  int misaligned = 0;
};

void check_merge(const GraphView& graph, const Dependencies& rows, int id, const cs::Finding* finding, Tally& tally) {
  const auto a = measure(graph, rows, graph.input_of(graph[id], 0));
  const auto b = measure(graph, rows, graph.input_of(graph[id], 1));
  if (!a || !b || a->field.stride == 0 || b->field.stride == 0) return;
  const double start = b->centre - a->centre;
  const double end = start + (b->field.stride - a->field.stride) * (rows.height(id) - 1);
  const double hundredths = 100 * std::max(std::abs(start), std::abs(end));
  REQUIRE((finding != nullptr) == (hundredths >= 1));
  if (finding) CHECK(std::abs(static_cast<double>(finding->evidence.numbers[2]) - hundredths) < 0.51);
  ++(finding ? tally.misaligned : tally.aligned);
}

void check_fields(const GraphView& graph, Tally& tally) {
  const Dependencies rows(graph);
  const auto fields = receptive_fields(graph, cs::Axis::H);
  const auto found = all_findings(graph);
  for (int id = 0; id < graph.size(); ++id) {
    CAPTURE(id);
    const Node& node = graph[id];
    REQUIRE(bounds_every_row(fields[id], rows, id));
    if (node.inputs.count == 2 && fields[graph.input_of(node, 0)].exact && fields[graph.input_of(node, 1)].exact)
      check_merge(graph, rows, id, along_rows(found, cs::FindingKind::misaligned_branches, id), tally);
    tally.inexact += fields[id].exact ? 0 : 1;
    const auto measured = measure(graph, rows, id);
    if (!measured || !fields[id].exact) continue;
    REQUIRE(fields[id].size == measured->field.size);
    REQUIRE(fields[id].stride == doctest::Approx(measured->field.stride));
    REQUIRE(fields[id].offset == measured->field.offset);
    ++tally.equal[node.op->id];
    tally.fractional += fields[id].stride != std::floor(fields[id].stride) ? 1 : 0;
  }
}

TEST_CASE("receptive fields, and where they are out of line, equal brute force") {
  Tally tally;
  for (unsigned seed = 0; seed < 1200; ++seed) {
    CAPTURE(seed);
    cs::detail::Graph graph;
    RandomRows(graph, seed, 100, most_rows);
    if (!graph.fault()) check_fields(graph.view(), tally);
  }
  for (const OperatorId op : {ConvOp::id, ConvTransposeOp::id, PoolOp::id, AdaptivePoolOp::id, ResizeOp::id,
                              SliceOp::id, PadOp::id, LrnOp::id, ArithmeticOp::id, ConcatOp::id, TransposeOp::id,
                              DepthToSpaceOp::id, SpaceToDepthOp::id, SoftmaxOp::id})
    CHECK_MESSAGE(tally.equal[op] >= 5, "too few were compared of op ", op);
  CHECK(tally.fractional > 500);
  CHECK(tally.inexact > 100);
  CHECK(tally.aligned > 50);
  CHECK(tally.misaligned > 500);
}

std::bitset<most_rows> rows_read(const GraphView& graph) {
  const Dependencies rows(graph);
  std::bitset<most_rows> read;
  for (int i = 0; i < graph.totals.outputs.count; ++i)
    for (int o = 0; o < rows.height(graph.output(i)); ++o) read |= rows.at(graph.output(i), o).inputs;
  return read;
}

TEST_CASE("the rows that no output depends on equal brute force") {
  int with_unread = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    cs::detail::Graph graph;
    RandomRows(graph, seed, 4, 40);
    if (graph.fault()) continue;
    const std::bitset<most_rows> read = rows_read(graph.view());
    const auto height = static_cast<std::size_t>(graph.view()[0].shape.extent(cs::Axis::H));
    const auto found = all_findings(graph.view());
    const cs::Finding* finding = along_rows(found, cs::FindingKind::unread_input, 0);
    REQUIRE((finding != nullptr) == (read.count() < height));
    if (!finding) continue;
    ++with_unread;
    std::size_t first = 0;
    while (read[first]) ++first;
    std::size_t last = first;
    while (last + 1 < height && !read[last + 1]) ++last;
    cs::Text<200> expected("input: no output depends on ");
    const auto number = [](std::size_t n) { return static_cast<std::int64_t>(n); };
    expected << number(height - read.count()) << " of the " << number(height) << " cells of input 0 along H. ";
    expected << "The first are " << number(first) << " to " << number(last) << ".";
    REQUIRE(finding->text().view() == expected.view());
  }
  CHECK(with_unread > 500);
}

}  // namespace
}  // namespace review_test
