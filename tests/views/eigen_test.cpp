// Views of Eigen's types, against Eigen's own indexing.

#include <constshape/cpu.hpp>
#include <constshape/eigen.hpp>

#include <unsupported/Eigen/CXX11/Tensor>

#include "views/support.hpp"

namespace {

using test::refusal;
using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using TwoByThree = cs::Shape<2, 3>;

template <template <class, class> class SomeView, class Matrix>
void check_places(Matrix&& matrix) {
  const SomeView<const float, TwoByThree> view(matrix);
  for (int row = 0; row < 2; ++row)
    for (int column = 0; column < 3; ++column) CHECK(view(row, column) == matrix(row, column));
}

TEST_CASE("a matrix keeps each element at its coordinates") {
  const test::Floats memory = test::counting(30);
  Eigen::MatrixXf columns = Eigen::MatrixXf::Map(memory.data(), 5, 6);
  RowMajor rows = columns;
  check_places<cs::View>(RowMajor(rows.topLeftCorner(2, 3)));
  check_places<cs::View>(Eigen::Map<const Eigen::Matrix<float, 2, 3, Eigen::RowMajor>>(memory.data()));
  check_places<cs::View>(Eigen::Map<const Eigen::Matrix<float, 3, 2>>(memory.data()).transpose());
  check_places<cs::StridedView>(Eigen::Matrix<float, 2, 3>(columns.topLeftCorner(2, 3)));
  check_places<cs::StridedView>(columns.block(1, 2, 2, 3));
  check_places<cs::StridedView>(rows.block<2, 3>(3, 1).array());
  check_places<cs::StridedView>(columns.block(1, 2, 3, 2).transpose());
  check_places<cs::StridedView>(Eigen::Ref<const Eigen::MatrixXf>(columns.bottomRightCorner(2, 3)));
  check_places<cs::StridedView>(Eigen::Map<const RowMajor, 0, Eigen::Stride<9, 2>>(memory.data(), 2, 3));

  cs::StridedView<float, cs::Nhwc<1, 2, 2, 1>>(columns.block(3, 4, 2, 2))(0, 1, 0, 0) = -1;
  CHECK(columns(4, 4) == -1);
}

TEST_CASE("a vector is a list of all the elements") {
  Eigen::MatrixXf matrix = Eigen::MatrixXf::Map(test::counting(36).data(), 6, 6);
  CHECK(test::listed(cs::View<float, cs::Nc<1, 6>>(matrix.col(1))) == test::Floats{6, 7, 8, 9, 10, 11});
  CHECK(test::listed(cs::StridedView<float, TwoByThree>(matrix.row(1))) == test::Floats{1, 7, 13, 19, 25, 31});
  CHECK(test::listed(cs::StridedView<float, cs::Nc<1, 2>>(matrix.diagonal().tail(2))) == test::Floats{28, 35});
  CHECK(!cs::View<float, cs::Nc<1, 6>>::try_from(matrix.row(1)));
  CHECK(refusal(cs::View<float, cs::Nc<1, 5>>::try_from(matrix.col(1))).starts_with("the container has 6 elements"));
}

TEST_CASE("a matrix that does not fit is refused") {
  RowMajor rows(3, 2);
  using Strided = cs::StridedView<float, TwoByThree>;
  CHECK(refusal(Strided::try_from(rows)) == "along 0, the container has 3, and the shape has 2.");
  rows.resize(4, 4);
  CHECK(refusal(cs::View<float, TwoByThree>::try_from(rows.block(0, 0, 2, 3)))
            .starts_with("along 0, the stride is 4, and a View needs 3"));

  using Any = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  using Map = Eigen::Map<Eigen::MatrixXf, 0, Any>;
  CHECK(!cs::View<float, TwoByThree>::try_from(Map(rows.data(), 2, 3, Any(2, 1))));
  CHECK(cs::View<float, TwoByThree>::try_from(Map(rows.data(), 2, 3, Any(1, 3))));
  for (const Any& repeating : {Any(0, 1), Any(1, 1), Any(1, 2), Any(-2, 1)})
    CHECK(refusal(Strided::try_from(Map(rows.data() + 8, 2, 3, repeating))).find("no element repeats") !=
          std::string::npos);
}

TEST_CASE("a tensor keeps each element at its coordinates") {
  using Image = cs::Nhwc<1, 2, 3, 4>;
  Eigen::Tensor<float, 3> columns(2, 3, 4);
  Eigen::Tensor<float, 4, Eigen::RowMajor> rows(1, 2, 3, 4);
  Eigen::TensorFixedSize<float, Eigen::Sizes<2, 3, 4>> fixed;
  using Map = Eigen::TensorMap<const Eigen::Tensor<float, 3, Eigen::RowMajor>>;
  for (int i = 0; i < 24; ++i) {
    const int y = i / 12;
    const int x = i / 4 % 3;
    const int c = i % 4;
    CHECK(&cs::StridedView<float, Image>(columns)(0, y, x, c) == &columns(y, x, c));
    CHECK(&cs::StridedView<float, Image>(fixed)(0, y, x, c) == &fixed(y, x, c));
    CHECK(&cs::View<float, Image>(rows)(0, y, x, c) == &rows(0, y, x, c));
    CHECK(&cs::View<const float, Image>(Map(rows.data(), 2, 3, 4))(0, y, x, c) == &rows(0, y, x, c));
  }
  CHECK(refusal(cs::View<float, cs::Nhwc<1, 2, 4, 3>>::try_from(rows)) ==
        "along W, the container has 3, and the shape has 4.");
}

constexpr cs::Tensor row_sums(cs::Tensor x) { return cs::reduce_sum(x, {cs::Axis::C}); }

TEST_CASE("an engine does not transpose a square column-major matrix") {
  const Eigen::Matrix3f matrix = Eigen::Matrix3f::Map(test::counting(9).data());
  Eigen::Vector3f sums;
  cs::cpu::Engine<cs::Network<row_sums, cs::Nc<3, 3>>>().run(matrix, sums);
  CHECK(sums == matrix.rowwise().sum());
}

TEST_CASE("axes of extent 1 may lie anywhere on either side") {
  Eigen::MatrixXf row(1, 10);
  CHECK(&cs::StridedView<float, cs::Nchw<1, 10, 1, 1>>(row)(0, 7, 0, 0) == &row(0, 7));
  Eigen::Matrix<float, Eigen::Dynamic, 10, Eigen::RowMajor> batch(1, 10);
  CHECK(&cs::View<float, cs::Nwc<1, 10, 1>>(batch)(0, 7, 0) == &batch(0, 7));
  Eigen::Tensor<float, 3, Eigen::RowMajor> planes(1, 4, 5);
  CHECK(&cs::View<float, cs::Nhwc<1, 4, 5, 1>>(planes)(0, 2, 3, 0) == &planes(0, 2, 3));
  CHECK(!cs::View<float, cs::Nhwc<1, 5, 4, 1>>::try_from(planes));
}

}  // namespace
