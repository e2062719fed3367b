// Faults that belong to no one sort of layer: names, sharing, rules, missing tensors and limits.

#include "refusal.hpp"

#include <cstdint>
#include <string>

namespace {

using namespace constshape;

using Image = Nhwc<2, 8, 10, 4>;

constexpr Tensor mix(const LayerName& name, Tensor x, PerAxis kernel = 1, bool bias = true) {
  return conv(name, x, TfSame{}, {.filters = 4, .kernel = kernel, .bias = bias});
}

TEST_CASE("names and shared weights") {
  CHECK_REFUSED(mix("", x), bad_name, "conv", "its weights are loaded by name");
  CHECK_REFUSED(relu("a", mix("a", x)), duplicate_name, "a", "the name is taken by the layer on line");
  CHECK_REFUSED(mix(shared("b"), mix("a", x)), unknown_name, "b", "it shares its weights, but no earlier layer");
  CHECK_REFUSED(mix(shared("a"), mix("a", x), 1, false), bad_sharing, "a",
                "its 16 parameters are not laid out like the 20");
  CHECK_REFUSED(mix(shared("a"), mix("a", x, {1, 3}), {3, 1}), bad_sharing, "a", "its 52 parameters");
  CHECK_REFUSED(prelu(shared("a"), scale("a", x, {.bias = false})), bad_sharing, "a", "its 4 parameters");

  CHECK_FALSE(test::fault_of([](Tensor x, Tensor /*y*/) { return relu(std::string(255, 'a').c_str(), x); }));
  const Fault too_long = test::fault_of([](Tensor x, Tensor /*y*/) { return relu(std::string(999, 'a').c_str(), x); });
  CHECK(too_long.kind == FaultKind::bad_name);
  CHECK(too_long.message.contains("aaa...aaa"));
  CHECK(too_long.message.contains("the name has more than 255 characters"));
}

constexpr Tensor block(const Name& name, Tensor x) { return mix(name, x, 0); }
constexpr int block_line = __LINE__ - 1;
constexpr Tensor with_two_faults(Tensor x) { return softmax("late", block(Name{"stage"} / 2, x), Axis::D); }
constexpr Fault first = fault<with_two_faults, Image>;
static_assert(first.layer == "stage.2" && first.where.line == block_line && first.fact("option") == "kernel");

constexpr Tensor needing(Tensor x, bool holds) {
  require(x, holds, "the rule must hold");
  return x;
}

TEST_CASE("a block's questions and rules") {
  CHECK_REFUSED(needing(relu("made", x), false), requirement, "made",
                "the rule must hold. The tensor is NHWC 2x8x10x4.");
  CHECK_REFUSED(needing(x, false), requirement, "require", "the rule must hold");
  CHECK_REFUSED(needing(x, 4 / extent(x, Axis::D) == 0), unknown_axis, "extent",
                "its input, NHWC 2x8x10x4, has no axis D");
}

// Neither loop could end if its layer's refusal left the extent as it was.
constexpr Tensor shrinking(Tensor x) {
  while (extent(x, Axis::H) > 1) x = max_pool(x, TfSame{}, {.kernel = 2});
  return x;
}
constexpr Tensor growing(Tensor x) {
  while (extent(x, Axis::H) < 224) x = resize_bilinear(x, {.factor = 2});
  return x;
}
static_assert(fault<shrinking, Image>.fact("option") == "stride" &&
              fault<growing, Image>.fact("option") == "coordinates");

TEST_CASE("a tensor that no layer made") {
  CHECK_REFUSED(concat(Tensors{}, Axis::C), no_tensor, "concat", "it is given no tensor");
  CHECK_REFUSED(relu(mix("a", concat(Tensors{}, Axis::C))), no_tensor, "concat", "it is given no tensor");
  CHECK_REFUSED(mul(x, add(1, 2)), no_tensor, "add", "it is given no tensor");
  CHECK_REFUSED(broadcast_like(x, add(1, 2)), no_tensor, "add", "it is given no tensor");
  CHECK_REFUSED(add(x, Tensor{}), no_tensor, "add", "a Tensor was never assigned");
  CHECK_REFUSED(crop_like(x, Tensor{}, {.offset = 0}), no_tensor, "crop_like", "a Tensor was never assigned");
}

constexpr Tensor unassigned(Tensor x) {
  const Tensor never;
  return add(constant(split<2>(never, Axis::C)[0], Axis::C, {1}), x);
}
constexpr Tensors no_outputs(Tensor /*x*/) { return {}; }
static_assert(fault<unassigned, Image>.kind == FaultKind::no_tensor &&
              fault<no_outputs, Image>.kind == FaultKind::no_tensor);
static_assert(fault<unassigned>.kind == FaultKind::wrong_signature && !valid<unassigned, Image, Image>);

struct Widen {
  static constexpr const char* name = "widen";
  int width = 1;

  constexpr ShapeValue shape(Tensor x, auto... /*others*/) const {
    require(x, extent(x, Axis::W) < width || width < 1, "it cannot narrow");
    return shape_of(x).with(Axis::W, width);
  }
};

TEST_CASE("a user's own layer") {
  CHECK_REFUSED(custom("w", Widen{3}, x), requirement, "w", "it cannot narrow");
  CHECK_REFUSED(custom("w", Widen{-3}, x), extent_below_one, "w", "the extent along W is -3");
  CHECK_REFUSED(custom("w", Widen{20}, x, y, y, y, y), bad_option, "w", ".inputs is 5. Make it at most 4.");
  CHECK_REFUSED(custom("w", Widen{20}, x, Tensor{}), no_tensor, "w", "a Tensor was never assigned");
}

Tensor chain(Tensor x, int layers) {
  for (int i = 0; i < layers; ++i) x = relu(Name{"relu"} + i, x);
  return x;
}

TEST_CASE("the limit on layers is exact") {
  CHECK_FALSE(test::fault_of([](Tensor x, Tensor /*y*/) { return chain(x, max_layers); }));
  CHECK_REFUSED(chain(x, max_layers + 1), too_many_layers, "relu8192", "the network has more than the limit of 8192");

  const auto with_constants = [](Tensor x, Tensor /*y*/) {
    for (int i = 0; i < max_layers; ++i) x = add(x, constant(Name{"c"} + i, x, Axis::C));
    return x;
  };
  CHECK_FALSE(test::fault_of(with_constants));
  const auto reshapes = [](Tensor x, Tensor /*y*/) {
    for (int i = 0; i <= 4 * max_layers; ++i) x = flatten(x);
    return x;
  };
  test::check_fault(test::fault_of(reshapes), FaultKind::too_many_layers, "flatten",
                    "the network has more than the limit of 32768 layers with its constants");
}

// Its elements fit in 64 bits, but its bytes in an arena would not.
constexpr Tensor identity(Tensor x) { return x; }
static_assert(fault<identity, Of<std::int8_t, Shape<INT64_MAX - 1>>>.kind == FaultKind::overflow);

}  // namespace
