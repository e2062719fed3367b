// Whether a framework can write a layer. The sweep tries every way that it has, and compares the cells of each window.

#include <constshape/constshape.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace cs = constshape;

namespace {

using cs::Tensor;
using cs::WindowOp;
using enum cs::Framework;

template <class Policy, int Kernel, int Stride, int Pad = 0>
constexpr Tensor convolved(Tensor x) {
  return cs::conv("stem", x, Policy{}, {.filters = 4, .kernel = Kernel, .stride = Stride, .pad = Pad});
}

template <auto Function, int Side>
using At = cs::Network<Function, cs::Nhwc<1, Side, Side, 3>>;

// SAME pads an even size at the end alone, and an odd one at both ends.
static_assert(!cs::portable<At<convolved<cs::TfSame, 3, 2>, 224>, keras, pytorch>);
static_assert(cs::expect_portable<At<convolved<cs::TfSame, 3, 2>, 224>, keras, onnx>);
static_assert(cs::expect_portable<At<convolved<cs::TfSame, 3, 2>, 225>, keras, pytorch, caffe, onnx>);
static_assert(!cs::portable<At<convolved<cs::TorchDown, 7, 2, 3>, 224>, pytorch, keras>);
static_assert(cs::portable<At<convolved<cs::TfSame, 2, 1>, 8>, pytorch> &&
              !cs::portable<At<convolved<cs::TfSame, 2, 1>, 8>, caffe>);

constexpr Tensor dilated_pool(Tensor x) {
  return cs::max_pool(x, cs::TorchDown{}, {.kernel = 3, .stride = 1, .dilation = 2});
}
constexpr Tensor dilated_and_strided(Tensor x) {
  return cs::conv("c", x, cs::TfValid{}, {.filters = 1, .kernel = 3, .stride = 2, .dilation = 2});
}
static_assert(cs::portable<At<dilated_pool, 9>, pytorch, onnx> && !cs::portable<At<dilated_pool, 9>, keras>);
static_assert(cs::portable<At<dilated_and_strided, 9>, pytorch, caffe> &&
              !cs::portable<At<dilated_and_strided, 9>, keras>);

struct Layer {
  cs::AnyPolicy policy;
  WindowOp op;
  bool average;
  cs::Window window;
  bool count_include_pad;
};

/// For each output, the input under each tap or -1, and the divisor. Empty if there is no output.
std::vector<std::int64_t> meaning(const Layer& layer) {
  const cs::Window& w = layer.window;
  const cs::Slide slid = cs::slide(layer.policy, layer.op, w);
  std::vector<std::int64_t> cells;
  for (std::int64_t out = 0; slid.ok && out < slid.output; ++out) {
    bool empty = true;
    for (std::int64_t tap = 0; tap < w.kernel; ++tap) {
      const std::int64_t spread = out + slid.pad_before - tap;
      const std::int64_t gathered = out * w.stride + tap - slid.pad_before;
      const std::int64_t cell =
          layer.op != WindowOp::conv_transpose ? gathered : (spread % w.stride == 0 ? spread / w.stride : -1);
      cells.push_back(cell >= 0 && cell < w.input ? cell : -1);
      empty = empty && cells.back() < 0;
    }
    if (layer.average) cells.push_back(cs::average_divisor(layer.policy, w, out, layer.count_include_pad));
    if (layer.op == WindowOp::pool && !layer.average && empty)
      cells.push_back(layer.policy.empty_max < -3.5e38 ? -2 : -3);
  }
  return cells;
}

struct Rule {
  cs::AnyPolicy policy;
  std::int64_t before = 0;
  std::int64_t after = 0;
};

void add_rules_with_pad(std::vector<Rule>& rules, cs::Framework framework, const Layer& like, std::int64_t pad) {
  const bool pool = like.op == WindowOp::pool;
  const std::int64_t kernel = like.window.kernel;
  if (framework == pytorch && (!pool || 2 * pad <= kernel)) rules.push_back({cs::TorchDown{}, pad, pad});
  if (framework == pytorch && pool && 2 * pad <= kernel) rules.push_back({cs::TorchUp{}, pad, pad});
  if (framework == caffe && !pool) rules.push_back({cs::CaffeDown{}, pad, pad});
  if (framework == caffe && pool && pad < kernel) rules.push_back({cs::CaffeUp{}, pad, pad});
  for (std::int64_t after = 0; framework == onnx && after <= kernel + like.window.stride; ++after) {
    rules.push_back({cs::TorchDown{}, pad, after});
    if (pool) rules.push_back({cs::TorchUp{}, pad, after});
  }
}

/// Every way to write a layer of this kind, kernel and stride.
std::vector<Layer> spellings(cs::Framework framework, const Layer& like) {
  std::vector<Rule> rules;
  if (framework == keras) rules = {{cs::TfSame{}}, {cs::TfValid{}}};
  if (framework == keras && like.op == WindowOp::conv) rules.push_back({cs::Causal{}});
  if (framework == pytorch && like.op == WindowOp::conv && like.window.stride == 1) rules.push_back({cs::TfSame{}});
  for (std::int64_t pad = 0; pad <= like.window.kernel + 1; ++pad) add_rules_with_pad(rules, framework, like, pad);

  std::vector<Layer> ways;
  const std::int64_t extras = like.op == WindowOp::conv_transpose && framework != caffe ? like.window.stride : 0;
  for (const Rule& rule : rules) {
    for (std::int64_t extra = -1; extra < extras; ++extra) {
      cs::Window window = like.window;
      window.pad_before = rule.before;
      window.pad_after = rule.after;
      window.output_padding = extra < 0 ? cs::unset : extra;
      for (const bool counted : {false, true}) ways.push_back({rule.policy, like.op, like.average, window, counted});
    }
  }
  return ways;
}

bool is_portable(const Layer& layer, cs::Framework framework) {
  const cs::Window& w = layer.window;
  cs::detail::Graph graph;
  Tensor x = graph.input({cs::Layout::nwc, {1, w.input, 1}});
  cs::AvgPoolOptions average{.kernel = w.kernel, .stride = w.stride, .pad = w.pad_before};
  if (layer.policy.divisor == cs::Divisor::as_told) average.count_include_pad = layer.count_include_pad;
  if (layer.op == WindowOp::conv)
    x = cs::conv("c", x, layer.policy, {.filters = 1, .kernel = w.kernel, .stride = w.stride, .pad = w.pad_before});
  else if (layer.op == WindowOp::conv_transpose)
    x = cs::conv_transpose("c", x, layer.policy,
                           {.filters = 1,
                            .kernel = w.kernel,
                            .stride = w.stride,
                            .pad = w.pad_before,
                            .output_padding = w.output_padding});
  else if (layer.average)
    x = cs::avg_pool(x, layer.policy, average);
  else
    x = cs::max_pool(x, layer.policy, {.kernel = w.kernel, .stride = w.stride, .pad = w.pad_before});
  graph.set_outputs({x});
  REQUIRE(!graph.fault());
  return !cs::detail::first_not_portable(graph.view(), framework);
}

void check_ports(const Layer& layer, int (&verdicts)[2]) {
  const std::vector<std::int64_t> wanted = meaning(layer);
  if (wanted.empty()) return;
  for (const cs::Framework target : {keras, pytorch, caffe, onnx}) {
    const bool expected =
        std::ranges::any_of(spellings(target, layer), [&](const Layer& way) { return meaning(way) == wanted; });
    const cs::Window& w = layer.window;
    INFO(std::string(layer.policy.name), " op ", static_cast<int>(layer.op), " average ", layer.average, " counted ",
         layer.count_include_pad, " input ", w.input, " kernel ", w.kernel, " stride ", w.stride, " pad ", w.pad_before,
         " to ", static_cast<int>(target));
    CHECK(is_portable(layer, target) == expected);
    ++verdicts[expected ? 1 : 0];
  }
}

TEST_CASE("a layer is portable if some spelling reads the same cells") {
  int verdicts[2]{};
  const Layer kinds[] = {{cs::TfSame{}, WindowOp::conv, false, {}, false},
                         {cs::TfSame{}, WindowOp::conv_transpose, false, {}, false},
                         {cs::TfSame{}, WindowOp::pool, false, {}, false},
                         {cs::TfSame{}, WindowOp::pool, true, {}, false}};
  for (Layer kind : kinds) {
    for (int number = 0; number < 4 * 3 * 4; ++number) {
      kind.window = {.input = 5 + number % 4, .kernel = 1 + number / 12, .stride = 1 + number / 4 % 3};
      for (const cs::Framework source : {keras, pytorch, caffe})
        for (const Layer& layer : spellings(source, kind))
          if (layer.average || !layer.count_include_pad) check_ports(layer, verdicts);
    }
  }
  CHECK(verdicts[0] > 1000);
  CHECK(verdicts[1] > 1000);
}

}  // namespace
