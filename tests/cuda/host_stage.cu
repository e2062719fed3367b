// nvcc writes a program out again for the host's compiler, and 12.2 has garbled each of these.

#include <constshape/cpu.hpp>
#include <constshape/cuda_profile.hpp>

#include <string>

namespace cs = constshape;

template <class Policy>
constexpr cs::Tensor gap(cs::Tensor left, cs::Tensor right) {
  auto x = cs::conv("conv", left - right, Policy{}, {.filters = 4, .kernel = 3});
  x = cs::max_pool(x, Policy{}, cs::MaxPoolOptions{.kernel = 2, .stride = 2});
  return cs::named_output("gap", x);
}

using Image = cs::Nhwc<1, 8, 8, 4>;
using Net = cs::Network<gap<cs::TfSame>, cs::NamedInput<"left", Image>, cs::NamedInput<"right", Image>>;

// A search is a template's argument. Each position costs 2 x 3 x 8 MACs.
constexpr cs::Tensor filtered(cs::Tensor x) { return cs::conv("conv", x, cs::TfSame{}, {.filters = 2, .kernel = 3}); }
static_assert(cs::largest_input<filtered, cs::Budget{.macs = 4800}, cs::Nwc<1, 10, 8>>->extent(cs::Axis::W) == 100);

// Without their parentheses, these would be other layers, and the last would be "sum.11".
constexpr cs::Tensor grouped(cs::Tensor x) { return cs::relu(cs::Name{"sum"} / (1 + 1), (3 - 1) * x * (1 + 2)); }

/// In a template, so that the host's compiler works it out too.
template <class Input>
void expect_grouped() {
  constexpr cs::detail::GraphView graph = cs::detail::graph_of<typename cs::Network<grouped, Input>::Declaration>;
  static_assert(graph.size() == 4 && graph.find("sum.2") == 3);
}
template void expect_grouped<Image>();

// Dimensions and shapes work in device code.
__global__ void last_channel(float* pixels, int index) {
  const auto [n, h, w, c] = Image{};
  cs::Buffer<float, cs::Nc<1, 2>> local;
  local(0, 1) = pixels[local.size()];
  pixels[0] = local[1];
  if (index < n * h * w) pixels[index * c + (c - cs::Dim<1>{})] = cs::floor_div(index, cs::dim<cs::Axis::W>(Image{}));
}

bool run_on_both(const cs::Weights<Net>& weights, const cs::Buffer<float, Image>& image,
                 cs::Buffer<float, Net::Output>& result) {
  const auto tensors =
      boost::hana::make_map(cs::port<"gap">(result), cs::port<"right">(image), cs::port<"left">(image));
  cs::cpu::Engine<Net>(weights).run(tensors);
  return cs::cuda::Engine<Net>(weights).run(tensors).ok();
}

// The tuner takes a header that it wrote.
using Board = cs::cuda::Tuned<cs::cuda::Tile<3141592653U, 16, 16, 1, 1>, cs::cuda::LayerByLayer>;

std::string measure(const cs::Weights<Net>& weights, const cs::Buffer<float, Image>& image,
                    cs::Buffer<float, Net::Output>& result) {
  cs::cuda::Engine<Net, Board> engine(weights);
  return cs::cuda::profile(engine, image, image, result).text() +
         cs::cuda::tune<Net, Board, cs::cuda::Candidates<2>>(weights, image, image, result).header("Board");
}
