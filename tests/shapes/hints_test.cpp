#include "shapes/refusal.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

using namespace constshape;

namespace {

constexpr Tensor halve(Tensor x) { return max_pool(x, TfValid{}, {.kernel = 2, .stride = 2}); }

constexpr Tensor enlarge(Tensor x, const Factors& factor = 2) {
  return resize_nearest(x, {.factor = factor, .coordinates = Coordinates::asymmetric, .rounding = Rounding::floor});
}

constexpr Tensor round_trip(Tensor x) { return add(x, enlarge(enlarge(halve(halve(x))))); }
constexpr Tensor pair(Tensor features, Tensor left, Tensor right) {
  return concat({features, flatten(add(round_trip(left), right))}, Axis::C);
}

/// Its array has room for the skips of an input below 8.
constexpr Tensor as_deep_as_it_can(Tensor x) {
  Tensor skips[2];
  int depth = 0;
  while (extent(x, Axis::W) > 1) x = halve(skips[depth++] = x);
  while (depth > 0) x = add(enlarge(x), skips[--depth]);
  return x;
}

constexpr Tensor never(Tensor x) { return max_pool(x, TfValid{}, {.kernel = extent(x, Axis::W) + 1, .stride = 1}); }

static_assert(smallest_input<round_trip, Nchw<2, 3, 64, 32>> == Nchw<2, 3, 4, 4>::value);
static_assert(nearest_inputs<round_trip, Nhwc<1, 9, 8, 3>>.below == Nhwc<1, 8, 8, 3>::value);
static_assert(nearest_inputs<round_trip, Nhwc<1, 9, 8, 3>>.above == Nhwc<1, 12, 8, 3>::value);
static_assert(nearest_inputs<round_trip, Nwc<1, 8, 3>>.below == Nwc<1, 8, 3>::value);
static_assert(!nearest_inputs<round_trip, Nwc<1, 3, 3>>.below);
static_assert(nearest_inputs<pair, Nc<1, 5>, Nwc<1, 7, 1>, Nwc<1, 7, 1>>.above == Nwc<1, 8, 1>::value);
static_assert(!smallest_input<round_trip, Nc<1, 8>>);
static_assert(!smallest_input<never, Nwc<1, 8, 1>>);
static_assert(nearest_inputs<as_deep_as_it_can, Nwc<1, 6, 1>>.below == Nwc<1, 4, 1>::value);
static_assert(!nearest_inputs<as_deep_as_it_can, Nwc<1, 6, 1>>.above);

// PyTorch gives 56 and Caffe 57.
constexpr Window stem{.input = 112, .kernel = 3, .stride = 2, .pad_before = 1, .pad_after = 1};
static_assert(policies_giving(WindowOp::pool, stem, 56).size() == 2);
static_assert(policies_giving(WindowOp::pool, stem, 56).contains(TorchDown{}));
static_assert(policies_giving(WindowOp::pool, stem, 57)[0] == "CaffeUp");
static_assert(!policies_giving(WindowOp::pool, stem, 57).contains(TorchDown{}));
static_assert(policies_giving(WindowOp::pool, stem, 0).empty());

auto tracer(const auto& function, const ShapeValue& input) {
  return [&function, input](detail::Graph& graph) { graph.set_outputs({function(graph.input(input))}); };
}

/// What the ways out add to the fault's own message.
std::string hints(const auto& function, const ShapeValue& input) {
  detail::Graph graph;
  tracer(function, input)(graph);
  REQUIRE(graph.fault());
  return std::string(
      detail::fault_with_hints(tracer(function, input)).message.view().substr(graph.fault().message.size()));
}

ShapeValue image(std::int64_t height, std::int64_t width) { return {Layout::nhwc, {1, height, width, 8}}; }

/// An encoder and a decoder with skips. Its axes have windows and strides of their own.
struct RandomHourglass {
  unsigned seed;

  Tensor operator()(Tensor x) const {
    std::mt19937 random(seed);
    const auto between = [&](int low, int high) {
      return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
    };
    const AnyPolicy policies[] = {TfValid{}, TfSame{}, CaffeUp{}, TorchUp{}};
    x = max_pool(x, TfValid{}, {.kernel = {between(1, 5), between(1, 5)}, .stride = {between(1, 2), 1}});
    struct Level {
      Tensor skip;
      int height;
      int width;
    };
    std::vector<Level> levels;
    for (int depth = 0; depth < 2; ++depth) {
      const Level level{x, between(1, 3), between(2, 3)};
      levels.insert(levels.begin(), level);
      const int overlap = between(0, 1);
      x = max_pool(x, policies[between(0, 3)],
                   {.kernel = {level.height + (level.height > 1 ? overlap : 0), level.width + overlap},
                    .stride = {level.height, level.width}});
    }
    for (const Level& level : levels) {
      x = enlarge(x, {1.0 * level.height, 1.0 * level.width});
      const int extra = static_cast<int>(extent(level.skip, Axis::W) - extent(x, Axis::W));
      x = add(extra == 1 && seed % 2 == 0 ? pad(x, {.after = {0, 1}}) : x, level.skip);
    }
    return x;
  }
};

/// Every size up to a limit, tried one by one.
class BruteForce {
 public:
  static constexpr int limit = 44;

  explicit BruteForce(const RandomHourglass& network) {
    for (int height = 1; height <= limit; ++height)
      for (int width = 1; width <= limit; ++width) {
        detail::Graph graph;
        tracer(network, image(height, width))(graph);
        if (!graph.fault()) valid_.push_back({{0, height, width}});
      }
  }

  std::optional<detail::Size> nearest(int height, int width, int direction) const {
    std::optional<detail::Size> best;
    const auto area = [direction](const detail::Size& size) { return direction * size.along[1] * size.along[2]; };
    for (const detail::Size& size : valid_)
      if (direction * (size.along[1] - height) >= 0 && direction * (size.along[2] - width) >= 0 &&
          (!best || area(size) < area(*best)))
        best = size;
    return best;
  }

 private:
  std::vector<detail::Size> valid_;
};

std::optional<detail::Size> found_by(const detail::SizeSearch& start, const RandomHourglass& network) {
  const auto search =
      detail::advance(start, tracer(network, image(start.declared.along[1], start.declared.along[2])), INT32_MAX);
  return search.found ? std::optional(search.size) : std::nullopt;
}

}  // namespace

TEST_CASE("the smallest and the nearest sizes are those that brute force finds") {
  int with_sizes = 0;
  for (unsigned seed = 0; seed < 16; ++seed) {
    const RandomHourglass network{seed};
    const BruteForce all(network);
    INFO("seed ", seed);
    if (!all.nearest(1, 1, 1)) continue;
    ++with_sizes;
    CHECK(found_by(detail::smallest_search({{0, 30, 30}}, detail::effort_for_an_error), network) ==
          all.nearest(1, 1, 1));
    for (int height = 1; height <= 26; height += 5)
      for (int width = 2; width <= 26; width += 6)
        for (const int direction : {-1, 1}) {
          INFO(height, "x", width, " towards ", direction);
          const auto search = detail::nearest_search({{0, height, width}}, direction, detail::effort_for_an_error);
          CHECK(found_by(search, network) == all.nearest(height, width, direction));
        }
  }
  CHECK(with_sizes >= 8);
}

TEST_CASE("the original U-Net's sizes are 12 more than a multiple of 16") {
  const auto unet = [](Tensor x) {
    const auto shave = [](Tensor y) { return max_pool(y, TfValid{}, {.kernel = 5, .stride = 1}); };
    Tensor skips[4];
    for (Tensor& skip : skips) {
      skip = shave(x);
      require(skip, extent(skip, Axis::H) % 2 == 0 && extent(skip, Axis::W) % 2 == 0, "a pool needs an even size");
      x = halve(skip);
    }
    for (int level = 3; level >= 0; --level) {
      x = enlarge(shave(x));
      x = concat({x, crop_like(skips[level], x, {.offset = 0})}, Axis::C);
    }
    return shave(x);
  };
  CHECK(hints(unet, image(576, 576)) == " The nearest input sizes that work are 572x572 and 588x588.");
  CHECK(hints(unet, image(576, 583)) == " The nearest input sizes that work are 572x572 and 588x588.");
  CHECK(hints(unet, image(572, 301)) == " The nearest input sizes that work are 572x300 and 572x316.");
  CHECK(hints(unet, image(60, 60)) == " The smallest input size that works is 188x188.");
}

TEST_CASE("sizes are found for faults that name no axis, and for those of other layers") {
  const auto fixed_head = [](Tensor x) { return reshape(halve(halve(x)), Nc<1, 5 * 5 * 8>{}); };
  CHECK(hints(fixed_head, image(28, 28)).starts_with(" The nearest smaller input size that works is 23x23."));
  const auto blocks = [](Tensor x) { return space_to_depth(x, {.block = 4, .order = BlockOrder::dcr}); };
  CHECK(hints(blocks, image(9, 14)) == " The nearest input sizes that work are 8x12 and 12x16.");
  CHECK(hints(blocks, image(3, 4)) == " The nearest larger input size that works is 4x4.");
  CHECK(hints(round_trip, {Layout::ndhwc, {1, 5, 8, 11, 2}}) ==
        " The nearest input sizes that work are 4x8x8 and 8x8x12.");
}

TEST_CASE("a fault that no size removes gets no size") {
  CHECK(
      hints([](Tensor x) { return add(x, max_pool(x, TfSame{}, {.kernel = 1, .stride = 2})); }, image(56, 56)).empty());
  CHECK(hints([](Tensor x) { return add(x, concat({x, x}, Axis::C)); }, image(56, 56)).empty());
  CHECK(hints(never, {Layout::nwc, {1, 8, 1}}).empty());
}

TEST_CASE("an input in the wrong layout is recognised both ways") {
  CHECK(hints(round_trip, {Layout::nhwc, {1, 3, 224, 224}})
            .starts_with(" The input looks channels-first: declare it as NCHW 1x3x224x224."));
  CHECK(hints(round_trip, {Layout::nchw, {1, 28, 28, 1}})
            .starts_with(" The input looks channels-last: declare it as NHWC 1x28x28x1."));
  CHECK(hints(round_trip, {Layout::nhwc, {1, 3, 3, 224}}) == " The smallest input size that works is 4x4.");
}

TEST_CASE("the layer whose policy causes a mismatch is named, with a policy that fits") {
  const auto pyramid = [](Tensor x) {
    const Tensor fine = relu(max_pool("pool1", x, CaffeUp{}, {.kernel = 3, .stride = 2, .pad = 1}));
    return add(fine, enlarge(conv("down", fine, CaffeDown{}, {.filters = 8, .kernel = 1, .stride = 2})));
  };
  const std::string rounding = hints(pyramid, image(112, 112));
  CHECK(rounding.starts_with(" The cause may be max_pool `pool1` on line "));
  CHECK(rounding.find(": CaffeUp gives 57x57 there, and CaffeDown gives 56x56, which fits.") != std::string::npos);

  const auto residual = [](Tensor x) { return add(x, relu(conv("c", x, TfValid{}, {.filters = 8, .kernel = 3}))); };
  CHECK(hints(residual, image(20, 30)).ends_with(": TfValid gives 18x28 there, and TfSame gives 20x30, which fits."));
}

TEST_CASE("a forgotten or stray pad is mended under the layer's own policy") {
  const auto beside = [](const auto& layer) { return [=](Tensor x) { return add(x, layer(x)); }; };
  const auto pool = beside([](Tensor x) { return avg_pool(x, CaffeUp{}, {.kernel = {3, 1}}); });
  CHECK(hints(pool, image(35, 35)).ends_with("and CaffeUp with .pad = {1, 0} gives 35x35, which fits."));
  const auto stray = beside([](Tensor x) { return conv("c", x, TorchDown{}, {.filters = 8, .kernel = 1, .pad = 1}); });
  CHECK(hints(stray, image(8, 8)).ends_with("and TorchDown with .pad = 0 gives 8x8, which fits."));
  // TfSame gives this size too, with its windows elsewhere.
  const auto strided = [](Tensor x) {
    return add(halve(x), conv("c", x, TorchDown{}, {.filters = 8, .kernel = 3, .stride = 2}));
  };
  CHECK(hints(strided, image(56, 56)).find("TorchDown with .pad = 1 gives 28x28, which fits.") != std::string::npos);
}

TEST_CASE("a transposed convolution is suspected, and a change that leaves a fault is not said to fit") {
  const auto level = [](const Name& name, Tensor skip, Tensor x) {
    return add(skip, conv_transpose(name, x, TorchDown{}, {.filters = 8, .kernel = 3, .stride = 2, .pad = 1}));
  };
  const std::string one = hints([&](Tensor x) { return level("up", x, halve(x)); }, image(32, 32));
  CHECK(one.starts_with(" The cause may be conv_transpose `up`"));
  CHECK(one.find("TorchDown with .output_padding = 1 gives 32x32, which fits.") != std::string::npos);
  const auto two = [&](Tensor x) { return level("outer", x, level("inner", halve(x), halve(halve(x)))); };
  CHECK(hints(two, image(32, 32)).find("gives 16x16, which gets past this fault.") != std::string::npos);
}

TEST_CASE("a pool is suspected whichever of three axes it strides along") {
  const auto video = [](Tensor x) {
    return reshape(max_pool(x, CaffeUp{}, {.kernel = {1, 1, 3}, .stride = {1, 1, 2}}), Nc<1, 3>{});
  };
  CHECK(hints(video, {Layout::ndhwc, {1, 1, 1, 8, 1}}).find("CaffeDown gives 1x1x3, which fits") != std::string::npos);
}

TEST_CASE("of inputs with different sizes, the one that leads to the fault is changed and named") {
  const auto said = [](const ShapeValue& sound) {
    return detail::fault_with_hints([&](detail::Graph& graph) {
             const Tensor picture = graph.input(image(64, 64));
             graph.set_outputs({picture, round_trip(graph.input(sound))});
           })
        .message;
  };
  CHECK(said({Layout::nwc, {1, 99, 1}}).view().ends_with(" The nearest sizes of input 1 that work are 96 and 100."));
  CHECK(said({Layout::nwc, {1, 3, 1}}).view().ends_with(" The smallest size of input 1 that works is 4."));
}

TEST_CASE("no size is sought once a forgotten pad explains the fault") {
  int traces = 0;
  const auto deep = [&](Tensor x) {
    ++traces;
    for (int i = 0; i < 5; ++i) x = halve(x);
    return add(x, conv("c", x, TorchDown{}, {.filters = 8, .kernel = 3}));
  };
  CHECK(hints(deep, image(224, 224)).ends_with("with .pad = 1 gives 7x7, which fits."));
  CHECK(traces < 8);
}
