// Views of an mdspan: the standard's, or if CUDA_MDSPAN is defined, that of the CUDA toolkit.

#include <constshape/mdspan.hpp>

#ifdef CUDA_MDSPAN
#include <cuda/std/array>
#include <cuda/std/mdspan>
namespace md = cuda::std;
#else
#include <array>
#include <mdspan>
namespace md = std;
#endif

#include "views/support.hpp"

namespace {

using test::Floats;
using test::listed;
using test::refusal;
using Packed = cs::View<float, cs::Nhwc<1, 2, 3, 1>>;
using Strided = cs::StridedView<float, cs::Nhwc<1, 2, 3, 1>>;
using Dynamic = md::dextents<int, 2>;
using Static = md::extents<std::size_t, 2, 3>;

static_assert(cs::detail::Adapter<md::mdspan<float, Dynamic, md::layout_left>>::column_major);
static_assert(!cs::detail::Adapter<md::mdspan<float, Dynamic>>::column_major);
static_assert(cs::detail::ViewCheck<md::mdspan<float, Static>, float, cs::Shape<3, 2>>::failed);

TEST_CASE("an mdspan keeps each element at its coordinates") {
  Floats memory = test::counting(20);
  float* const data = memory.data();
  CHECK(listed(Packed(md::mdspan<float, Static>(data))) == Floats{0, 1, 2, 3, 4, 5});
  CHECK(listed(Packed(md::mdspan(data, 1, 2, 3, 1))) == Floats{0, 1, 2, 3, 4, 5});
  CHECK(listed(Packed(md::mdspan(data + 1, 6))) == Floats{1, 2, 3, 4, 5, 6});
  CHECK(listed(Strided(md::mdspan<float, Dynamic, md::layout_left>(data, 2, 3))) == Floats{0, 2, 4, 1, 3, 5});
  CHECK(cs::View<float, cs::Shape<1>>(md::mdspan(data + 7))[0] == 7);

  const md::mdspan gaps(data, md::layout_stride::mapping<Dynamic>(Dynamic(2, 3), md::array{10, 2}));
  CHECK(listed(Strided(gaps)) == Floats{0, 2, 4, 10, 12, 14});
  CHECK(refusal(Packed::try_from(gaps)).starts_with("along H, the stride is 10, and a View needs 3"));
  CHECK(refusal(Packed::try_from(md::mdspan(data, 3, 2))) == "along H, the container has 3, and the shape has 2.");
  CHECK(refusal(Packed::try_from(md::mdspan(data, 2, 0))) == "along W, the container has 0, and the shape has 3.");
}

struct EveryOther : md::default_accessor<float> {
  static float& access(float* data, std::size_t index) { return data[2 * index]; }
};

TEST_CASE("an mdspan whose accessor looks elsewhere is refused") {
  Floats memory(12);
  CHECK(refusal(Strided::try_from(md::mdspan<float, Static, md::layout_right, EveryOther>(memory.data())))
            .starts_with("the mdspan's elements are not where"));
}

}  // namespace
