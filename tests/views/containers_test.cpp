// Views of the standard library's containers.

#include <array>
#include <span>
#include <vector>

#include "views/support.hpp"

namespace {

using Matrix = cs::View<float, cs::Shape<2, 3>>;
using ConstMatrix = cs::View<const float, cs::Shape<2, 3>>;

constexpr bool fits_in_a_constant(std::size_t count) {
  float values[8]{};
  return bool{Matrix::try_from(std::span(values, count))};
}
static_assert(fits_in_a_constant(6) && !fits_in_a_constant(5) && !fits_in_a_constant(7));

TEST_CASE("a vector or a span of the right size is a view") {
  std::vector<float> vector = test::counting(6);
  const std::vector<float>& constant = vector;
  Matrix{vector}(1, 0) = 30;
  CHECK(vector == test::Floats{0, 1, 2, 30, 4, 5});
  CHECK(ConstMatrix(constant).data() == vector.data());
  CHECK(Matrix(std::span(vector)).data() == vector.data());
  CHECK((*ConstMatrix::try_from(std::span(constant))).data() == vector.data());
  CHECK(Matrix::try_from(vector).message() == "");
  CHECK(test::listed(cs::StridedView<const float, cs::Shape<2, 3>>(constant)) == vector);
}

TEST_CASE("a container of another size is refused with both sizes") {
  for (const std::size_t count : {0U, 5U, 7U}) {
    std::vector<float> vector(count);
    const std::string words = "the container has " + std::to_string(count) + " elements, and the shape has 6.";
    CHECK(test::refusal(Matrix::try_from(vector)).starts_with(words));
    CHECK(test::refusal(cs::StridedView<float, cs::Shape<2, 3>>::try_from(std::span(vector))).starts_with(words));
    test::check_aborts(words, [&] { static_cast<void>(Matrix(vector)); });
    test::check_aborts(words, [&] { static_cast<void>(*Matrix::try_from(vector)); });
  }
}

// Other pairs in braces are left to a user's other overloads.
template <class Pair>
constexpr bool makes_a_view = requires(void (*take)(Matrix), Pair x) { take({x, x}); };
static_assert(!makes_a_view<float> && !makes_a_view<int> && !makes_a_view<Matrix>);

}  // namespace
