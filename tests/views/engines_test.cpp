// The engines for the host, and kernels with no network, on strided views and containers.

#include <constshape/cpu.hpp>
#include <constshape/micro.hpp>

#include <algorithm>

#include "micro/hosted.hpp"
#include "views/engines.hpp"
#include "views/support.hpp"

namespace {

namespace views = test::views;

TEST_CASE_TEMPLATE("an engine takes strided views and containers", Engine, cs::cpu::Engine<views::Net>,
                   cs::reference::Engine<views::Net>, test::HostedEngine<views::Net>) {
  Engine engine(test::random_weights<views::Net>());
  views::check_host_memory([&](auto&&... tensors) { engine.run(tensors...); });

  test::check_aborts("argument 3: the container has 21 elements, and the shape has 20", [&] {
    test::Floats right(20);
    test::Floats wrong(21);
    engine.run(views::Scene().patch(), right, wrong);
  });
}

constexpr cs::Tensor doubled(cs::Tensor x) { return cs::mul(x, 2.0F); }

TEST_CASE("an engine reads a crop of what another left in their arena, and writes to one") {
  using Large = cs::Network<doubled, cs::Nhwc<1, 6, 6, 1>>;
  using Small = cs::Network<doubled, cs::Nhwc<1, 3, 4, 1>>;
  cs::micro::Arena<Large, Small> arena;
  const cs::micro::Engine<Large> large(arena);
  const cs::micro::Engine<Small> small(arena);
  test::Floats got(12);

  std::ranges::copy(test::counting(36), large.input().begin());
  large.run();
  small.run(cs::crop_view<3, 4>(large.output(), 0, 1), got);
  CHECK(got == test::Floats{4, 8, 12, 16, 28, 32, 36, 40, 52, 56, 60, 64});

  const auto place = cs::crop_view<3, 4>(large.input(), 0, 1);
  small.run(test::counting(12), place);
  CHECK(test::listed(place) == test::Floats{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22});
}

constexpr cs::Tensor difference(cs::Tensor a, cs::Tensor b) { return cs::sub(a, cs::pad(b, {.after = 2})); }

TEST_CASE("a strided input in the arena is read before another input is put there") {
  cs::cpu::Engine<cs::Network<difference, cs::Nwc<1, 4, 1>, cs::Nwc<1, 2, 1>>> engine;
  std::ranges::copy(test::Floats{1, 2, 3, 4}, engine.input<0>().begin());
  const cs::StridedView<float, cs::Nwc<1, 2, 1>> odd(engine.input<0>().data() + 1, cs::Pitch{8});
  test::Floats got(4);
  engine.run(test::Floats{10, 20, 30, 40}, odd, got);
  CHECK(got == test::Floats{8, 16, 30, 40});
}

TEST_CASE("a kernel with no network takes strided views, even ones that overlap") {
  test::Floats memory = test::counting(18);
  const cs::View<float, cs::Nhwc<1, 3, 3, 2>> image(memory);
  const auto corner = cs::crop_view<2, 2>(cs::channel_view(image, 0), 1, 1);
  cs::cpu::max_pool<cs::TfValid, cs::Kernel<2>>(cs::channel_view(image, 1), corner);
  CHECK(memory == test::Floats{0, 1, 2, 3, 4, 5, 6, 7, 9, 9, 11, 11, 12, 13, 15, 15, 17, 17});

  cs::cpu::apply<doubled>(cs::crop_view<2, 2>(cs::channel_view(image, 0), 0, 0), corner);
  CHECK(test::listed(corner) == test::Floats{0, 4, 12, 18});

  const float padded[] = {1, 2, -1, 3, 4, -1};
  const float row[] = {10, 100};
  const float bias[] = {5, 6};
  float sums[2]{};
  cs::cpu::dense<cs::Units<2>>(cs::View<const float, cs::Nc<1, 2>>(row),
                               cs::StridedView<const float, cs::Io<2, 2>>(padded, cs::Pitch{12}),
                               cs::View<const float, cs::Shape<2>>(bias), cs::StridedView<float, cs::Nc<1, 2>>(sums));
  CHECK(test::Floats(sums, sums + 2) == test::Floats{315, 426});
}

}  // namespace
