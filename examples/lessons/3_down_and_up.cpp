// Lesson 3: given pads, rounded down or up.
//
// In Caffe and PyTorch you give the pads, and the size is (input + pads - kernel) / stride + 1. What differs is the
// division. Caffe rounds a convolution down and a pool up; PyTorch rounds both down unless `ceil_mode` is set.

#include "draw.hpp"

// ResNet's first pool. The same three numbers give two sizes, which is why a layer must name its policy.
template <class Policy>
using FirstPool = cs::Windowed<cs::Dim<112>, Policy, cs::Kernel<3>, cs::Stride<2>, cs::Pad<1>>;

static_assert(FirstPool<cs::TorchDown>::value == 56);
static_assert(FirstPool<cs::CaffeUp>::value == 57);

// So PyTorch can write Caffe's pool, with `ceil_mode`. Keras cannot: SAME gives 56, and VALID 55.
constexpr auto first_pool = [](cs::Tensor x) {
  return cs::max_pool(x, cs::CaffeUp{}, {.kernel = 3, .stride = 2, .pad = 1});
};
using Pool = cs::Network<first_pool, cs::Nchw<1, 64, 112, 112>>;
static_assert(cs::expect_portable<Pool, cs::Framework::caffe, cs::Framework::pytorch>);
static_assert(!cs::portable<Pool, cs::Framework::keras>);

// Rounding up can add a window that touches no input at all. Caffe's pool of kernel 1 and stride 2 takes 56 to 29.
// The weights that follow were trained on that size, so a port has to keep it, and `ceil_mode` does not.
#ifdef MISTAKE
using Policy = cs::TorchUp;
#else
using Policy = cs::CaffeUp;
#endif

using Subsampled = cs::PoolShape<cs::Nchw<1, 64, 56, 56>, Policy, cs::Kernel<1>, cs::Stride<2>>;
static_assert(cs::expect_shape<Subsampled, cs::Nchw<1, 64, 29, 29>>);  // As in Caffe's log.

int main() {
  constexpr cs::Window window{.input = 6, .kernel = 3, .stride = 2, .pad_before = 1, .pad_after = 1};
  std::cout << "Rounding down stops at the last window that fits.\n\n";
  draw(cs::CaffeDown{}, window);

  std::cout << "Rounding up adds one that hangs over the end.\n\n";
  draw(cs::CaffeUp{}, window);

  std::cout << "With a kernel of 1, that window holds nothing. Caffe keeps it, and PyTorch drops it.\n\n";
  draw(cs::CaffeUp{}, {.input = 6, .kernel = 1, .stride = 2});
  draw(cs::TorchUp{}, {.input = 6, .kernel = 1, .stride = 2});

  // A policy fixes values as well as sizes.
  constexpr cs::Window padded{.input = 35, .kernel = 3, .pad_before = 1, .pad_after = 1};
  std::cout << "At the edge, an average of 3 is divided by "
            << cs::average_divisor(cs::CaffeUp{}, padded, /*index=*/0, /*count_include_pad=*/true)
            << " in Caffe, but by " << cs::average_divisor(cs::TfSame{}, {.input = 35, .kernel = 3}, 0, false)
            << " under TensorFlow's SAME.\n";
}
