// What the layers with no window refuse.

#include "refusal.hpp"

#include <cstdint>
#include <limits>

namespace {

using namespace constshape;
using enum Axis;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

TEST_CASE("activations and arithmetic") {
  CHECK_REFUSED(clip(x, 6, 0), bad_option, "clip", "low must not be above high");
  CHECK_REFUSED(clip(x, 0, not_a_number), bad_option, "clip", "low must not be above high");
  CHECK_REFUSED(leaky_relu(x, not_a_number), bad_option, "leaky_relu", "a coefficient is infinite or NaN");
  CHECK_REFUSED(hard_sigmoid(x, 0.2F, infinity), bad_option, "hard_sigmoid", "a coefficient is infinite or NaN");
  CHECK_REFUSED(softmax(x, D), unknown_axis, "softmax", "its input, NHWC 2x8x10x4, has no axis D. Its axes are NHWC");
  CHECK_REFUSED(prelu("p", x, {{C, C}}), unknown_axis, "p", "the axis C is listed twice");
  CHECK_REFUSED(constshape::div(x, 0), bad_option, "div", "the divisor is 0");
  CHECK_REFUSED(mul(not_a_number, x), bad_option, "mul", "scalar is NaN");
  CHECK_REFUSED(mod(x, 0), bad_option, "mod", "the divisor is 0");
  CHECK_REFUSED(floor_div(x, 2), wrong_element, "floor_div", "its input is float32, and it takes int32. For floats");
  CHECK_REFUSED(add(cast(x, cs::Element::int32), 0.5F), bad_option, "add", "the scalar is not one that int32 can hold");
  CHECK_REFUSED(less(cast(x, cs::Element::uint8), 256), bad_option, "less",
                "the scalar is not one that uint8 can hold");
  CHECK_REFUSED(equal(x, less(x, 0)), mixed_elements, "equal", "float32 meets boolean");
  CHECK_REFUSED(logical_not(x), wrong_element, "logical_not", "its input is float32, and it takes boolean. Compare it");
  CHECK_REFUSED(is_inf(less(x, 0)), wrong_element, "is_inf", "its input is boolean, and it takes float32");
  CHECK_REFUSED(select(x, x, 0), wrong_element, "select",
                "its input is float32, and it takes boolean. Give it a comparison");
  CHECK_REFUSED(select(less(x, 0), x, less(x, 1)), mixed_elements, "select", "float32 meets boolean");
  CHECK_REFUSED(select(less(x, 0), 1, global_max_pool(x)), mismatched_extent, "select", "the inputs differ along H");
  CHECK_FALSE(test::fault_of([](Tensor x, Tensor /*y*/) { return clip(constshape::div(0, x), 0, infinity); }));
}

TEST_CASE("two tensors meet") {
  CHECK_REFUSED(add(x, y), mixed_layouts, "add", "NHWC 2x8x10x4 meets NCHW 2x4x8x10", test::image, test::planar);
  CHECK_REFUSED(add(x, cast(y, Element::int8)), mixed_elements, "add",
                "float32 meets int8. Convert one with quantize or dequantize.");
  CHECK_REFUSED(add(x, y), mismatched_extent, "add",
                "the inputs differ along C: 4 in NC 2x4, and 5 in NC 2x5. Give both branches the same extent",
                test::features, Nc<2, 5>{});
  CHECK_REFUSED(add(x, y), mismatched_extent, "add", "the inputs differ along C: 4", Nc<2, 4>{}, Nc<1, 5>{});
  CHECK_REFUSED(concat({x, x, y}, C), mismatched_extent, "concat", "the inputs differ along W: 10", test::image,
                Nhwc<2, 8, 9, 7>{});
  CHECK_REFUSED(concat({x, y}, axis(3)), unknown_axis, "concat", "its input, NHWC 2x8x10x4, has no axis 3");
  CHECK_REFUSED(broadcast_like(x, y), mixed_layouts, "broadcast_like", "NCHW 2x4x1x1 meets NHWC", Nchw<2, 4, 1, 1>{});
  CHECK_REFUSED(broadcast_like(x, y), mixed_layouts, "broadcast_like", "numbered 4 meets numbered 4x4", Shape<4>{},
                Shape<4, 4>{});
  CHECK_REFUSED(broadcast_like(x, y), mismatched_extent, "broadcast_like", "the inputs differ along C: 2", Nc<2, 2>{});
  CHECK_REFUSED(broadcast_to(x, {Layout::nhwc, {2, 0, 10, 4}}), extent_below_one, "broadcast_to",
                "the extent along H is 0");
  CHECK_REFUSED(constant(x, C, {1, 2, 3}), wrong_list_length, "constant",
                "it has 3 values for the 4 positions along C");
  CHECK_REFUSED(constant("k", x, D), unknown_axis, "k", "its input");
}

TEST_CASE("dense and normalisation") {
  CHECK_REFUSED(dense("d", x, {}), missing_option, "d", "the option .units has no default", test::features);
  CHECK_REFUSED(dense("d", x, {.units = -1}), bad_option, "d", ".units is -1", test::features);
  CHECK_REFUSED(dense("d", x, {.units = 1}), wrong_layout, "d", "its input is NHWC 2x8x10x4, not a list of features");
  CHECK_REFUSED(dense("d", x, {.units = 1}), wrong_layout, "d", "its input is a scalar", Shape<>{});
  CHECK_REFUSED(batch_norm("n", x, {}), missing_option, "n", "the option .epsilon has no default");
  CHECK_REFUSED(batch_norm("n", x, {.epsilon = -1.0F}), bad_option, "n", ".epsilon is negative");
  CHECK_REFUSED(batch_norm("n", x, {.epsilon = infinity}), bad_option, "n", "epsilon is infinite or NaN");
  CHECK_REFUSED(scale("s", x), unknown_axis, "s", "its input, 2x4, has no axis C", Shape<2, 4>{});
  CHECK_REFUSED(layer_norm("n", x, {}, {.epsilon = 0.0F}), unknown_axis, "n", "no axis is listed");
}

TEST_CASE("local response normalisation") {
  CHECK_REFUSED(lrn(x, {}), missing_option, "lrn", "the option .size");
  CHECK_REFUSED(lrn(x, {.size = 5, .alpha = 1.0F, .bias = 1.0F}), missing_option, "lrn", "the option .beta");
  CHECK_REFUSED(lrn(x, {5, 1.0F, 1.0F, 1.0F}), missing_option, "lrn", "the option .divide_alpha");
  CHECK_REFUSED(lrn(x, {4, 1.0F, 1.0F, 1.0F, true}), missing_option, "lrn", "the option .before");
  CHECK_REFUSED(lrn(x, {4, 1.0F, 1.0F, 1.0F, true, 4}), bad_option, "lrn", ".before is 4. Make it at most 3.");
  CHECK_REFUSED(lrn(x, {INT64_MAX, 1.0F, 1.0F, 1.0F, true}), bad_option, "lrn", ".size is 9223372036854775807");
  CHECK_REFUSED(lrn(x, {5, not_a_number, 1.0F, 1.0F, true}), bad_option, "lrn", "alpha is infinite or NaN");
}

TEST_CASE("reductions and reshapes") {
  CHECK_REFUSED(reduce_sum(x, {}), unknown_axis, "reduce_sum", "no axis is listed");
  CHECK_REFUSED(reduce_max(x, {axis(0), axis(1), axis(2), axis(3), axis(4), axis(5), axis(0), axis(1)}), unknown_axis,
                "reduce_max", "the axis 0 is listed twice", Shape<1, 1, 1, 1, 1, 1>{});
  CHECK_REFUSED(argmax(x, axis("time")), unknown_axis, "argmax", "its input, NHWC 2x8x10x4, has no axis time");
  CHECK_REFUSED(flatten(transpose(x, {C, N})), wrong_layout, "flatten", "N is not the first axis of (C, N) 4x2",
                test::features);
  CHECK_REFUSED(reshape(x, Nc<2, 300>{}), bad_reshape, "reshape",
                "NHWC 2x8x10x4 has 640 elements, and NC 2x300 has 600");
  CHECK_REFUSED(reshape(x, test::planar), bad_reshape, "reshape", "from NHWC 2x8x10x4 to NCHW 2x4x8x10 it would mix");
  CHECK_REFUSED(reshape(x, {Layout::nc, {-1, 160}}), bad_reshape, "reshape", "-1 would change the batch from 2 to 4");
  CHECK_REFUSED(reshape(x, {Layout::nc, {3, -1}}), indivisible, "reshape",
                "elements (640) must divide by the given extents (3)");
  CHECK_REFUSED(reshape(x, {Layout::nc, {-1, -1}}), extent_below_one, "reshape", "the extent along C is -1");
  CHECK_REFUSED(reshape(x, {Layout::nhwc, {2, 320}}), malformed_shape, "reshape", "(N, H) 2x320 is malformed");
  CHECK_REFUSED(squeeze(x, H), bad_reshape, "squeeze", "the extent along H of NHWC 2x8x10x4 is 8, not 1");
  CHECK_REFUSED(unsqueeze(x, D, 5), bad_option, "unsqueeze", ".position is 5. Make it at most 4.");
  CHECK_REFUSED(unsqueeze(x, H, 0), malformed_shape, "unsqueeze", "(H, N, H, W, C) 1x2x8x10x4 is malformed");
  CHECK_REFUSED(unsqueeze(x, axis(0), 0), malformed_shape, "unsqueeze", "", Shape<1, 1, 1, 1, 1, 1>{});
}

TEST_CASE("layers that move elements") {
  CHECK_REFUSED(transpose(x, {N, C}), wrong_list_length, "transpose",
                "the new order has 2 axes, and NHWC 2x8x10x4 has 4");
  CHECK_REFUSED(to_layout(x, Layout::ncdhw), unknown_axis, "to_layout", "its input, NHWC 2x8x10x4, has no axis D");
  CHECK_REFUSED(depth_to_space(x, {.block = 2}), missing_option, "depth_to_space", "the option .order");
  CHECK_REFUSED(depth_to_space(x, {3, BlockOrder::dcr}), indivisible, "depth_to_space",
                "channels (4) must divide by the square of block (9)");
  CHECK_REFUSED(depth_to_space(x, {INT64_MAX, BlockOrder::dcr}), bad_option, "depth_to_space",
                ".block is 9223372036854775807");
  CHECK_REFUSED(space_to_depth(x, {4, BlockOrder::crd}), indivisible, "space_to_depth",
                "W (10) must divide by block (4)");
  CHECK_REFUSED(space_to_depth(x, {2, BlockOrder::crd}), wrong_layout, "space_to_depth", "its input is NC 2x4",
                test::features);
  CHECK_REFUSED(channel_shuffle(x, {0}), bad_option, "channel_shuffle", ".groups is 0");
  CHECK_REFUSED(channel_shuffle(x, {3}), indivisible, "channel_shuffle", "channels (4) must divide by groups (3)");
}

TEST_CASE("padding") {
  CHECK_REFUSED(pad(x, {.before = -1}), out_of_range, "pad", ".before is -1 along H");
  CHECK_REFUSED(pad(x, {.after = 8, .mode = PadMode::reflect}), out_of_range, "pad",
                ".after is 8 along H of NHWC 2x8x10x4. In this mode, keep it within 0 and 7.");
  CHECK_REFUSED(pad(x, {.after = 9, .mode = PadMode::symmetric}), out_of_range, "pad", ".after is 9 along H");
  CHECK_REFUSED(pad(x, {.before = INT64_MAX, .after = INT64_MAX}), out_of_range, "pad",
                ".before is 9223372036854775807");
  CHECK_REFUSED(pad(x, {.before = {1, 1}, .axes = C}), wrong_list_length, "pad", ".before has 2 entries for 1 axes");
  CHECK_REFUSED(pad(x, {.before = 1}), wrong_layout, "pad", "it needs an image", test::features);
  CHECK_REFUSED(pad(cast(x, Element::uint8), {.before = 1, .value = -1}), bad_option, "pad",
                ".value is not one that uint8 can hold");
  CHECK_REFUSED(pad(cast(x, Element::int32), {.before = 1, .value = 0.5F}), bad_option, "pad",
                ".value is not one that int32");
}

TEST_CASE("slices") {
  CHECK_REFUSED(slice(x, {{H, 0, 8, 0}}), bad_option, "slice", ".step is 0 along H");
  CHECK_REFUSED(slice(x, {{H, 4, 4}}), out_of_range, "slice", "the range from 4 to 4 along H is empty or leaves");
  CHECK_REFUSED(slice(x, {{W, -11}}), out_of_range, "slice", "the range from -1 to 10 along W");
  CHECK_REFUSED(slice(x, {{W, INT64_MIN + 1, INT64_MAX}}), out_of_range, "slice", "the range from");
  CHECK_REFUSED(slice(x, {{D, 0, 1}}), unknown_axis, "slice", "its input");
  CHECK_REFUSED(slice(x, {}), unknown_axis, "slice", "no axis is listed");
  CHECK_REFUSED(crop(x, {.before = -1}), bad_option, "crop", ".before is -1 along H");
  CHECK_REFUSED(crop(x, {.before = 4, .after = 4}), out_of_range, "crop", "the range from 4 to 4 along H");
  CHECK_REFUSED(crop(x, {.before = INT64_MAX, .after = INT64_MAX}), out_of_range, "crop", "the range from");
  CHECK_REFUSED(crop_like(x, y, {}), missing_option, "crop_like", "the option .offset");
  CHECK_REFUSED(crop_like(x, y, {.offset = 1}), out_of_range, "crop_like", "the range from 1 to 9 along H");
  CHECK_REFUSED(crop_like(x, y, {.offset = 0}), mixed_layouts, "crop_like", "NHWC 2x8x10x4 meets NCHW", test::image,
                test::planar);
  CHECK_REFUSED(split(x, C, {1, 2})[0], out_of_range, "split", "the sizes add up to 3 along C");
  CHECK_REFUSED(split(x, C, {5, -1})[0], bad_option, "split", ".sizes is -1");
  CHECK_REFUSED(split(x, C, {INT64_MAX, INT64_MAX})[0], out_of_range, "split", "the sizes add up to");
  CHECK_REFUSED(split<3>(x, C)[2], indivisible, "split", "C (4) must divide by the parts (3)");
}

TEST_CASE("resizing") {
  static constexpr Coordinates mode = Coordinates::half_pixel;
  CHECK_REFUSED(resize_bilinear(x, {.coordinates = mode}), missing_option, "resize_bilinear", "give exactly one of");
  CHECK_REFUSED(resize_bilinear(x, {.size = 4, .like = y, .coordinates = mode}), bad_option, "resize_bilinear",
                "give exactly one of");
  CHECK_REFUSED(resize_bilinear(x, {.size = 4}), missing_option, "resize_bilinear", "the option .coordinates");
  CHECK_REFUSED(resize_nearest(x, {.size = 4, .coordinates = mode}), missing_option, "resize_nearest",
                "the option .rounding");
  CHECK_REFUSED(resize_bilinear(x, {.size = 0, .coordinates = mode}), bad_option, "resize_bilinear",
                ".size is 0 along H");
  CHECK_REFUSED(resize_bilinear(x, {.factor = 0.11, .coordinates = mode}), bad_option, "resize_bilinear",
                ".factor leaves no output along H");
  CHECK_REFUSED(resize_bilinear(x, {.factor = {1, -2}, .coordinates = mode}), bad_option, "resize_bilinear",
                ".factor leaves no output along W");
  CHECK_REFUSED(resize_bilinear(x, {.factor = 1e300, .coordinates = mode}), bad_option, "resize_bilinear",
                ".factor is too large");
  CHECK_REFUSED(resize_bilinear(x, {.factor = not_a_number, .coordinates = mode}), bad_option, "resize_bilinear",
                "factor is infinite or NaN");
  CHECK_REFUSED(resize_bilinear(x, {.factor = {2, 2, 2}, .coordinates = mode}), wrong_list_length, "resize_bilinear",
                ".factor has 3 entries");
  CHECK_REFUSED(resize_bilinear(x, {.like = y, .coordinates = mode}), mixed_layouts, "resize_bilinear", "NHWC",
                test::image, test::planar);
}

// A constant evaluation is stricter about NaN than a run is.
constexpr Tensor with_nan(Tensor x) { return clip(leaky_relu("first", x, not_a_number), not_a_number, 1); }
static_assert(fault<with_nan, Nc<1, 1>>.kind == FaultKind::bad_option && fault<with_nan, Nc<1, 1>>.layer == "first");

}  // namespace
