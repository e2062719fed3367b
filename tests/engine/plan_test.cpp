#include <constshape/constshape.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "support/fed_back.hpp"
#include "support/random_graph.hpp"

namespace {

using namespace cs::detail;

/// Plays a plan through, and notes in each cache line of the arena which tensor it holds. It knows nothing of the
/// planner's lifetimes, so if two live tensors overlap, one of them is found missing when it is read.
class Rehearsal {
 public:
  explicit Rehearsal(const PlanView& plan)
      : plan_(plan), lines_(static_cast<std::size_t>(plan.arena_bytes / arena_alignment), -1) {}

  bool succeeds() {
    const GraphView& graph = plan_.graph;
    for (int id = 0; id < graph.totals.inputs; ++id) write(id);
    for (int s = 0; s < plan_.step_count; ++s) {
      const Step& step = plan_.steps[s];
      if (step.part > 0 && !holds(step.result)) return false;
      for (int i = 0; i < operand_count(graph, step); ++i)
        if (!holds(operand(graph, step, i))) return false;
      write(step.result);
      for (int i = 0; i < operand_count(graph, step); ++i)
        if (!holds(operand(graph, step, i)) && !is_in_place(step, i)) return false;
    }
    for (int i = 0; i < graph.totals.outputs.count; ++i)
      if (!holds(graph.output(i)) || !test::can_be_fed_back(plan_, graph.output(i))) return false;
    return true;
  }

 private:
  bool is_in_place(const Step& step, int index) const {
    const int id = operand(plan_.graph, step, index);
    const Node& head = plan_.graph[step.head];
    const bool pointwise =
        head.op->elementwise || is<SoftmaxOp>(head) || is<LayerNormOp>(head) || (head.op->filters && index == 1);
    return pointwise && plan_.offset_of(id) == plan_.offset_of(step.result) &&
           plan_.graph[id].shape == plan_.graph[step.result].shape &&
           plan_.storage[id].reordered == plan_.storage[step.result].reordered;
  }

  std::size_t first_line(int id) const { return static_cast<std::size_t>(plan_.offset_of(id) / arena_alignment); }
  std::size_t end_line(int id) const {
    return static_cast<std::size_t>(divide_up(plan_.offset_of(id) + bytes_of(plan_.graph[id]), arena_alignment));
  }

  void write(int id) {
    for (std::size_t line = first_line(id); line < end_line(id); ++line) lines_.at(line) = id;
  }

  bool holds(int id) const {
    while (is<ReshapeOp>(plan_.graph[id])) id = plan_.graph.input_of(plan_.graph[id]);
    for (std::size_t line = first_line(id); line < end_line(id); ++line)
      if (lines_.at(line) != id) return false;
    return plan_.offset_of(id) % arena_alignment == 0;
  }

  PlanView plan_;
  std::vector<int> lines_;
};

template <auto Function, class... Inputs>
constexpr PlanView plan = plan_of<typename cs::Network<Function, Inputs...>::Declaration>;

constexpr cs::Tensor conv_bn(const cs::Name& name, cs::Tensor x, int filters = 16, int stride = 1) {
  x = cs::conv(name / "conv", x, cs::TfSame{}, {.filters = filters, .kernel = 3, .stride = stride});
  return cs::batch_norm(name / "bn", x, {.epsilon = 1e-5F});
}

constexpr cs::Tensor residual(cs::Tensor x) { return cs::relu(cs::add(x, conv_bn("b", cs::relu(conv_bn("a", x))))); }

using Map = cs::Nhwc<1, 8, 8, 16>;
constexpr std::int64_t map_bytes = Map::size * 4;

}  // namespace

TEST_CASE("no two live tensors overlap in the arena of a random graph") {
  std::set<OperatorId> ops;
  int at_peak = 0;
  constexpr int graphs = 2000;
  for (std::uint64_t seed = 0; seed < graphs; ++seed) {
    Graph graph;
    graph.set_outputs(
        test::RandomGraph(seed, graph.input(test::random_input(seed))).build(5 + static_cast<int>(seed % 30)));
    INFO("seed ", seed, ": ", doctest::String(graph.fault().message.c_str()));
    REQUIRE_FALSE(graph.fault());
    for (int id = 0; id < graph.view().size(); ++id) ops.insert(graph.view()[id].op->id);

    const Schedule schedule(graph.view());
    const ArenaPlanner planner(schedule.blocks.begin(), schedule.blocks.size());
    const Arena arena = planner.plan();
    REQUIRE(Rehearsal({graph.view(), schedule.steps.begin(), schedule.steps.size(), schedule.storage.begin(),
                       arena.offsets.begin(), arena.bytes})
                .succeeds());
    REQUIRE(arena.bytes >= planner.peak());
    at_peak += arena.bytes == planner.peak() ? 1 : 0;
  }
  // The others have tests of their own.
  for (const OperatorId op :
       {InputOp::id,        ConstantOp::id,  ConvOp::id,       ConvTransposeOp::id, DenseOp::id,  PoolOp::id,
        AdaptivePoolOp::id, BatchNormOp::id, ScaleOp::id,      LayerNormOp::id,     LrnOp::id,    ActivationOp::id,
        PreluOp::id,        SoftmaxOp::id,   ArithmeticOp::id, BroadcastOp::id,     ReduceOp::id, ReshapeOp::id,
        TransposeOp::id,    SliceOp::id,     PadOp::id,        ResizeOp::id,        ConcatOp::id, DepthToSpaceOp::id,
        SpaceToDepthOp::id, ShuffleOp::id})
    CHECK(ops.contains(op));
  CHECK(at_peak >= graphs * 9 / 10);
}

TEST_CASE("the rehearsal notices tensors that overlap") {
  PlanView broken = plan<residual, Map>;
  REQUIRE(Rehearsal(broken).succeeds());
  const std::int64_t offsets[8]{};
  broken.offsets = offsets;
  CHECK_FALSE(Rehearsal(broken).succeeds());
}

TEST_CASE("batch norm, a residual add and an activation join their convolution, which overwrites the residual") {
  CHECK(plan<residual, Map>.step_count == 2);
  CHECK(plan<residual, Map>.arena_bytes == 2 * map_bytes);
}

TEST_CASE("a tensor that something else reads is not fused away") {
  constexpr auto network = [](cs::Tensor x) {
    x = cs::conv("conv", x, cs::TfSame{}, {.filters = 16, .kernel = 3});
    return cs::outputs(cs::relu(x), x);
  };
  CHECK(plan<network, Map>.step_count == 2);
}

TEST_CASE("a chain needs only its largest pair of neighbours") {
  constexpr auto network = [](cs::Tensor x) {
    for (const int filters : {32, 8, 48, 16, 40}) x = conv_bn(cs::Name{"c"} + filters, x, filters);
    return x;
  };
  CHECK(plan<network, Map>.arena_bytes == 8 * 8 * (48 + 16) * 4);
}

TEST_CASE("elementwise layers work in place, and reshapes, broadcasts and unused layers cost nothing") {
  constexpr auto network = [](cs::Tensor x) {
    static_cast<void>(conv_bn("unused", x, 512));
    x = cs::sub(x, cs::broadcast_like(cs::global_avg_pool(x), x));
    return cs::softmax(cs::tanh(cs::flatten(cs::sigmoid(x))), cs::Axis::C);
  };
  CHECK(plan<network, Map>.arena_bytes == map_bytes + 16 * 4);
}

TEST_CASE("a channels-first network is channels-last inside, with no step to convert it") {
  constexpr PlanView first = plan<residual, cs::Nchw<1, 16, 8, 8>>;
  REQUIRE(first.step_count == 2);
  CHECK_FALSE(first.storage[0].reordered);
  CHECK(first.storage[first.steps[0].result].reordered);
  CHECK_FALSE(first.storage[first.steps[1].result].reordered);
}
