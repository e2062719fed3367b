// Dimensions and shapes under Hana's algorithms.

#include <constshape/constshape.hpp>

#include <boost/hana.hpp>
#include <boost/hana/ext/std/integral_constant.hpp>
#include <cstdint>
#include <type_traits>

namespace cs = constshape;
namespace hana = boost::hana;

namespace {

using Half = cs::Windowed<cs::Dim<225>, cs::TfSame, cs::Kernel<3>, cs::Stride<2>>;
using Image = cs::Nhwc<1, 4, 5, 3>;
using Audio = cs::Named<cs::Along<cs::axis("time"), 49>, cs::Along<cs::axis("mel"), 10>>;

static_assert(hana::IntegralConstant<cs::Dim<3>>::value);
static_assert(hana::IntegralConstant<Half>::value);
static_assert(hana::value<Half>() == 113);

// The answers are types, so they can be had from values that are not constants.
static_assert(decltype(hana::equal(Half{}, cs::Dim<113>{}))::value);
static_assert(!decltype(hana::equal(Half{}, cs::Dim<112>{}))::value);
static_assert(decltype(hana::less(cs::Dim<112>{}, Half{}))::value);
static_assert(decltype(hana::equal(cs::Dim<3>{}, hana::int_c<3>))::value);

static_assert(hana::Foldable<Image>::value);
static_assert(hana::Comparable<Image>::value);
static_assert(decltype(hana::equal(Image{}, Image{}))::value);
static_assert(decltype(hana::not_equal(Image{}, cs::Nchw<1, 4, 5, 3>{}))::value);
static_assert(decltype(hana::not_equal(Image{}, cs::Shape<1, 4, 5, 3>{}))::value);
static_assert(decltype(hana::not_equal(Image{}, cs::Nhwc<1, 4, 5, 4>{}))::value);

static_assert(decltype(hana::length(Image{}))::value == 4);
static_assert(decltype(hana::length(Audio{}))::value == 2);
static_assert(decltype(hana::length(cs::Shape<>{}))::value == 0);

struct Times {
  constexpr auto operator()(auto a, auto b) const { return a * b; }
};
static_assert(std::is_same_v<decltype(hana::fold(Image{}, Times{})), cs::Dim<60>>);
static_assert(std::is_same_v<decltype(hana::fold(Audio{}, cs::Dim<2>{}, Times{})), cs::Dim<980>>);

struct Respell {
  template <class... Dims>
  constexpr cs::Shape<Dims::value...> operator()(Dims... /*dims*/) const {
    return {};
  }
};
static_assert(std::is_same_v<decltype(hana::unpack(Image{}, Respell{})), cs::Shape<1, 4, 5, 3>>);

constexpr std::int64_t as_digits(auto shape) {
  std::int64_t digits = 0;
  hana::for_each(shape, [&](auto dim) { digits = 10 * digits + dim; });
  return digits;
}
static_assert(as_digits(cs::Ncdhw<1, 2, 3, 4, 5>{}) == 12345);

// NOLINTBEGIN(misc-redundant-expression, readability-static-accessed-through-instance): Hana's way is with objects

using namespace hana::literals;
using cs::Axis;
using cs::Dim;

template <class Expected, class Got>
constexpr bool is(Got /*got*/) {
  return std::is_same_v<Got, Expected>;
}

// Hana's own arithmetic is the checked one.
static_assert(is<Dim<2>>(hana::minus(Dim<5>{}, 3_c)) && is<Dim<8>>(hana::plus(3_c, Dim<5>{})));
static_assert(is<Dim<15>>(hana::mult(Dim<3>{}, Dim<5>{})) && is<Dim<1>>(hana::div(Half{}, 113_c)));
static_assert(is<Dim<9>>(hana::power(Dim<3>{}, 2_c)) && is<Dim<113>>(hana::max(Dim<113>{}, Dim<7>{})));
static_assert(hana::sum<>(Image{}) == 13_c && hana::product<>(Image{}) == 60_c && is<Dim<5>>(hana::maximum(Image{})));

// Equal dimensions are one key, however they came about.
constexpr auto tiles = hana::make_map(hana::make_pair(Dim<113>{}, 'a'), hana::make_pair(Dim<8>{}, 'b'));
static_assert(tiles[Half{}] == 'a' && tiles[8_c] == 'b' && !hana::contains(tiles, Dim<9>{}));
static_assert(hana::length(hana::to_set(cs::Nhwc<1, 8, 8, 1>{})) == Dim<2>{});
static_assert(hana::at(hana::make_tuple('a', 'b'), Dim<1>{}) == 'b' &&
              hana::length(hana::make_range(0_c, Dim<3>{})) == Dim<3>{});

static_assert(hana::Iterable<Image>::value && hana::Searchable<Image>::value && hana::Sequence<Audio>::value);
static_assert(is<Dim<1>>(hana::front(Image{})) && is<Dim<10>>(hana::back(Audio{})) &&
              is<Dim<5>>(hana::at_c<2>(Image{})));
static_assert(hana::is_empty(cs::Shape<>{}) && !hana::is_empty(Image{}));
static_assert(hana::contains(Image{}, 5_c) && !hana::contains(Image{}, Dim<2>{}));
static_assert(hana::find_if(Image{}, hana::greater.than(3_c)) == hana::just(Dim<4>{}));
static_assert(hana::index_if(Image{}, hana::equal.to(5_c)) == hana::just(hana::size_c<2>));
static_assert(hana::all_of(Image{}, hana::less.than(6_c)) && hana::count_if(Image{}, hana::less.than(4_c)) == Dim<2>{});
static_assert(hana::to_tuple(Audio{}) == hana::make_tuple(49_c, 10_c));

// What moves or drops dimensions leaves the layout behind.
static_assert(is<cs::Shape<4, 5, 3>>(hana::drop_front(Image{})) && is<cs::Shape<>>(hana::drop_front(Audio{}, 9_c)));
static_assert(is<cs::Shape<3, 5, 4, 1>>(hana::reverse(Image{})) && is<cs::Shape<1, 3, 4, 5>>(hana::sort(Image{})));
static_assert(is<cs::Shape<1, 4, 5, 3, 49, 10>>(hana::concat(Image{}, Audio{})));
static_assert(is<cs::Shape<4, 5>>(hana::filter(Image{}, hana::greater.than(3_c))));
static_assert(is<cs::Shape<15, 3, 1>>(hana::drop_front(hana::scan_right(Image{}, Dim<1>{}, hana::mult), 2_c)));

constexpr auto doubled = [](auto dim) { return dim * 2_c; };
using Bytes = cs::Of<std::uint8_t, Image>;
static_assert(is<cs::Nhwc<2, 8, 10, 6>>(hana::transform(Image{}, doubled)));
static_assert(is<cs::Of<std::uint8_t, cs::Nhwc<2, 8, 10, 6>>>(hana::transform(Bytes{}, doubled)));
static_assert(hana::transform(Audio{}, doubled).extent<cs::axis("mel")> == 20);
static_assert(hana::transform(Audio{}, [](auto dim) { return dim * 2; }) == hana::make_tuple(98, 20));

using Planar = cs::Nchw<1, 2, 10, 20>;
static_assert(is<cs::Nhwc<2, 8, 10, 6>>(hana::zip_with(hana::plus, Image{}, Image{})));
static_assert(is<cs::Shape<2, 6, 15, 23>>(hana::zip_with(hana::plus, Image{}, Planar{})));
static_assert(is<cs::Nhwc<1, 6, 7, 3>>(hana::zip_with(hana::plus, Image{}, hana::make_tuple(0_c, 2_c, 2_c, 0_c))));
static_assert(hana::zip(Audio{}, Audio{})[1_c] == hana::make_tuple(10_c, 10_c));

// By axis.
static_assert(is<Dim<10>>(cs::dim<Axis::H>(Planar{})) && is<Dim<49>>(cs::dim<cs::axis("time")>(Audio{})));
static_assert(is<cs::Nchw<8, 2, 10, 20>>(cs::with_dim<Axis::N>(Planar{}, 8_c)));
static_assert(is<cs::Nchw<1, 2, 20, 40>>(cs::transform_dims<Axis::H, Axis::W>(Planar{}, doubled)));
static_assert(is<cs::Of<std::uint8_t, cs::Nhwc<1, 8, 10, 3>>>(cs::transform_dims<Axis::W, Axis::H>(Bytes{}, doubled)));
static_assert(is<cs::Nhwc<2, 14, 25, 5>>(cs::zip_dims(hana::plus, Image{}, Planar{})));

constexpr auto to_planar(const auto& image) {
  const auto& [n, h, w, c] = image;
  return cs::make_shape<cs::Layout::nchw>(n, c, h, w);
}
static_assert(is<cs::Nchw<1, 3, 4, 5>>(to_planar(Image{})) && is<cs::Nchw<1, 3, 4, 5>>(to_planar(Bytes{})));

constexpr auto with_deltas(auto shape) {
  auto [frames, bands] = shape;
  return cs::shape_like(shape, frames - 2_c, bands * 3_c);
}
static_assert(is<cs::Named<cs::Along<cs::axis("time"), 47>, cs::Along<cs::axis("mel"), 30>>>(with_deltas(Audio{})));
static_assert(is<cs::Shape<1, 3>>(with_deltas(cs::Shape<3, 1>{})));

// Bound dimensions are constants, even those of an argument.
constexpr auto squared_off(auto image) {
  const auto [n, h, w, c] = image;
  static_assert(n == 1_c);
  if constexpr (h < w)
    return cs::Nhwc<n, w, w, c>{};
  else
    return image;
}
static_assert(is<cs::Nhwc<1, 5, 5, 3>>(squared_off(Image{})) &&
              is<cs::Nhwc<1, 7, 2, 3>>(squared_off(cs::Nhwc<1, 7, 2, 3>{})));

constexpr auto batch = cs::with_dim<Axis::N>(Bytes{}, 2_c);
static_assert(std::is_same_v<cs::ElementOf<decltype(batch)>, std::uint8_t> && is<Dim<4>>(batch[1_c]));
static_assert(is<cs::Nhwc<2, 4, 5, 3>>(hana::zip_with(hana::max, Image{}, hana::make_tuple(2_c, 2_c, 2_c, 2_c))));
static_assert(hana::concat(Image{}, Image{}) == hana::make_tuple(1_c, 4_c, 5_c, 3_c, 1_c, 4_c, 5_c, 3_c));
static_assert(hana::contains(hana::make_tuple(1_c, Image{}), Image{}) && !hana::equal(Image{}, 3));
static_assert(hana::make_map(hana::make_pair(Image{}, 1), hana::make_pair(Planar{}, 2))[Planar{}] == 2);

// Dimensions and constants index views.
constexpr int last_element() {
  cs::Buffer<std::int32_t, Image> image;
  const auto [n, h, w, c] = Image{};
  image(0, h - 1_c, w - 1_c, 2_c) = 7;
  return image[h * w * c - 1_c] + cs::StridedView<std::int32_t, Image>(image)[59_c];
}
static_assert(last_element() == 14);

constexpr cs::Tensor classifier(cs::Tensor x) {
  x = cs::relu(
      cs::conv("stem", cs::cast(x, cs::Element::float32), cs::TfSame{}, {.filters = 8, .kernel = 3, .stride = 2}));
  return cs::dense("logits", cs::flatten(x), {.units = 10});
}
using Net = cs::Network<classifier, Bytes>;

constexpr std::int64_t activations() {
  std::int64_t count = 0;
  hana::for_each(cs::layers_of<Net>, [&]<class Layer>(Layer /*layer*/) { count += Layer::Output::size; });
  return count;
}
static_assert(activations() == 2 * 60 + 3 * 48 + 10);

constexpr auto weighted = hana::filter(
    cs::layers_of<Net>, []<class Layer>(Layer /*layer*/) { return hana::bool_c<(Layer::facts().parameters > 0)>; });
using Stem = std::remove_cvref_t<decltype(hana::front(weighted))>;
static_assert(hana::length(weighted) == Dim<2>{} && hana::back(weighted).name == "logits");
static_assert(Stem::index == 2 && Stem::sort == "conv" && Stem::facts().macs == 48 * 27);
static_assert(is<Image>(Stem::Input{}) && is<cs::Nhwc<1, 2, 3, 8>>(Stem::Output{}));
static_assert(is<Bytes>(cs::LayerOf<Net, 0>::Output{}) && is<Bytes>(cs::LayerOf<Net, 1>::Input{}));

// NOLINTEND(misc-redundant-expression, readability-static-accessed-through-instance)

}  // namespace
