// What products and attention say that they read, against what changes in the reference when one cell does.

#include <constshape/backends/reference/interpreter.hpp>

#include "support/values.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <set>
#include <vector>

namespace product_reads {
namespace {

using namespace cs;          // NOLINT(google-build-using-namespace)
using namespace cs::detail;  // NOLINT(google-build-using-namespace)
using cs::reference::detail::Array;
using cs::reference::detail::for_each_index;
using cs::reference::detail::Index;

class Probe {
 public:
  explicit Probe(const GraphView& graph) : graph_(graph), weights_(graph), reference_(weights_) {
    for (int id = 0; id < graph.totals.inputs; ++id) {
      std::vector<float> values(reference_[id].values.size());
      test::randomise(values, static_cast<std::uint32_t>(id));
      reference_[id].values.assign(values.begin(), values.end());
    }
    reference_.run();
    before_ = reference_[graph.output(0)];
  }

  /// The outputs that change with one cell of an input.
  std::vector<Index> changed(int input, int position, std::int64_t cell) {
    Array& tensor = reference_[input];
    const Array kept = tensor;
    double step = 0;
    tensor.fill([&](const Index& at) { return kept[at] + (at[position] == cell ? step += 0.01 : 0); });
    reference_.run();
    tensor = kept;
    std::vector<Index> found;
    for_each_index(before_.shape, [&](const Index& at) {
      if (reference_[graph_.output(0)][at] != before_[at]) found.push_back(at);
    });
    return found;
  }

 private:
  GraphView graph_;
  StoredWeights weights_;
  cs::reference::detail::Interpreter reference_;
  Array before_;
};

void check_cell(const AxisMap& map, std::int64_t cell, const ShapeValue& output, const std::vector<Index>& changed) {
  if (map.kind == AxisMap::Kind::mixing) {
    CHECK(std::ssize(changed) == output.size());
    return;
  }
  std::set<std::int64_t> got;
  std::set<std::int64_t> said;
  for (const Index& at : changed) got.insert(at[map.position]);
  for (std::int64_t o = 0; o < output[map.position]; ++o)
    if (map.reads(o, 0).first <= cell && cell <= map.reads(o, 0).last) said.insert(o);
  CHECK(got == said);
}

/// Gives how many axes have a map.
int check_reads(const auto& function, const auto&... shapes) {
  Graph traced;
  const Tensor inputs[] = {traced.input(shapes)...};
  traced.set_outputs({function(inputs)});
  REQUIRE_MESSAGE(!traced.fault(), traced.fault().message.view());
  const GraphView graph = traced.view();
  const Node& node = graph[graph.output(0)];
  Probe probe(graph);
  int known = 0;
  for (int input = 0; input < node.inputs.count; ++input) {
    for (int position = 0; position < graph[input].shape.rank(); ++position) {
      const AxisMap map = map_axis(graph, node, position, input);
      if (map.kind == AxisMap::Kind::unknown) continue;
      ++known;
      for (std::int64_t cell = 0; cell < graph[input].shape[position]; ++cell) {
        INFO("input ", input, ", axis ", position, ", cell ", cell);
        check_cell(map, cell, node.shape, probe.changed(input, position, cell));
      }
    }
  }
  return known;
}

TEST_CASE("a product reads what it says") {
  CHECK(check_reads([](const Tensor* x) { return matmul(x[0], x[1]); }, Shape<3, 4>{}, Shape<2, 4, 5>{}) == 5);
  CHECK(check_reads([](const Tensor* x) { return einsum("ikb,kjb->jib", x[0], x[1]); }, Shape<3, 4, 2>{},
                    Shape<4, 5, 2>{}) == 6);
  CHECK(check_reads([](const Tensor* x) { return contract(x[0], x[1], Axis::C); }, Nchw<2, 3, 4, 5>{}, Nc<2, 3>{}) ==
        6);
}

TEST_CASE("attention reads what it says") {
  const auto check = [](AttentionOptions options, const auto& mask) {
    const auto layer = [&](const Tensor* x) {
      options.mask = x[3];
      options.masked_row = MaskedRow::nan;
      return attention(x[0], x[1], x[2], options);
    };
    return check_reads(layer, Shape<2, 3, 4>{}, Shape<2, 6, 4>{}, Shape<2, 6, 2>{}, mask);
  };
  CHECK(check({.heads = 2}, Shape<3, 6>{}) == 8);
  CHECK(check({.heads = 2}, Shape<1, 2, 1, 6>{}) == 9);
  CHECK(check({.heads = 1, .causal = true, .past = 2}, Shape<2, 3, 6>{}) == 9);
}

}  // namespace
}  // namespace product_reads
