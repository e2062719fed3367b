// Each operator on tensors is the layer of that name.

#include "refusal.hpp"

namespace {

using cs::Tensor;
using Row = cs::Nc<2, 4>;

template <auto Operators, auto Layers>
constexpr bool same = cs::expect_same_layers<cs::Network<Operators, Row, Row>, cs::Network<Layers, Row, Row>>;

constexpr auto arithmetic(Tensor x, Tensor y) {
  return cs::Tensors{x + y, x - y, x * y, x / y, x % y, 1 - x, x - 1, 2.5 / x, -x, x / cs::Dim<4>{}};
}
constexpr auto arithmetic_layers(Tensor x, Tensor y) {
  return cs::Tensors{cs::add(x, y), cs::sub(x, y), cs::mul(x, y),    cs::div(x, y),  cs::mod(x, y),
                     cs::sub(1, x), cs::sub(x, 1), cs::div(2.5F, x), cs::mul(x, -1), cs::div(x, 4)};
}
static_assert(same<arithmetic, arithmetic_layers>);

constexpr Tensor in_place(Tensor x, Tensor y) {
  x += y;
  x -= 2;
  x *= y;
  x /= 3;
  return x %= y;
}
constexpr Tensor nested(Tensor x, Tensor y) { return cs::mod(cs::div(cs::mul(cs::sub(cs::add(x, y), 2), y), 3), y); }
static_assert(same<in_place, nested>);

constexpr auto logic(Tensor x, Tensor y) {
  const Tensor a = x < y;
  const Tensor b = 0 >= y;
  return cs::Tensors{x == y, x != 1, x <= y, x > 0, a & b, a | b, a ^ b, ~a};
}
constexpr auto logic_layers(Tensor x, Tensor y) {
  const Tensor a = cs::less(x, y);
  const Tensor b = cs::greater_equal(0, y);
  return cs::Tensors{cs::equal(x, y),       cs::not_equal(x, 1),  cs::less_equal(x, y),  cs::greater(x, 0),
                     cs::logical_and(a, b), cs::logical_or(a, b), cs::logical_xor(a, b), cs::logical_not(a)};
}
static_assert(same<logic, logic_layers>);

constexpr auto as_in_cpp(Tensor x, Tensor y) {
  using namespace boost::hana::literals;
  Tensor a = x * 2_c > 0_c;
  a |= 1_c - y == 3_c;
  return cs::Tensors{a && !a, a || a};
}
constexpr auto as_in_python(Tensor x, Tensor y) {
  Tensor a = x * 2 > 0;
  a = a | (1 - y == 3);
  return cs::Tensors{a & ~a, a | a};
}
static_assert(same<as_in_cpp, as_in_python>);

// Dimensions serve as options.
constexpr Tensor widened(Tensor x) {
  return cs::conv("c", x, cs::TfValid{},
                  {.filters = cs::Dim<8>{}, .kernel = cs::Dim<3>{}, .stride = {cs::Dim<2>{}, 1}});
}
static_assert(cs::expect_shape<cs::Network<widened, cs::Nhwc<1, 7, 7, 3>>::Output, cs::Nhwc<1, 3, 5, 8>>);

// A user's own function of a layer's name is still the one that is called.
constexpr Tensor conv(const cs::Name& name, Tensor x, std::int64_t filters, std::int64_t kernel) {
  return cs::conv(name, x, cs::TfSame{}, {.filters = filters, .kernel = kernel});
}
constexpr Tensor dense(const cs::Name& name, Tensor x, auto units) { return cs::dense(name, x, {.units = units}); }
constexpr Tensor concat(const cs::Tensors& tensors) { return cs::concat(tensors, cs::Axis::C); }
constexpr Tensor softmax(Tensor x) { return cs::softmax(x, cs::Axis::C); }
constexpr Tensor with_helpers(Tensor x) {
  return softmax(dense("fc", flatten(concat(cs::Tensors{x, conv("c", x, 8, 3)})), 10));
}
static_assert(cs::expect_shape<cs::Network<with_helpers, cs::Nhwc<1, 4, 4, 3>>::Output, cs::Nc<1, 10>>);

constexpr int argmax(cs::View<const float, Row> /*logits*/) { return 7; }
constexpr int flatten(const cs::ShapeValue& shape) { return shape.rank(); }
constexpr int max_pool(const cs::AnyPolicy& /*policy*/, std::int64_t kernel) { return static_cast<int>(kernel); }
static_assert(argmax(cs::Buffer<float, Row>{}) == 7 && flatten(Row{}) == 2 && max_pool(cs::TfSame{}, 3) == 3);

TEST_CASE("an operator's fault has its line") {
  CHECK_REFUSED(x + y, mixed_layouts, "add", "NHWC 2x8x10x4 meets NCHW", test::image, test::planar);
  CHECK_REFUSED(x / 0, bad_option, "div", "the divisor is 0");
  CHECK_REFUSED(~x, wrong_element, "logical_not", "its input is float32");
  CHECK(test::fault_of([](Tensor x, Tensor y) { return x *= y; }, test::image, test::features).where.line == __LINE__);
}

}  // namespace
