// Comparing two networks layer by layer.

#include <constshape/constshape.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <string_view>

namespace {

using namespace constshape;

enum class Change : std::uint8_t {
  none,
  explicit_pads,
  even_pads,
  no_bias,
  epsilon,
  curve,
  divisor,
  rounding,
  wiring,
  crop,
  softmax_axis,
  extra_layer,
  output,
};

constexpr Tensor stem(Tensor x, Change change) {
  ConvOptions options{.filters = 4, .kernel = 3, .stride = 2, .bias = change != Change::no_bias};
  if (change == Change::explicit_pads) options.pad_after = 1;
  if (change == Change::even_pads) options.pad = 1;
  const bool given = change == Change::explicit_pads || change == Change::even_pads;
  return given ? conv("stem", x, TorchDown{}, options) : conv("stem", x, TfSame{}, options);
}

constexpr Tensor net(Tensor x, Change change) {
  const Tensor y = batch_norm("norm", stem(x, change), {.epsilon = change == Change::epsilon ? 1e-5F : 1e-3F});
  x = change == Change::curve ? sigmoid("curve", y) : relu("curve", y);
  x = avg_pool("mean", x, TorchDown{},
               {.kernel = 3, .stride = 1, .pad = 1, .count_include_pad = change == Change::divisor});
  x = add("sum", x, change == Change::wiring ? x : y);
  x = max_pool("pool", x, change == Change::rounding ? AnyPolicy(CaffeUp{}) : AnyPolicy(TfValid{}),
               {.kernel = 3, .stride = 2});
  x = change == Change::crop ? crop("crop", x, {.after = {1, 0}}) : crop("crop", x, {.before = {1, 0}});
  x = softmax("soft", x, change == Change::softmax_axis ? Axis::W : Axis::C);
  if (change == Change::extra_layer) return relu("extra", x);
  return change == Change::output ? y : x;
}

template <Change C>
constexpr Tensor changed(Tensor x) {
  return net(x, C);
}

using Original = Network<changed<Change::none>, Nhwc<1, 16, 24, 3>>;
using Port = Network<changed<Change::explicit_pads>, Nchw<1, 3, 16, 24>>;
using Longer = Network<changed<Change::extra_layer>, Nhwc<1, 16, 24, 3>>;
using RoundsUp = Network<changed<Change::rounding>, Nhwc<1, 16, 24, 3>>;
static_assert(same_layers<Original, Port> && expect_same_layers<Port, Original> && !same_layers<Original, Longer>);
static_assert(same_shapes<Longer, Port> && expect_same_shapes<Port, Longer> && !same_shapes<Original, RoundsUp>);

TEST_CASE("the first layer that differs is named, with how it does") {
  struct Case {
    Change change;
    std::string_view layer;
    std::string_view words;
  };
  for (const Case& c :
       {Case{Change::even_pads, "stem", "along H its pad_before is 0 against 1"},
        Case{Change::no_bias, "stem", "112 parameters against 108"}, Case{Change::epsilon, "norm", "another option"},
        Case{Change::curve, "curve", "it is relu against sigmoid"},
        Case{Change::divisor, "mean", "padding in the divisor is 0 against 2"},
        Case{Change::wiring, "sum", "other inputs"},
        Case{Change::rounding, "pool", "NHWC 1x3x5x4 against NCHW 1x4x4x6"},
        Case{Change::crop, "crop", "another option"}, Case{Change::softmax_axis, "soft", "another option"},
        Case{Change::extra_layer, "extra", "only the second network"}, Case{Change::output, "", "other outputs"}}) {
    detail::Graph graph;
    graph.set_outputs({net(graph.input(Port::Input::value), c.change)});
    const Fault fault = first_layer_difference(detail::graph_of<Original::Declaration>, graph.view());
    CHECK(fault.layer == c.layer);
    CHECK_MESSAGE(fault.message.contains(c.words), fault.message.view());
    const Fault by_name = first_shape_difference(detail::graph_of<Original::Declaration>, graph.view());
    CHECK(by_name.layer == (c.change == Change::rounding ? "pool" : ""));
  }
}

TEST_CASE("networks with no name in common do not have the same shapes") {
  detail::Graph graph;
  graph.set_outputs({relu("other", graph.input(Original::Input::value))});
  CHECK(first_shape_difference(detail::graph_of<Original::Declaration>, graph.view()).message.contains("in common"));
}

}  // namespace
