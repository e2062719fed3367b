// A program of its own, because it replaces operator new.

#include <constshape/cpu.hpp>

#include <cstddef>
#include <cstdlib>
#include <new>

#include "support/against_reference.hpp"

namespace {
long allocations = 0;
std::size_t allocated_bytes = 0;

void* allocate(std::size_t size, std::size_t alignment) {
  ++allocations;
  allocated_bytes += size;
  void* memory = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
}  // namespace

// Not inlined, or g++ sees new paired with free.
[[gnu::noinline]] void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

TEST_CASE("only the constructor allocates") {
  constexpr auto network = [](cs::Tensor x) { return test::RandomGraph(1, x).build(12)[0]; };
  using Net = cs::Network<network, cs::Nchw<1, 5, 9, 9>>;
  const auto weights = test::random_weights<Net>();
  const auto input = test::random_tensor<Net::Input>(1);
  const auto frame = test::random_tensor<cs::Nchw<1, 5, 12, 12>>(2);
  test::Heap<Net::Output> output;

  const long at_start = allocations;
  cs::cpu::Engine<Net> engine(weights);
  const long when_built = allocations;
  engine.run(input, output);
  engine.run(cs::crop_view<9, 9>(frame, 1, 2), output.values);
  const long when_run = allocations;
  CHECK(when_built > at_start);
  CHECK(when_run == when_built);
  static_assert(noexcept(engine.run(input, output)));
}

TEST_CASE("a stream runs, resets and shows its state without allocating") {
  constexpr auto network = [](cs::Tensor x) {
    return cs::lstm("lstm", cs::conv("conv", x, cs::TfSame{}, {.filters = 4, .kernel = 3}), cs::KerasGates{},
                    {.units = 4});
  };
  using Live = cs::Stream<cs::Network<network, cs::Nwc<1, 9, 2>>, cs::Axis::W, 1>;
  cs::cpu::Engine<Live> engine{cs::Weights<Live>()};
  const long when_built = allocations;
  for (int run = 0; run < 4; ++run) engine.run();
  engine.reset();
  const std::byte first = engine.state()[0];
  const long when_run = allocations;
  CHECK(first == std::byte{});
  CHECK(when_run == when_built);
}

TEST_CASE("weights that many layers share are packed once") {
  constexpr auto unrolled = [](cs::Tensor x) {
    for (int i = 0; i < 50; ++i)
      x = cs::tanh(cs::dense(i == 0 ? cs::Name{"cell"} : cs::shared("cell"), x, {.units = 256}));
    return x;
  };
  using Net = cs::Network<unrolled, cs::Nc<1, 256>>;
  const cs::Weights<Net> weights;
  const std::size_t at_start = allocated_bytes;
  const cs::cpu::Engine<Net> engine(weights);
  CHECK(allocated_bytes - at_start < 3 * sizeof(float) * Net::parameters);  // Folding and packing each make a copy.
}
