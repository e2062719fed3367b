// Lesson 2: TensorFlow's two policies.
//
// VALID keeps every window inside the input, and leaves out what is over. SAME decides the size first, as
// ceil(input / stride), and then pads as much as that needs.

#include "draw.hpp"

// The aliases apply a rule to each spatial axis of a shape: here a batch of 1, 225 rows, 300 columns and 3 channels.
using Photo = cs::Nhwc<1, 225, 300, 3>;

template <class Policy>
using Stem = cs::ConvShape<Photo, Policy, cs::Filters<32>, cs::Kernel<3>, cs::Stride<2>>;

static_assert(cs::expect_shape<Stem<cs::TfValid>, cs::Nhwc<1, 112, 149, 32>>);
static_assert(cs::expect_shape<Stem<cs::TfSame>, cs::Nhwc<1, 113, 150, 32>>);

// A shape is a list of dimensions, so SAME's rule can be written out, and checked against the library's.
constexpr auto halved = [](auto dim) { return cs::ceil_div(dim, cs::Dim<2>{}); };
constexpr auto by_hand = cs::transform_dims<cs::Axis::H, cs::Axis::W>(Photo{}, halved);
static_assert(cs::with_dim<cs::Axis::C>(by_hand, cs::Dim<32>{}) == Stem<cs::TfSame>{});

// VALID can run out of input. This pool was written for an 8x8 map, and then someone made the photos smaller.
// TensorFlow would report a "negative dimension" when the model is loaded.
using Map = cs::Nhwc<1, 7, 7, 2048>;
#ifdef MISTAKE
using Pooled = cs::PoolShape<Map, cs::TfValid, cs::Kernel<8>>;
#else
using Pooled = cs::GlobalPoolShape<Map>;  // Fits every input.
#endif

// SAME never runs out, but is no cure: with a stride of 1 the map stays as it was.
static_assert(cs::expect_shape<cs::PoolShape<Map, cs::TfSame, cs::Kernel<8>>, Map>);

int main() {
  std::cout << "A window of 3 moves by 2 over 8 cells. VALID never reads the last of them.\n\n";
  draw(cs::TfValid{}, {.input = 8, .kernel = 3, .stride = 2});

  std::cout << "SAME needs one pad for a fourth window, and an odd pad goes at the end.\n\n";
  draw(cs::TfSame{}, {.input = 8, .kernel = 3, .stride = 2});

  std::cout << "Over 7 cells it needs two, so every window moves: SAME's pads depend on the input.\n\n";
  draw(cs::TfSame{}, {.input = 7, .kernel = 3, .stride = 2});

  std::cout << "A global pool takes " << cs::to_text(Map{}).view() << " to " << cs::to_text(Pooled{}).view() << ".\n";
}
