// Solving for an input, and porting. ../cases.py has the format.

#include <constshape/constshape.hpp>

namespace cs = constshape;

using Image = cs::Nhwc<1, 6, 6, 3>;

constexpr cs::Tensor stem(cs::Tensor x) {
  return cs::conv("stem", x, cs::TfSame{}, {.filters = 8, .kernel = 3, .stride = 2});
}

// mismatched_extent: sum 3 4 | "differ along C"
namespace no_size_works {
constexpr cs::Tensor net(cs::Tensor x) {
  const auto y = cs::conv("mix", x, cs::TfValid{}, {.filters = 3, .kernel = 1});  // fault: = 3 => = 4
  return cs::add("sum", x, y);  // faulty line
}
constexpr auto sizes = cs::accepted_sizes<net, cs::Axis::H, Image>;
static_assert(sizes.text() == "any from 1" && sizes.first == 1 && !sizes.last && sizes.contains(5));
}  // namespace no_size_works

// unknown_axis: C | "no spatial axis C"
namespace axis_that_is_not_spatial {
static_assert(cs::accepted_sizes<stem, cs::Axis::W, Image>.period == 1);  // faulty line: Axis::W => Axis::C
}  // namespace axis_that_is_not_spatial

// unknown_axis: axis | "no input has an axis D, H or W"
namespace input_that_is_no_image {
constexpr cs::Tensor net(cs::Tensor x) { return cs::relu(x); }
using Input = cs::Nwc<1, 4, 1>;  // fault: Nwc<1, 4, 1> => Nc<1, 4>
static_assert(cs::largest_input<net, cs::Budget{.ram_bytes = 64}, Input>->size() == 16);  // faulty line
}  // namespace input_that_is_no_image

// unsolved: C 72 | "before its flatten"
namespace flattened_output {
constexpr cs::Tensor net(cs::Tensor x) { return stem(x); }  // fault: stem(x) => cs::flatten(stem(x))
static_assert(cs::inputs_giving<net, cs::Nhwc<1, 3, 3, 8>, Image>.smallest->size() == 75);  // faulty line
}  // namespace flattened_output

// not_portable: stem PyTorch TfSame TorchDown 224 | "pads by 0 and 1 and gives 112"
namespace same_padding_in_pytorch {
using Net = cs::Network<stem, cs::Nhwc<1, 225, 225, 3>>;  // fault: 225, 225 => 224, 224
static_assert(cs::expect_portable<Net, cs::Framework::keras, cs::Framework::pytorch>);  // faulty line
}  // namespace same_padding_in_pytorch

// not_portable: blur Keras TfSame | "divides by another count"
namespace average_in_keras {
constexpr bool counted = false;  // fault: false => true
constexpr cs::Tensor net(cs::Tensor x) {
  return cs::avg_pool("blur", x, cs::TorchDown{}, {.kernel = 3, .stride = 1, .pad = 1, .count_include_pad = counted});
}
static_assert(cs::expect_portable<cs::Network<net, Image>, cs::Framework::keras>);  // faulty line
}  // namespace average_in_keras

// unsolved: axis | "as in a square"
namespace axes_that_are_tied {
constexpr cs::Tensor net(cs::Tensor x) {
  cs::require(x, cs::extent(x, cs::Axis::H) > 0, "square");  // fault: > 0 => == cs::extent(x, cs::Axis::W)
  return stem(x);
}
static_assert(cs::inputs_giving<net, cs::Nhwc<1, 5, 5, 8>, Image>.smallest->size() == 243);  // faulty line
}  // namespace axes_that_are_tied

// unsolved: 900 | "a block reads the size" "Give an input nearer to the answer"
namespace answer_that_was_not_traced {
constexpr cs::Tensor net(cs::Tensor x) {
  cs::require(x, cs::extent(x, cs::Axis::H) != 1799, "rows");
  return stem(x);
}
using Wanted = cs::Nhwc<1, 5, 5, 8>;  // fault: <1, 5, => <1, 900,
static_assert(cs::inputs_giving<net, Wanted, Image>.smallest->size() == 243);  // faulty line
}  // namespace answer_that_was_not_traced
